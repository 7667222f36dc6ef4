#include "truekeel/guard/gyro_check.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/core/rotation.hpp"

namespace truekeel::guard {
namespace {

constexpr double least_change = radians(2);
constexpr int most_missed = 3;
constexpr int most_opposed = 6;  // Changes of speed tilt the accelerometer too, but not so often.

}  // namespace

void GyroCheck::update(const Observation& now) {
  unchanged_for_ = now.imu.gyro == last_gyro_ ? unchanged_for_ + now.dt : 0;
  if (unchanged_for_ == 0) missed_ = 0;
  last_gyro_ = now.imu.gyro;
  turned_ += now.dt * now.imu.gyro;
  sums_.accel += now.dt * now.imu.accel;
  sums_.turned += now.dt * turned_;
  sums_.time += now.dt;
  if (sums_.time < 1) return;
  const Second mean{sums_.accel.normalized(), sums_.turned / sums_.time};
  if (last_) compare(*last_, mean);
  last_ = mean;
  sums_ = {};
}

void GyroCheck::compare(const Second& before, const Second& after) {
  const Vec3 seen = after.accel - before.accel;
  const Vec3 expected = (before.accel + after.accel).cross(after.turned - before.turned) / 2;
  if (unchanged_for_ > 2 && (seen - expected).norm() > least_change) {
    missed_ = std::min(missed_ + 1, most_missed);
  }
  // In a turn the accelerometer leans outwards, whichever way the rover does.
  if (std::abs(after.turned.z() - before.turned.z()) > 0.3) return;
  for (int axis = 0; axis < 2; ++axis) {
    if (std::abs(expected[axis]) < least_change) continue;
    const bool mirrored = std::abs(seen[axis] / expected[axis] + 1) < 0.6;
    opposed_[axis] = std::clamp(opposed_[axis] + (mirrored ? 1 : -2), 0, most_opposed);
  }
}

void GyroCheck::restart() {
  sums_ = {};
  last_.reset();
}

Reason GyroCheck::fault() const {
  if (missed_ == most_missed) return Reason::gyro_dead;
  return std::ranges::max(opposed_) == most_opposed ? Reason::gyro_reversed : Reason::none;
}

}  // namespace truekeel::guard
