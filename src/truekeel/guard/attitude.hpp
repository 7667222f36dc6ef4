#pragma once

#include "truekeel/guard/detector.hpp"
#include "truekeel/guard/settings.hpp"

namespace truekeel::guard {

/// Which way is up, from the raw IMU. The specific force is averaged in a frame that the gyro holds
/// still, where all but gravity is the derivative of a bounded velocity and averages away. So it
/// needs no value for gravity, and may start on a slope or in motion.
class Attitude {
 public:
  Attitude(const AttitudeSettings& settings, double gravity, double dt);

  /// Reads `now.imu`, and fills in the attitude, the rates and the roughness.
  void update(Observation& now);
  void restart() { age_ = 0; }

  /// The averaged specific force, in the body frame.
  const Vec3& gravity() const { return stages_[1]; }

 private:
  AttitudeSettings settings_;
  double dt_;
  double time_constant_;
  double age_ = 0;
  std::array<Vec3, 2> stages_{Vec3::Zero(), Vec3::Zero()};
  Vec3 bias_ = Vec3::Zero();
  Vec3 last_gyro_ = Vec3::Zero();
  std::array<double, 2> vibration_{};
};

}  // namespace truekeel::guard
