#pragma once

#include <array>
#include <deque>

#include "truekeel/logs/collector.hpp"

namespace truekeel::logs::text {

/// Joins a gyro and an accelerometer that have stamps of their own. Rows take the stamps of the
/// leading sensor; the other is interpolated to them, but never across a gap.
class Pairing {
 public:
  Pairing(Outlet& imu, bool gyro_leads, Nanos usual_step)
      : imu_(imu), gyro_leads_(gyro_leads), longest_step_(longest_step(usual_step)) {}

  /// Samples of the two sensors must come in the order of their stamps.
  void push(bool is_gyro, Nanos stamp, const Vec3& value);
  /// Leading samples that the other sensor did not cover.
  std::size_t unpaired() const { return unpaired_ + waiting_.size(); }

 private:
  struct Sample {
    Nanos stamp;
    Vec3 value;
  };

  void emit(const Sample& leader, const Vec3& follower);

  Outlet& imu_;
  bool gyro_leads_;
  Nanos longest_step_;
  std::deque<Sample> waiting_;
  std::optional<Sample> follower_;
  std::optional<Nanos> last_lead_;
  std::size_t unpaired_ = 0;
};

}  // namespace truekeel::logs::text
