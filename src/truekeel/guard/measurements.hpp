#pragma once

#include <array>
#include <cstddef>
#include <limits>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/time.hpp"

// The body frame is REP-103: x forward, y left, z up.
namespace truekeel::guard {

inline constexpr std::size_t most_beams = 8;
inline constexpr std::size_t most_joints = 12;

struct ImuSample {
  Nanos stamp = 0;
  Vec3 gyro = Vec3::Zero();   ///< rad/s
  Vec3 accel = Vec3::Zero();  ///< Specific force in m/s^2: +g upwards at rest.

  /// wx, wy, wz, ax, ay, az
  std::array<double, 6> row() const {
    return {gyro.x(), gyro.y(), gyro.z(), accel.x(), accel.y(), accel.z()};
  }
};

/// One reading of one of the vehicle's `beams`. As in REP-117, +infinity is "nothing in reach" and
/// NaN a failed reading.
struct RangeSample {
  std::size_t beam = 0;
  double range = 0;  ///< m
};

/// A driver's reading as `RangeSample` takes it. Drivers that predate REP-117 report "no echo" as
/// 0, or as their longest range.
inline double range_from(double reading, double shortest, double longest) {
  using Limits = std::numeric_limits<double>;
  if (reading == 0) return Limits::infinity();
  if (longest <= shortest) return reading;
  if (reading >= longest) return Limits::infinity();
  return reading < shortest ? Limits::quiet_NaN() : reading;
}

/// The angle of one of the vehicle's `arm` joints.
struct JointSample {
  std::size_t joint = 0;
  double angle = 0;
};

struct Velocity {
  double forward = 0;  ///< m/s
  double turn = 0;     ///< rad/s, to the left
  double left = 0;     ///< m/s, for bases that can move sideways

  bool operator==(const Velocity&) const = default;
};

}  // namespace truekeel::guard
