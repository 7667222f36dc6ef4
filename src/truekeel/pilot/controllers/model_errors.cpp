#include "truekeel/pilot/controllers/model_errors.hpp"

namespace truekeel::pilot {
namespace {

// What was learned fades over this time, so that a term that nothing excites cannot drift.
constexpr double memory = 200;
// How far an estimate's velocity wanders from the model's in a second, at a `learning` of 1.
constexpr double speed_scatter = 0.01, rate_scatter = 0.02;
constexpr double hull_doubt = 0.3, thruster_doubt = 0.1;

}  // namespace

ModelErrors::ModelErrors(const Craft& craft, const Vec6& bandwidth, const Vec6& learning)
    : craft_(craft),
      linear_damping_(craft.model.hull.damping(Vec6::Constant(1e-6)) / 1e-6),
      bandwidth_(bandwidth),
      learns_(learning.cwiseSign()) {
  const AxisScales& scales = craft.scales;
  for (int axis = 0; axis < 6; ++axis) {
    const double impulse = scales.stiffness(axis) / square(scales.frequency(axis)) *
                           (axis < 3 ? speed_scatter : rate_scatter);
    noise_(axis) = square(impulse / (learning(axis) > 0 ? std::max(learning(axis), 1e-6) : 1));
  }
  const int thrusters = craft.model.propulsion.count();
  doubt_ = Shares::Constant(first_thruster + thrusters, square(hull_doubt));
  doubt_.tail(thrusters).setConstant(square(thruster_doubt));
  doubt_.head<6>() = 10 * noise_.cwiseProduct(bandwidth);  // Quick to find the first load.
  covariance_.resize(doubt_.size(), doubt_.size());
  reset();
}

void ModelErrors::reset() {
  shares_.setZero(doubt_.size());
  covariance_.setZero();
  covariance_.diagonal() = doubt_;
}

ModelErrors::Terms ModelErrors::terms(const Condition& condition) const {
  const marine::Model& model = craft_.model;
  const Vec6& relative = condition.relative;
  const Vec6 linear = linear_damping_.cwiseProduct(relative);
  const Vec6 added_mass = model.hull.added_mass().diagonal();
  Terms terms = Terms::Zero(6, shares_.size());
  terms.middleCols<6>(6).diagonal() = linear;
  terms.middleCols<6>(12).diagonal() = model.hull.damping(relative) - linear;
  terms.middleCols<6>(18).diagonal() = -added_mass.cwiseProduct(condition.relative_acceleration);
  for (int i = 0; i < 3; ++i) {
    const Vec3 impulse = added_mass(i) * relative(i) * Vec3::Unit(i);
    terms.col(18 + i) -=
        marine::stacked(relative.tail<3>().cross(impulse), relative.head<3>().cross(impulse));
  }
  terms.col(arm) = condition.arm;
  terms.col(tether) = condition.tether;
  for (int i = 0; i < model.propulsion.count(); ++i) {
    terms.col(first_thruster + i) =
        craft_.allocator.mixing().row(i).dot(condition.thrust) * model.propulsion.matrix().col(i);
  }
  terms.array().colwise() *= learns_.array();
  terms.leftCols<6>().setIdentity();
  return terms;
}

Vec6 ModelErrors::predict(const Condition& condition) const {
  return terms(condition).lazyProduct(shares_);
}

void ModelErrors::update(const Condition& condition, const Vec6& missed, double dt,
                         bool in_condition) {
  const Terms all = terms(condition);
  if (!all.allFinite() || !missed.allFinite()) return;
  if (!in_condition) {
    const Vec6 share = 1 - (-dt * bandwidth_).array().exp();
    shares_.head<6>() += share.cwiseProduct(missed - all.lazyProduct(shares_));
    return;
  }
  const Eigen::Index count = shares_.size();
  const double kept = 1 - dt / memory;
  shares_.tail(count - 6) *= kept;
  covariance_ *= square(kept);
  covariance_.diagonal().tail(count - 6) += (1 - square(kept)) * doubt_.tail(count - 6);
  covariance_.diagonal().head<6>() += dt * noise_.cwiseProduct(bandwidth_.cwiseAbs2());

  for (int axis = 0; axis < 6; ++axis) {
    Shares spread = Shares::Zero(count);
    for (int k = 0; k < count; ++k) {
      if (all(axis, k) != 0) spread += all(axis, k) * covariance_.col(k);
    }
    const double variance = all.row(axis).dot(spread) + noise_(axis) / dt;
    shares_ += (missed(axis) - all.row(axis).dot(shares_)) / variance * spread;
    spread /= std::sqrt(variance);
    for (int k = 0; k < count; ++k) {
      if (spread(k) != 0) covariance_.col(k) -= spread(k) * spread;
    }
  }
}

}  // namespace truekeel::pilot
