#include "truekeel/guard/attitude.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/core/rotation.hpp"

namespace truekeel::guard {
namespace {

constexpr double roughness_filter = 1;  // s, applied twice so that a tip does not excuse itself.
constexpr double bias_time = 10;        // In time constants: slow enough to be overdamped.
constexpr double most_bias = 0.05;      // rad/s

}  // namespace

// A change of speed tilts the average by dv / (g T) and a gyro bias by b T, so the best T goes with
// 1 / sqrt(g).
Attitude::Attitude(const AttitudeSettings& settings, double gravity, double dt)
    : settings_(settings),
      dt_(dt),
      time_constant_(settings.time_constant * std::sqrt(standard_gravity / gravity)) {}

void Attitude::update(Observation& now) {
  const Vec3 gyro = now.imu.gyro - bias_;
  if (age_ == 0) {
    stages_.fill(now.imu.accel);
    last_gyro_ = gyro;
    now.fast_rate = now.slow_rate = Vec3::Zero();
    vibration_ = {};
  }
  age_ += dt_;

  // Until a stage has seen its time constant's worth, it averages all that there has been.
  const auto gain = [&](double time, double start_weight) {
    return std::max(-std::expm1(-dt_ / time), start_weight / (age_ / dt_ + start_weight - 1));
  };
  const Mat3 R_new_old = rotation_exp(-dt_ * (gyro + last_gyro_) / 2);
  last_gyro_ = gyro;
  for (Vec3& stage : stages_) stage = R_new_old * stage;
  stages_[0] += gain(time_constant_ / 2, 1) * (now.imu.accel - stages_[0]);
  const Vec3 correction = gain(time_constant_ / 2, 3) * (stages_[0] - stages_[1]);
  stages_[1] += correction;

  const double strength = stages_[1].norm();
  if (strength > 1e-3) now.up = stages_[1] / strength;
  if (strength > 1e-3 && age_ > time_constant_) {
    // What the accelerometer keeps turning back is the gyro's bias.
    bias_ += now.up.cross(correction) / (strength * bias_time * time_constant_);
    bias_ = bias_.cwiseMax(-most_bias).cwiseMin(most_bias);
  }
  now.roll = std::atan2(now.up.y(), now.up.z());
  now.pitch = std::atan2(now.up.x(), now.up.z());
  now.fast_rate += gain(settings_.fast_filter, 0.5) * (gyro - now.fast_rate);
  now.slow_rate += gain(settings_.slow_filter, 0.5) * (gyro - now.slow_rate);
  now.settled = age_ >= settings_.settling_time;

  const double shake = (now.imu.accel - stages_[0]).norm();
  vibration_[0] += gain(roughness_filter, 1) * (shake - vibration_[0]);
  vibration_[1] += gain(roughness_filter, 3) * (vibration_[0] - vibration_[1]);
  now.roughness = vibration_[1];
}

}  // namespace truekeel::guard
