#include "truekeel/pilot/controllers/horizon_problem.hpp"

#include <algorithm>

namespace truekeel::pilot {
namespace {

using Outcome = HorizonProblem::Outcome;
using Plan = HorizonProblem::Plan;
using Matrix = HorizonProblem::Matrix;
constexpr int moves = HorizonProblem::moves;

bool within_limits(const Plan& plan, const Allocator& allocator) {
  for (int j = 0; j < allocator.mixing().rows(); ++j) {
    const HorizonProblem::Vector thrust = plan.lazyProduct(allocator.mixing().row(j).transpose());
    if (thrust.minCoeff() < allocator.lowest()(j) || thrust.maxCoeff() > allocator.highest()(j)) {
      return false;
    }
  }
  return true;
}

// Each limit in turn gets the multiplier that is best with all the others held.
Outcome ascend(const std::array<Matrix, 6>& inverses, const Allocator& allocator, Plan& plan,
               int most_sweeps) {
  const Allocator::Mixing& mixing = allocator.mixing();
  Eigen::Matrix<double, moves, marine::max_thrusters> multipliers;
  multipliers.setZero();
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    bool settled = true;
    for (int k = moves - 1; k >= 0; --k) {
      for (int j = 0; j < mixing.rows(); ++j) {
        const double low = allocator.lowest()(j);
        const double high = allocator.highest()(j);
        const double thrust = mixing.row(j).dot(plan.row(k));
        if (multipliers(k, j) == 0 && thrust >= low && thrust <= high) continue;
        double give = 0;  // Thrust lost per unit of multiplier.
        for (int a = 0; a < 6; ++a) give += square(mixing(j, a)) * inverses[a](k, k);
        const double unheld = thrust + give * multipliers(k, j);
        const double held = std::clamp(unheld, low, high);
        const double multiplier = (unheld - held) / give;
        for (int a = 0; a < 6; ++a) {
          plan.col(a) -= (multiplier - multipliers(k, j)) * mixing(j, a) * inverses[a].col(k);
        }
        multipliers(k, j) = multiplier;
        settled = settled && std::abs(held - thrust) < 1e-4 * (high - low);
      }
    }
    if (settled) return Outcome::limited;
  }
  return Outcome::unfinished;
}

}  // namespace

Outcome HorizonProblem::solve(const Allocator& allocator, Plan& plan, int most_sweeps) {
  plan.setZero();
  for (int a = 0; a < 6; ++a) {
    if (!allocator.controlled()[a]) continue;
    if (!cholesky(hessian[a])) return Outcome::failed;
    plan.col(a) = -gradient.col(a);
    cholesky_solve(hessian[a], plan.col(a));
  }
  if (!plan.allFinite()) return Outcome::failed;
  if (within_limits(plan, allocator)) return Outcome::free;

  for (int a = 0; a < 6; ++a) {
    Matrix inverse = Matrix::Zero();
    if (allocator.controlled()[a]) {
      inverse.setIdentity();
      cholesky_solve(hessian[a], inverse);
    }
    hessian[a] = inverse;
  }
  const Outcome outcome = ascend(hessian, allocator, plan, most_sweeps);
  return plan.allFinite() ? outcome : Outcome::failed;
}

}  // namespace truekeel::pilot
