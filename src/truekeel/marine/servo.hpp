#pragma once

#include <algorithm>
#include <cmath>

namespace truekeel::marine {

struct ServoLimits {
  double lower, upper, speed, acceleration;
};

/// The acceleration to hold for `dt` so as to follow a target that moves at `target_speed` now and
/// at `next_target_speed` then. The servo brakes in time for the target and for its end stops.
inline double servo_acceleration(const ServoLimits& limits, double position, double speed,
                                 double target, double target_speed, double next_target_speed,
                                 double dt) {
  const double gain = std::min(10.0, 0.5 / dt);
  const auto closing_speed = [&](double gap) {
    // Braking is planned at half the limit, which leaves the rest for following.
    return std::copysign(
        std::min(gain * std::abs(gap), std::sqrt(limits.acceleration * std::abs(gap))), gap);
  };
  const auto stopping_speed = [&](double room) {
    // The fastest at which this step may end, if full braking after it is to stop within `room`.
    const double half_step = limits.acceleration * dt / 2;
    return std::sqrt(half_step * half_step + 2 * limits.acceleration * std::max(room, 0.0)) -
           half_step;
  };
  const double coasted = position + speed * dt / 2;
  const double gap =
      std::clamp(target, limits.lower, limits.upper) - position + (target_speed - speed) * dt / 2;
  const double fastest = std::min(
      {limits.speed, stopping_speed(limits.upper - coasted), (limits.upper - coasted) / dt});
  const double slowest = -std::min(
      {limits.speed, stopping_speed(coasted - limits.lower), (coasted - limits.lower) / dt});
  const double wanted =
      std::max(slowest, std::min(fastest, next_target_speed + closing_speed(gap)));
  return std::clamp((wanted - speed) / dt, -limits.acceleration, limits.acceleration);
}

}  // namespace truekeel::marine
