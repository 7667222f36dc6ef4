#pragma once

#include <cstdint>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/time.hpp"

namespace truekeel::pilot {

enum class NavigationStatus : std::uint8_t {
  starting,  ///< No attitude or no depth yet: the estimate means nothing.
  good,
  bridging,  ///< No bottom lock; the hull model carries the velocity.
  lost,      ///< Bridged for too long, or attitude or depth has gone silent.
};

/// The water's orbital motion at the vehicle, as one damped oscillator on each axis:
/// u'' + 2 damping frequency u' + frequency^2 u = 0 predicts it.
struct WaveEstimate {
  Vec3 velocity_W = Vec3::Zero();
  Vec3 acceleration_W = Vec3::Zero();
  double frequency = 1.5;  ///< rad/s
  double damping = 0.15;
};

/// Where the body origin is at `time`, every sensor's delay made up for.
struct Estimate {
  Nanos time = 0;
  NavigationStatus status = NavigationStatus::starting;

  Vec3 p_W = Vec3::Zero();
  Mat3 R_WB = Mat3::Identity();
  Vec3 rpy = Vec3::Zero();
  Vec6 nu = Vec6::Zero();  ///< Velocity over the ground and angular rate, in body axes.

  Vec3 current_W = Vec3::Zero();
  WaveEstimate wave;
  /// The wrench on the body, in its axes, that neither the applied wrench nor the hull model in
  /// that current and wave explains.
  Vec6 disturbance = Vec6::Zero();

  Mat3 p_covariance = Mat3::Zero();
  Mat3 v_covariance = Mat3::Zero();
  Vec3 attitude_sd = Vec3::Zero();  ///< About north, east and down.
  double seconds_without_lock = 0;
};

}  // namespace truekeel::pilot
