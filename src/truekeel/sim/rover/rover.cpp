#include "truekeel/sim/rover/rover.hpp"

namespace truekeel::sim::rover {

void Build::declare(Fields& f) {
  f.number("wheel_radius", wheel_radius, "m", {0.03, 1.5},
           "To the tread or a spoke's tip; by default 0.3 of the wheelbase");
  f.integer("spokes", spokes, "", {0, 12}, "Of a rimless wheel; 0 for a round one");
  f.require(spokes == 0 || spokes >= 3, "spokes", "must be 0, or at least 3");
  f.number("tread_radius", tread_radius, "m", {0.003, 0.5},
           "Of a spoke's foot, or half a tyre's width");
  f.number("wheel_mass", wheel_mass, "kg", {0.005, 500}, "Of each; by default 4% of the rover");
  f.number("wheel_torque", wheel_torque, "N m", {0.01, 1e5},
           "Each motor's limit; by default one wheel lifts 40% of the rover on Earth");
  f.number("axle_swing_deg", axle_swing, "deg", {0, 45},
           "How far the rear axle rolls freely each way; 0 for a rigid one");
  f.number("axle_mass", axle_mass, "kg", {0.005, 1000},
           "Of a swinging axle; by default 10% of the rover");
  f.require(!axle_mass || axle_swing > 0, "axle_mass", "needs an axle_swing_deg above 0");
  f.numbers("hull", hull, "m", {0.01, 10}, "Length, width and height of the body's box");
  f.require(hull.empty() || hull.size() == 3, "hull", "must be a length, a width and a height");
  f.number("mast_mass", mast_mass, "kg", {0, 2000}, "The part of the mass that is at mast_top");
  f.numbers("mast_top", mast_top, "m", {-10, 10}, "From the ground midway between the wheels");
  f.require(mast_top.size() == (mast_mass > 0 ? 3 : 0), "mast_top",
            "must be x, y and z, and goes with a mast_mass above 0");
  f.numbers("arm_swing_deg", arm_swing, "deg", {0, 180},
            "How far each arm joint wanders from its angle; by default the arm is held");
}

double Rover::tread_radius() const {
  return build.tread_radius.value_or((build.spokes > 0 ? 0.1 : 0.3) * wheel_radius());
}

double Rover::rolling_radius() const {
  if (build.spokes == 0) return wheel_radius();
  const double half_stride = pi / build.spokes;
  return (wheel_radius() - tread_radius()) * std::sin(half_stride) / half_stride + tread_radius();
}

double Rover::wheel_torque() const {
  return build.wheel_torque.value_or(0.4 * vehicle.mass * standard_gravity * rolling_radius());
}

double Rover::axle_mass() const {
  return build.axle_swing > 0 ? build.axle_mass.value_or(0.1 * vehicle.mass) : 0;
}

Vec3 Rover::hull_size() const {
  if (!build.hull.empty()) return Vec3(build.hull.data());
  return {vehicle.wheelbase, 0.6 * vehicle.track, 0.7 * wheel_radius()};
}

double Rover::hull_mass() const {
  double left = vehicle.mass - 4 * wheel_mass() - axle_mass() - build.mast_mass;
  for (const guard::ArmLink& link : vehicle.arm) left -= link.mass;
  return left;
}

void Rover::declare(Fields& f) {
  vehicle.declare(f);
  vehicle.simulation = {};
  f.table("simulation", build, "What only the simulator needs");
  f.required({"wheelbase", "track", "mass", "centre_of_mass"});
  f.require(vehicle.wheelbase >= 0.1 && vehicle.wheelbase <= 5, "wheelbase",
            "must be from 0.1 to 5 m to be simulated");
  f.require(vehicle.track >= 0.3 * vehicle.wheelbase && vehicle.track <= 3 * vehicle.wheelbase,
            "track", "must be from 0.3 to 3 times the wheelbase to be simulated");
  f.require(wheel_radius() >= 0.05 * vehicle.wheelbase && wheel_radius() <= vehicle.wheelbase / 2,
            "simulation", "must have a wheel_radius from 0.05 to 0.5 times the wheelbase");
  f.require(tread_radius() <= wheel_radius() / 2, "simulation",
            "must have a tread_radius of at most half the wheel's");
  f.require(hull_mass() >= 0.1 * vehicle.mass, "mass",
            "must leave a tenth for the hull after the wheels, axle, mast and arm");
  for (const guard::ArmLink& link : vehicle.arm) {
    f.require(std::max(link.origin.norm(), link.centre_of_mass.norm()) <= 10 * vehicle.wheelbase,
              "arm",
              "must have each origin and centre_of_mass within ten wheelbases to be simulated");
  }
  f.require(build.arm_swing.empty() || build.arm_swing.size() == vehicle.arm.size(), "simulation",
            "must have one arm_swing_deg for each joint of the arm");
}

}  // namespace truekeel::sim::rover
