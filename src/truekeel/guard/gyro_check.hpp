#pragma once

#include <optional>

#include "truekeel/guard/detector.hpp"

namespace truekeel::guard {

/// Finds a gyro that is dead or turns the wrong way, by comparing it second by second with how the
/// accelerometer sees the rover tilt. On flat ground there is nothing to compare.
class GyroCheck {
 public:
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

  Second sums_;
  std::optional<Second> last_;
  Vec3 turned_ = Vec3::Zero();
  Vec3 last_gyro_ = Vec3::Zero();
  double unchanged_for_ = 0;
  int missed_ = 0;
  std::array<int, 2> opposed_{};
};

}  // namespace truekeel::guard
