#pragma once

#include <array>
#include <cstdint>

#include "truekeel/pilot/allocation.hpp"

namespace truekeel::pilot {

/// A change of heading.
struct Turn {
  double cosine = 1;
  double sine = 0;

  Turn() = default;
  explicit Turn(double angle) : cosine(std::cos(angle)), sine(std::sin(angle)) {}
  Turn inverse() const;
};

/// From the turned body's axes to those before the turn. Roll and pitch stay with the body.
Vec6 turned(Vec6 vector, const Turn& turn);
/// Likewise for a diagonal matrix, whose cross terms are dropped.
Vec6 turned_diagonal(Vec6 diagonal, const Turn& turn);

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
  using Multipliers = Eigen::Matrix<double, moves, marine::max_thrusters>;

  enum class Outcome : std::uint8_t {
    free,        ///< No limit is reached.
    limited,     ///< Optimal, with some thrusters at their limits.
    unfinished,  ///< Out of sweeps: nearly optimal, and a little beyond the limits.
    failed,      ///< Not convex, or not finite. The plan means nothing.
  };

  std::array<Matrix, 6> hessian;  ///< Only the lower triangles are read.
  Plan gradient;
  std::array<Turn, moves> turns;  ///< Of the thrusters at each move, from the plan's axes.
  /// Kept from one solution to start the next.
  Multipliers multipliers = Multipliers::Zero();

  /// Overwrites the Hessians.
  Outcome solve(const Allocator& allocator, Plan& plan, int most_sweeps = 40);
};

}  // namespace truekeel::pilot
