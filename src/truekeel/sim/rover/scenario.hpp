#pragma once

#include "truekeel/sim/rover/course.hpp"
#include "truekeel/sim/rover/driver.hpp"

namespace truekeel::sim::rover {

/// Errors of the IMU and the range beams. Each is a standard deviation or a limit.
struct SensorSettings {
  double gyro_noise = 0.005;
  double gyro_bias = 0.002;
  double gyro_limit = radians(300);
  double accel_noise = 0.02;
  double accel_bias = 0.05;
  double accel_limit = 50;
  double range_noise = 0.01;
  double range_limit = 4;

  void declare(Fields& f);
};

struct Scenario {
  enum class Gravity : std::uint8_t { as_rover, earth, mars, moon };

  Rover rover;
  CourseSettings terrain;
  Gravity gravity = Gravity::as_rover;
  DriverSettings driver;
  SensorSettings sensors;
  std::optional<double> duration;
  int substeps = 4;

  /// With the scenario's gravity.
  Rover rover_on_site() const;
  Course course(std::uint64_t seed) const;
  /// The same rover, site and sensors on other terrain, with everything else left to the seed.
  Scenario on(CourseKind kind) const;

  void declare(Fields& f);
};

}  // namespace truekeel::sim::rover
