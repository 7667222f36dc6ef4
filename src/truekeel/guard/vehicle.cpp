#include "truekeel/guard/vehicle.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/core/rotation.hpp"

namespace truekeel::guard {
namespace {

constexpr Range position{-20, 20};

/// The sum of mass times position over the arm's links.
Vec3 arm_moment(const std::vector<ArmLink>& arm, std::span<const double> angles) {
  Vec3 moment = Vec3::Zero();
  Vec3 joint_B = Vec3::Zero();
  Mat3 R_BL = Mat3::Identity();
  for (std::size_t i = 0; i < arm.size(); ++i) {
    const ArmLink& link = arm[i];
    joint_B += R_BL * link.origin;
    R_BL *= rotation_exp(link.axis.normalized() * (angles.empty() ? link.angle : angles[i]));
    moment += link.mass * (joint_B + R_BL * link.centre_of_mass);
  }
  return moment;
}

EdgeAngles rigid_limits(const Vehicle& vehicle, const Vec3& centre) {
  const auto angle = [&](double reach) { return std::atan2(reach, centre.z()); };
  return {angle(vehicle.track / 2 - centre.y()), angle(vehicle.track / 2 + centre.y()),
          angle(vehicle.wheelbase / 2 - centre.x()), angle(vehicle.wheelbase / 2 + centre.x())};
}

void check_geometry(const Vehicle& vehicle, const Fields& f) {
  const Vec3& centre = vehicle.centre_of_mass;
  if (vehicle.wheelbase == 0 && vehicle.track == 0 && centre.isZero() && vehicle.arm.empty()) {
    return;
  }
  const char* together = "must be above zero: the wheelbase, track and centre of mass go together";
  f.require(vehicle.wheelbase > 0, "wheelbase", together);
  f.require(vehicle.track > 0, "track", together);
  f.require(centre.z() > 0, "centre_of_mass", "must be above the ground, where z is zero");
  f.require(rigid_limits(vehicle, centre).least() > 0, "centre_of_mass",
            "must lie between the wheels; x and y count from the middle of the footprint");
  double arm_mass = 0;
  for (const ArmLink& link : vehicle.arm) arm_mass += link.mass;
  f.require(vehicle.arm.empty() || vehicle.mass > arm_mass, "mass",
            "includes the arm, so it must be more than the arm's links weigh");
}

}  // namespace

double EdgeAngles::least() const { return std::min({left, right, front, rear}); }

void EdgeAngles::declare(Fields& f) {
  f.number("left_deg", left, "deg", {5, 85}, "Tilt at which the rover falls to the left");
  f.number("right_deg", right, "deg", {5, 85}, "Tilt at which it falls to the right");
  f.number("front_deg", front, "deg", {5, 85}, "Tilt at which it falls over its front wheels");
  f.number("rear_deg", rear, "deg", {5, 85}, "Tilt at which it falls over its rear wheels");
  f.required({"left_deg", "right_deg", "front_deg", "rear_deg"});
}

void ArmLink::declare(Fields& f) {
  f.text("joint", joint, "The joint's name in joint states");
  f.numbers("origin", origin, "m", position, "The joint, from the joint before or the body");
  f.numbers("axis", axis, "", {-1, 1}, "What the joint turns about");
  f.number("mass", mass, "kg", {0, 1e4}, "Of the link that the joint carries");
  f.numbers("centre_of_mass", centre_of_mass, "m", position, "Of the link, from its joint");
  f.number("angle_deg", angle, "deg", {-360, 360}, "The joint when the rover was measured");
  f.required({"joint", "mass"});
  f.require(axis.norm() > 0.1, "axis", "must be a direction, such as [0, 0, 1]");
}

Vec3 Beam::direction() const { return (Vec3(target.x(), target.y(), 0) - origin).normalized(); }

void Beam::declare(Fields& f) {
  f.numbers("origin", origin, "m", position, "Where the sensor is");
  f.numbers("target", target, "m", position, "The x and y where its beam meets level ground");
  f.required({"origin", "target"});
  f.require(origin.z() >= 0.01, "origin", "must be above the ground, where z is zero");
}

Vec3 Vehicle::centre_of_mass_at(std::span<const double> arm_angles) const {
  if (arm_angles.empty()) return centre_of_mass;
  return centre_of_mass + (arm_moment(arm, arm_angles) - arm_moment(arm, {})) / mass;
}

// Measured angles hold for one pose of the arm; the geometry says how they change from there.
EdgeAngles Vehicle::limits(std::span<const double> arm_angles) const {
  const EdgeAngles now = rigid_limits(*this, centre_of_mass_at(arm_angles));
  if (!tip_angles) return now;
  const EdgeAngles then = rigid_limits(*this, centre_of_mass);
  return {tip_angles->left + (now.left - then.left), tip_angles->right + (now.right - then.right),
          tip_angles->front + (now.front - then.front), tip_angles->rear + (now.rear - then.rear)};
}

void Vehicle::declare(Fields& f) {
  f.number("wheelbase", wheelbase, "m", {0, 20}, "From the front wheels' contact to the rear's");
  f.number("track", track, "m", {0, 20}, "From the left wheels' contact to the right's");
  f.number("mass", mass, "kg", {0, 1e5}, "With the arm and the payload");
  f.numbers("centre_of_mass", centre_of_mass, "m", position,
            "Forward, left and up from the ground midway between the wheels");
  f.tables("arm", arm, "The arm's joints, from the body outwards");
  f.table("tip_angles", tip_angles, "Measured on a tilt table; they overrule the geometry's");
  f.numbers("mount_deg", mount, "deg", {-360, 360}, "The IMU's roll, pitch and yaw on the body");
  f.number("gravity", gravity, "m/s^2", {1, 25}, "Where the rover drives");
  f.number("stop_latency", stop_latency, "s", {0, 2}, "From a zero command to the first braking");
  f.number("deceleration", deceleration, "m/s^2", {0.1, 100}, "Once it brakes");
  f.number("top_speed", top_speed, "m/s", {0.01, 20}, "Assumed when the command is not known");
  f.tables("beams", beams, "Range sensors that look down ahead of the wheels");
  f.raw("simulation", simulation, "What only the simulator needs");
  f.require(mount.empty() || mount.size() == 3, "mount_deg", "must hold roll, pitch and yaw");
  f.require(beams.size() <= most_beams, "beams", "may list 8 beams at most");
  f.require(arm.size() <= most_joints, "arm", "may list 12 joints at most");
  check_geometry(*this, f);
}

}  // namespace truekeel::guard
