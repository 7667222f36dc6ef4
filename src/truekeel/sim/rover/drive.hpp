#pragma once

#include <deque>

#include "truekeel/sim/rover/scenario.hpp"

namespace truekeel::sim::rover {

/// One instant of a drive.
struct Sample {
  guard::ImuSample imu;  ///< In the sensor's frame.
  std::array<double, guard::most_beams> ranges{};
  std::array<double, guard::most_joints> joints{};
  guard::Velocity wanted;  ///< By the driver.

  // The truth, which no guard sees.
  Pose pose;
  double speed = 0;
  double turn_rate = 0;  ///< About any axis.
};

/// A rover with its driver, its base's delay and ramp, and its sensors: all but the guard.
class Drive {
 public:
  /// What changes, apart from the plant.
  struct State {
    Driver driver;
    Random imu_noise;
    Random range_noise;
    std::deque<guard::Velocity> on_the_way;
    std::array<double, 2> rim_speeds{};
    std::size_t index = 0;
    Sample sample;
  };

  struct Snapshot {
    State state;
    Plant::Snapshot plant;
  };

  Drive(const Scenario& scenario, std::uint64_t seed);

  /// Sends `command` to the base and advances one sample. While `halted` the driver lets go, so the
  /// arm stays where it is.
  void step(const guard::Velocity& command, bool halted = false);
  const Sample& sample() const { return state_.sample; }
  std::size_t index() const { return state_.index; }
  const std::array<double, 2>& rim_speeds() const { return state_.rim_speeds; }

  Snapshot snapshot() const { return {state_, plant_.snapshot()}; }
  void restore(const Snapshot& snapshot);

  const guard::Vehicle& vehicle() const { return rover_.vehicle; }
  const Course& course() const { return course_; }
  Plant& plant() { return plant_; }

 private:
  void turn_wheels(const guard::Velocity& command);
  void sense(const Plant::Motion& motion);

  Rover rover_;
  SensorSettings sensors_;
  Course course_;
  Plant plant_;
  State state_;
  Mat3 R_SB_ = Mat3::Identity();
  Plant::Motion bias_;
  double hub_height_;
};

}  // namespace truekeel::sim::rover
