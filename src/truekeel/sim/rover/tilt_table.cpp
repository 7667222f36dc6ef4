#include "truekeel/sim/rover/tilt_table.hpp"

#include "truekeel/sim/rover/plant.hpp"

namespace truekeel::sim::rover {

guard::EdgeAngles tilt_table(const Rover& rover, double wheel_angle) {
  Terrain table;
  table.soil.friction = 5;
  Plant plant(rover, table);
  plant.reset({wheel_angle, wheel_angle, wheel_angle, wheel_angle});
  const Plant::Snapshot level = plant.snapshot();
  std::vector<double> arm_angles;
  arm_angles.reserve(rover.vehicle.arm.size());
  for (const guard::ArmLink& link : rover.vehicle.arm) arm_angles.push_back(link.angle);

  const auto tip_angle = [&](const Vec3& downhill) {
    constexpr double rate = radians(1);
    constexpr double time_to_fall = 1;
    plant.restore(level);
    double angle = 0;
    while (angle < pi / 2 && plant.pose().tilt() < radians(50)) {
      angle += sample_period * (angle < radians(20) ? 5 * rate : rate);
      plant.set_gravity(rover.vehicle.gravity *
                        (std::sin(angle) * downhill - std::cos(angle) * Vec3::UnitZ()));
      plant.step({.arm_angles = arm_angles});
    }
    return angle - rate * time_to_fall;
  };
  return {tip_angle(Vec3::UnitY()), tip_angle(-Vec3::UnitY()), tip_angle(Vec3::UnitX()),
          tip_angle(-Vec3::UnitX())};
}

}  // namespace truekeel::sim::rover
