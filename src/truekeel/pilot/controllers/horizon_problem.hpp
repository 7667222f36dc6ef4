#pragma once

#include <array>
#include <cstdint>

#include "truekeel/pilot/allocation.hpp"

namespace truekeel::pilot {

/// The quadratic programme of predictive control. With u_a the moves of axis a,
///
///   minimise the sum over the controlled axes of  u_a' hessian_a u_a / 2 + gradient_a' u_a
///
/// while every move's wrench, mixed into thrusts, stays within each thruster's limits. The axes
/// meet only in those limits, so each is solved alone, and Hildreth's ascent on the limits'
/// multipliers runs only if one is broken. It does not allocate, and its work is bounded.
struct HorizonProblem {
  static constexpr int moves = 12;
  using Vector = Eigen::Matrix<double, moves, 1>;
  using Matrix = Eigen::Matrix<double, moves, moves>;
  /// A move in each row, an axis in each column.
  using Plan = Eigen::Matrix<double, moves, 6>;

  enum class Outcome : std::uint8_t {
    free,        ///< No limit is reached.
    limited,     ///< Optimal, with some thrusters at their limits.
    unfinished,  ///< Out of sweeps: nearly optimal, and a little beyond the limits.
    failed,      ///< Not convex, or not finite. The plan means nothing.
  };

  std::array<Matrix, 6> hessian;  ///< Only the lower triangles are read.
  Plan gradient;

  /// Overwrites the Hessians.
  Outcome solve(const Allocator& allocator, Plan& plan, int most_sweeps = 60);
};

}  // namespace truekeel::pilot
