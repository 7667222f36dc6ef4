#pragma once

#include <array>

#include "truekeel/guard/detector.hpp"

namespace truekeel::guard {

/// Finds a gyro that is dead, far too weak or turns the wrong way, by comparing it second by
/// second with how the accelerometer sees the rover tilt. On flat ground there is nothing to
/// compare.
class GyroCheck {
 public:
  explicit GyroCheck(double top_speed);

  void update(const Observation& now);
  /// After a gap. The evidence so far is kept.
  void restart();
  Reason fault() const;

 private:
  struct Second {
    Vec3 accel = Vec3::Zero();
    Vec3 turned = Vec3::Zero();  ///< The gyro's integral.
    double time = 0;
  };

  void compare(const Second& before, const Second& after);
  bool tilts_unfelt() const;

  double impossible_speed_;
  Second sums_;
  std::array<Second, 8> seconds_;  ///< Means, the latest first.
  std::size_t count_ = 0;
  bool too_small_ = false;
  Vec3 turned_ = Vec3::Zero();
  Vec3 last_gyro_ = Vec3::Zero();
  double unchanged_for_ = 0;
  int missed_ = 0;
  std::array<int, 2> opposed_{};
};

}  // namespace truekeel::guard
