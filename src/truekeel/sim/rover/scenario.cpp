#include "truekeel/sim/rover/scenario.hpp"

namespace truekeel::sim::rover {

void SensorSettings::declare(Fields& f) {
  f.number("gyro_noise", gyro_noise, "rad/s", {1e-5, 1}, "In each sample");
  f.number("gyro_bias", gyro_bias, "rad/s", {0, 0.2}, "Drawn once for each run");
  f.number("gyro_limit_deg", gyro_limit, "deg/s", {30, 4000}, "Readings are clipped here");
  f.number("accel_noise", accel_noise, "m/s^2", {1e-4, 5}, "In each sample");
  f.number("accel_bias", accel_bias, "m/s^2", {0, 1}, "Drawn once for each run");
  f.number("accel_limit", accel_limit, "m/s^2", {15, 400}, "Readings are clipped here");
  f.number("range_noise", range_noise, "m", {0, 0.5}, "In each reading of a beam");
  f.number("range_limit", range_limit, "m", {0.1, 20}, "A beam sees nothing further away");
}

Rover Scenario::rover_on_site() const {
  const std::array gravities{rover.vehicle.gravity, standard_gravity, 3.72, 1.62};
  Rover on_site = rover;
  on_site.vehicle.gravity = gravities[static_cast<std::size_t>(gravity)];
  return on_site;
}

Course Scenario::course(std::uint64_t seed) const {
  const double reach = driver.speeds(rover.vehicle)[1] * duration.value_or(nominal_duration);
  Course laid = lay_course(terrain, rover, reach, seed);
  laid.duration = duration.value_or(laid.duration);
  return laid;
}

Scenario Scenario::on(CourseKind kind) const {
  return {.rover = rover,
          .terrain = {.kind = kind},
          .gravity = gravity,
          .sensors = sensors,
          .substeps = substeps};
}

void Scenario::declare(Fields& f) {
  f.table("rover", rover, "A rover's preset or file");
  f.required({"rover"});
  f.table("terrain", terrain, "What it drives over");
  f.choice("gravity", gravity, {"as-rover", "earth", "mars", "moon"},
           "In place of the rover file's");
  f.table("driver", driver, "How it is driven");
  f.require(driver.speed.value_or(0) <= rover.vehicle.top_speed, "driver",
            "must not have a speed above the rover's top_speed");
  f.table("sensors", sensors, "Errors of the IMU and the beams");
  f.number("duration", duration, "s", {2, 3600},
           "The longest a run lasts; by default about 30 s, or until a hazard is passed");
  f.integer("substeps", substeps, "", {2, 40}, "Steps of the physics in each 10 ms sample");
}

}  // namespace truekeel::sim::rover
