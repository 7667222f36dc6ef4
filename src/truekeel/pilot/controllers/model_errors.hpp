#pragma once

#include "truekeel/pilot/controller.hpp"

namespace truekeel::pilot {

/// What the model's terms depend on at one moment, in body axes.
struct Condition {
  Vec6 relative = Vec6::Zero();               ///< Velocity through the water.
  Vec6 relative_acceleration = Vec6::Zero();  ///< Its rate of change.
  Vec6 arm = Vec6::Zero();
  Vec6 tether = Vec6::Zero();
  Vec6 thrust = Vec6::Zero();
};

/// A Kalman filter for the wrench that the model misses: a wandering bias on each axis, plus a
/// share of each of the model's own terms. Those shares let it foresee how the error will change.
/// With no `learning` it is a first-order disturbance observer.
class ModelErrors {
 public:
  /// `bandwidth` is the bias's, in rad/s. `learning` is how fast the shares move.
  ModelErrors(const Craft& craft, const Vec6& bandwidth, const Vec6& learning);

  /// Only the bias moves unless the vehicle really is `in_condition`.
  void update(const Condition& condition, const Vec6& missed, double dt, bool in_condition = true);
  Vec6 predict(const Condition& condition) const;
  void reset();

 private:
  // Six each of bias, linear drag, quadratic drag and added mass, then these.
  enum Term : std::uint8_t { arm = 24, tether, first_thruster };
  static constexpr int most_terms = first_thruster + marine::max_thrusters;
  using Shares = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, most_terms, 1>;
  using Terms = Eigen::Matrix<double, 6, Eigen::Dynamic, 0, 6, most_terms>;

  Terms terms(const Condition& condition) const;

  const Craft& craft_;
  Vec6 linear_damping_;
  Vec6 noise_;  ///< The variance of the missed wrench over one second.
  Vec6 bandwidth_;
  Vec6 learns_;  ///< One or zero.
  Shares doubt_;
  Shares shares_;
  MatX covariance_;
};

}  // namespace truekeel::pilot
