#include "truekeel/pilot/allocation.hpp"

#include <algorithm>
#include <limits>

namespace truekeel::pilot {
namespace {

using marine::Thrusts;

constexpr double unlimited = std::numeric_limits<double>::infinity();

int axis_index(const std::string& name) {
  return static_cast<int>(std::ranges::find(axis_names, name) - axis_names.begin());
}

// Gram-Schmidt on the rows. An axis that only a trace of its row sets apart from the others would
// take enormous thrusts, so it stays passive.
Axes independent_axes(const marine::ThrustMatrix& matrix) {
  constexpr double least_share = 0.05;
  const double force = matrix.topRows<3>().colwise().norm().maxCoeff();
  const double moment = matrix.bottomRows<3>().colwise().norm().maxCoeff();
  marine::ThrustMatrix rest = matrix;
  Axes axes;
  for (const int axis : {2, 5, 0, 1, 4, 3}) {
    const double length = rest.row(axis).norm();
    if (length <= least_share * (axis < 3 ? force : std::max(moment, 1e-3))) continue;
    axes.set(axis);
    const Thrusts unit = rest.row(axis).transpose() / length;
    for (int row = 0; row < 6; ++row) rest.row(row) -= rest.row(row).dot(unit) * unit.transpose();
  }
  return axes;
}

}  // namespace

void AllocationSettings::declare(Fields& f) {
  f.texts("priority", priority,
          "Axes served first, in order, when the thrusters saturate; the others keep their "
          "direction");
  for (const std::string& name : priority) {
    f.require(axis_index(name) < 6 && std::ranges::count(priority, name) == 1, "priority",
              "must list different ones of surge, sway, heave, roll, pitch and yaw");
  }
}

Allocator::Allocator(const marine::Propulsion& propulsion, const AllocationSettings& settings)
    : matrix_(propulsion.matrix()), lowest_(propulsion.lowest()), highest_(propulsion.highest()) {
  validate(settings);
  for (const std::string& name : settings.priority) priority_.push_back(axis_index(name));
  for (int i = 0; i < matrix_.cols(); ++i) working_.set(i);
  arrange();
}

void Allocator::set_working(int thruster, bool working) {
  if (thruster < 0 || thruster >= matrix_.cols() || working_[thruster] == working) return;
  working_[thruster] = working;
  arrange();
}

void Allocator::arrange() {
  marine::ThrustMatrix usable = matrix_;
  for (int i = 0; i < usable.cols(); ++i) {
    if (!working_[i]) usable.col(i).setZero();
  }
  controlled_ = usable.cols() > 0 ? independent_axes(usable) : Axes();
  mixing_.resize(matrix_.cols(), 6);
  for (int axis = 0; axis < 6; ++axis) {
    mixing_.col(axis) = least_effort(on_controlled(Vec6::Unit(axis)), working_);
  }
  const Thrusts ranges = highest_ - lowest_;
  internal_.setZero(usable.cols(), usable.cols());
  for (int i = 0; i < usable.cols(); ++i) {
    if (!working_[i]) continue;
    internal_.col(i) = square(ranges(i) / ranges.maxCoeff()) *
                       (Thrusts::Unit(usable.cols(), i) - mixing_.lazyProduct(usable.col(i)));
  }
}

Vec6 Allocator::on_controlled(const Vec6& wrench) const {
  Vec6 result = wrench;
  for (int axis = 0; axis < 6; ++axis) {
    if (!controlled_[axis]) result(axis) = 0;
  }
  return result;
}

// f = W B' (B W B')^-1 wrench, with W the square of each thruster's range. The ridge lets a set
// that no longer spans every axis give its nearest wrench.
Thrusts Allocator::least_effort(const Vec6& wrench, Thrusters free) const {
  const auto weight = [&](int i) { return free[i] ? square(highest_(i) - lowest_(i)) : 0; };
  Mat6 gram = Mat6::Zero();
  for (int i = 0; i < matrix_.cols(); ++i) {
    const Vec6 column = on_controlled(matrix_.col(i));
    gram += weight(i) * column * column.transpose();
  }
  for (int axis = 0; axis < 6; ++axis) {
    gram(axis, axis) = gram(axis, axis) > 1e-12 ? gram(axis, axis) * (1 + 1e-12) : 1;
  }
  Thrusts thrusts = Thrusts::Zero(matrix_.cols());
  if (!cholesky(gram)) return thrusts;
  Vec6 multipliers = wrench;
  cholesky_solve(gram, multipliers);
  for (int i = 0; i < thrusts.size(); ++i) thrusts(i) = weight(i) * matrix_.col(i).dot(multipliers);
  return thrusts;
}

// Adds up to `most` times `wrench` and returns the multiple added. Each thruster that reaches a
// limit stays there, for as long as the others can go on in the same direction.
double Allocator::add(const Vec6& wrench, double most, Thrusts& thrusts) const {
  Thrusters free = working_;
  Thrusts slope = mixing_.lazyProduct(wrench);
  double added = 0;
  while (true) {
    double room = most - added;
    int limiting = -1;
    const double negligible = 1e-9 * slope.lpNorm<1>();
    for (int i = 0; i < slope.size(); ++i) {
      if (std::abs(slope(i)) <= negligible) continue;
      const double own = ((slope(i) > 0 ? highest_(i) : lowest_(i)) - thrusts(i)) / slope(i);
      if (own < room) {
        room = std::max(own, 0.0);
        limiting = i;
      }
    }
    if (room == unlimited) return unlimited;
    thrusts += room * slope;
    if (limiting < 0) return most;
    added += room;
    slope = least_effort(wrench, free.reset(limiting));
    const Vec6 missed = on_controlled(matrix_.lazyProduct(slope)) - wrench;
    if (missed.norm() > 1e-7 * wrench.norm()) return added;
  }
}

Allocation Allocator::allocate(const Vec6& demand) const {
  Allocation result{.thrusts = Thrusts::Zero(matrix_.cols())};
  if (!std::isfinite(demand.squaredNorm())) return result;
  Vec6 rest = on_controlled(demand);
  result.saturated = add(rest, 1, result.thrusts) < 1;
  if (result.saturated && !priority_.empty()) {
    result.thrusts.setZero();
    for (const int axis : priority_) {
      add(rest(axis) * Vec6::Unit(axis), 1, result.thrusts);
      rest(axis) = 0;
    }
    add(rest, 1, result.thrusts);
  }
  result.thrusts = result.thrusts.cwiseMax(lowest_).cwiseMin(highest_);
  result.wrench = matrix_.lazyProduct(result.thrusts);
  result.shortfall = demand - result.wrench;
  if (!result.saturated) result.shortfall -= on_controlled(result.shortfall);
  return result;
}

double Allocator::reach(const Vec6& wrench) const {
  Thrusts thrusts = Thrusts::Zero(matrix_.cols());
  return add(on_controlled(wrench), unlimited, thrusts);
}

}  // namespace truekeel::pilot
