#pragma once

#include "truekeel/logs/log.hpp"
#include "truekeel/marine/vehicle.hpp"
#include "truekeel/pilot/navigation/belief.hpp"

namespace truekeel::study {

/// A log as the navigator's steps: one at each stamp of any sensor but the IMU, and more
/// within long gaps. The trace must outlive this.
class LogSteps {
 public:
  /// The IMU is used as far as `sensors` declares one; `R_BS` turns its axes into the body's.
  LogSteps(const Trace& trace, const marine::Sensors& sensors, const Mat3& R_BS);

  /// Works out each step's applied wrench from the thrusters' demands.
  void apply(const Stream& demands, const marine::Model& model);

  std::size_t size() const { return times_.size(); }
  bool is_logged(std::size_t index) const { return is_logged_[index]; }
  pilot::navigation::Step at(std::size_t index) const;

 private:
  const Stream *dvl_, *water_, *attitude_, *depth_, *fix_, *imu_;
  bool has_gyro_, has_accelerometer_;
  Mat3 R_BS_;
  std::vector<Nanos> times_;
  std::vector<bool> is_logged_;
  std::vector<Vec6> applied_;
};

}  // namespace truekeel::study
