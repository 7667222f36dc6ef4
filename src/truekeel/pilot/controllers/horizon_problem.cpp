#include "truekeel/pilot/controllers/horizon_problem.hpp"

#include <algorithm>

namespace truekeel::pilot {
namespace {

using Outcome = HorizonProblem::Outcome;
using Plan = HorizonProblem::Plan;
using Matrix = HorizonProblem::Matrix;
constexpr int moves = HorizonProblem::moves;

bool within_limits(const HorizonProblem& problem, const Allocator& allocator, const Plan& plan) {
  for (int k = 0; k < moves; ++k) {
    const marine::Thrusts thrusts =
        allocator.mixing().lazyProduct(turned(plan.row(k), problem.turns[k].inverse()));
    if ((thrusts.array() < allocator.lowest().array()).any()) return false;
    if ((thrusts.array() > allocator.highest().array()).any()) return false;
  }
  return true;
}

/// Hildreth's method: each limit in turn gets the multiplier that is best with the others held.
class Ascent {
 public:
  /// The problem's Hessians have been inverted, and `plan` is its optimum without limits.
  Ascent(HorizonProblem& problem, const Allocator& allocator, Plan& plan)
      : problem_(problem), allocator_(allocator), plan_(plan) {
    for (int k = 0; k < moves; ++k) {
      for (int j = 0; j < thrusters(); ++j) {
        const Vec6 row = row_of(k, j);
        for (int a = 0; a < 6; ++a) give_(k, j) += square(row(a)) * problem.hessian[a](k, k);
      }
      // Thrusters working against each other cost about as much as those that move the vehicle.
      internal_give_(k) = give_.row(k).sum() / thrusters();
      for (int j = 0; j < thrusters(); ++j) {
        give_(k, j) += internal_give_(k) * allocator.internal()(j, j);
        if (give_(k, j) == 0) problem.multipliers(k, j) = 0;
        if (problem.multipliers(k, j) != 0) press(k, j, problem.multipliers(k, j));
      }
    }
  }

  /// True once nothing moves.
  bool sweep() {
    bool settled = true;
    for (int k = moves - 1; k >= 0; --k) {
      for (int j = 0; j < thrusters(); ++j) {
        const double low = allocator_.lowest()(j);
        const double high = allocator_.highest()(j);
        const double thrust = row_of(k, j).dot(plan_.row(k)) + internal_(k, j);
        double& multiplier = problem_.multipliers(k, j);
        if (multiplier == 0 && thrust >= low && thrust <= high) continue;
        const double unheld = thrust + give_(k, j) * multiplier;
        const double held = std::clamp(unheld, low, high);
        const double next = (unheld - held) / give_(k, j);
        press(k, j, next - multiplier);
        multiplier = next;
        settled = settled && std::abs(held - thrust) < 1e-4 * (high - low);
      }
    }
    return settled;
  }

 private:
  using PerLimit = HorizonProblem::Multipliers;

  int thrusters() const { return static_cast<int>(allocator_.mixing().rows()); }
  Vec6 row_of(int k, int j) const { return turned(allocator_.mixing().row(j), problem_.turns[k]); }

  void press(int k, int j, double amount) {
    const Vec6 row = row_of(k, j);
    for (int a = 0; a < 6; ++a) plan_.col(a) -= amount * row(a) * problem_.hessian[a].col(k);
    for (int i = 0; i < thrusters(); ++i) {
      internal_(k, i) -= amount * internal_give_(k) * allocator_.internal()(i, j);
    }
  }

  HorizonProblem& problem_;
  const Allocator& allocator_;
  Plan& plan_;
  PerLimit internal_ = PerLimit::Zero();  ///< Thrusts that cancel.
  PerLimit give_ = PerLimit::Zero();      ///< Thrust lost per unit of its own multiplier.
  HorizonProblem::Vector internal_give_;
};

}  // namespace

Turn Turn::inverse() const {
  Turn back = *this;
  back.sine = -sine;
  return back;
}

Vec6 turned(Vec6 vector, const Turn& turn) {
  vector.head<2>() = Vec2(turn.cosine * vector(0) - turn.sine * vector(1),
                          turn.sine * vector(0) + turn.cosine * vector(1));
  return vector;
}

Vec6 turned_diagonal(Vec6 diagonal, const Turn& turn) {
  const double moved = square(turn.sine) * (diagonal(1) - diagonal(0));
  diagonal.head<2>() += Vec2(moved, -moved);
  return diagonal;
}

Outcome HorizonProblem::solve(const Allocator& allocator, Plan& plan, int most_sweeps) {
  plan.setZero();
  for (int a = 0; a < 6; ++a) {
    if (!allocator.controlled()[a]) continue;
    if (!cholesky(hessian[a])) return Outcome::failed;
    plan.col(a) = -gradient.col(a);
    cholesky_solve(hessian[a], plan.col(a));
  }
  if (!plan.allFinite()) return Outcome::failed;
  if (within_limits(*this, allocator, plan)) {
    multipliers.setZero();
    return Outcome::free;
  }

  for (int a = 0; a < 6; ++a) {
    Matrix inverse = Matrix::Zero();
    if (allocator.controlled()[a]) {
      inverse.setIdentity();
      cholesky_solve(hessian[a], inverse);
    }
    hessian[a] = inverse;
  }
  Ascent ascent(*this, allocator, plan);
  bool settled = false;
  for (int i = 0; i < most_sweeps && !settled; ++i) settled = ascent.sweep();
  if (plan.allFinite()) return settled ? Outcome::limited : Outcome::unfinished;
  multipliers.setZero();
  return Outcome::failed;
}

}  // namespace truekeel::pilot
