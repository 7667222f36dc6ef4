#include "truekeel/guard/gyro_check.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/core/rotation.hpp"

namespace truekeel::guard {
namespace {

constexpr double least_change = radians(2);
constexpr int most_missed = 3;
constexpr int most_opposed = 6;  // Changes of speed tilt the accelerometer too, but not so often.
constexpr double least_felt_share = 0.1;  // Radians taken for degrees give 0.017.
constexpr double stuck_time = 0.25;       // s

}  // namespace

GyroCheck::GyroCheck(double top_speed) : impossible_speed_(3 * std::max(top_speed, 1.0)) {}

void GyroCheck::update(const Observation& now) {
  const bool unchanged = now.imu.gyro == last_gyro_;
  // What a gyro missed while it was stuck says nothing about its scale.
  if (!unchanged && unchanged_for_ > stuck_time) restart();
  unchanged_for_ = unchanged ? unchanged_for_ + now.dt : 0;
  if (unchanged_for_ == 0) missed_ = 0;
  last_gyro_ = now.imu.gyro;
  turned_ += now.dt * now.imu.gyro;
  sums_.accel += now.dt * now.imu.accel;
  sums_.turned += now.dt * turned_;
  sums_.time += now.dt;
  if (sums_.time < 1) return;
  std::shift_right(seconds_.begin(), seconds_.end(), 1);
  seconds_[0] = {sums_.accel / sums_.time, sums_.turned / sums_.time};
  count_ = std::min(count_ + 1, seconds_.size());
  sums_ = {};
  if (count_ < 2) return;
  compare(seconds_[1], seconds_[0]);
  if (!tilts_unfelt()) return;
  if (unchanged_for_ > stuck_time) {
    missed_ = most_missed;
  } else {
    too_small_ = true;
  }
}

// If the body has not turned, all that the specific force departs from its mean is a change of
// speed, and a rover has only so much of that.
bool GyroCheck::tilts_unfelt() const {
  const auto recent = std::span(seconds_).first(count_);
  Vec3 mean = Vec3::Zero();
  for (const Second& second : recent) mean += second.accel / static_cast<double>(count_);
  Vec3 velocity = Vec3::Zero();
  double speed = 0;
  double seen = 0;
  double felt = 0;
  for (const Second& second : recent) {
    velocity += second.accel - mean;
    speed = std::max(speed, velocity.cross(mean.normalized()).norm());
    seen = std::max(seen, (second.accel.normalized() - recent[0].accel.normalized()).norm());
    felt = std::max(felt, (second.turned - recent[0].turned).norm());
  }
  return speed > impossible_speed_ && felt < least_felt_share * seen;
}

void GyroCheck::compare(const Second& before, const Second& after) {
  const Vec3 up_before = before.accel.normalized();
  const Vec3 up_after = after.accel.normalized();
  const Vec3 seen = up_after - up_before;
  const Vec3 expected = (up_before + up_after).cross(after.turned - before.turned) / 2;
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
  count_ = 0;
}

Reason GyroCheck::fault() const {
  if (missed_ == most_missed) return Reason::gyro_dead;
  if (too_small_) return Reason::gyro_too_small;
  return std::ranges::max(opposed_) == most_opposed ? Reason::gyro_reversed : Reason::none;
}

}  // namespace truekeel::guard
