#include "truekeel/sim/rover/driver.hpp"

namespace truekeel::sim::rover {
namespace {

double towards(double from, double to, double rate) {
  return std::clamp(to, from - rate * sample_period, from + rate * sample_period);
}

}  // namespace

std::array<double, 2> DriverSettings::speeds(const guard::Vehicle& vehicle) const {
  if (speed) return {*speed, *speed};
  const double fastest = std::min(0.8, vehicle.top_speed);
  return {fastest / 4, fastest};
}

void DriverSettings::declare(Fields& f) {
  f.number("speed", speed, "m/s", {0, 5}, "By default drawn from 0.2 to 0.8");
  f.number("acceleration", acceleration, "m/s^2", {0.05, 10}, "Of the commands");
}

Driver::Driver(const DriverSettings& settings, const Rover& rover, const Course& course,
               std::uint64_t seed)
    : random_(seed, "driver " + course_name(course.kind)),
      speeds_(settings.speeds(rover.vehicle)),
      acceleration_(settings.acceleration),
      steady_(is_hazard(course.kind)) {
  if (course.weaves) {
    weave_width_ = random_.uniform(-0.5, 0.5);
    weave_wavenumber_ = 2 * pi / random_.uniform(6, 12);
  }
  for (std::size_t i = 0; i < rover.vehicle.arm.size(); ++i) {
    const double rest = rover.vehicle.arm[i].angle;
    joints_.push_back({rest, rover.build.arm_swing.empty() ? 0 : rover.build.arm_swing[i], rest});
    arm_angles_.push_back(rest);
  }
}

void Driver::plan_speed() {
  leg_time_left_ -= sample_period;
  if (leg_time_left_ > 0) return;
  const bool pauses = goal_speed_ > 0 && random_.chance(0.15);
  goal_speed_ = pauses ? 0 : random_.uniform(speeds_[0], speeds_[1]);
  leg_time_left_ = pauses ? random_.uniform(1, 3) : random_.uniform(3, 8);
  if (steady_) leg_time_left_ = std::numeric_limits<double>::infinity();
}

double Driver::steer(const Pose& pose) const {
  const double phase = weave_wavenumber_ * pose.position.x();
  const double off_path = pose.position.y() - weave_width_ * (1 - std::cos(phase));
  const double path_heading = std::atan(weave_width_ * weave_wavenumber_ * std::sin(phase));
  const Vec3 ahead = pose.rotation * Vec3::UnitX();
  const double heading =
      std::atan2(ahead.y(), std::copysign(std::hypot(ahead.x(), ahead.z()), ahead.x()));
  const double error = wrap_angle(path_heading - std::clamp(1.5 * off_path, -0.5, 0.5) - heading);
  return std::clamp(2 * error, -0.8, 0.8) * std::min(speed_ / 0.2, 1.0);
}

void Driver::move_arm() {
  constexpr double joint_rate = 0.4;
  if (joints_.empty()) return;
  pose_time_left_ -= sample_period;
  if (pose_time_left_ <= 0) {
    pose_time_left_ = random_.uniform(4, 10);
    for (Joint& joint : joints_) joint.goal = joint.rest + joint.swing * random_.uniform(-1, 1);
  }
  for (std::size_t i = 0; i < joints_.size(); ++i) {
    arm_angles_[i] = towards(arm_angles_[i], joints_[i].goal, joint_rate);
  }
}

guard::Velocity Driver::step(const Pose& pose) {
  plan_speed();
  move_arm();
  speed_ = towards(speed_, goal_speed_, acceleration_);
  return {speed_, steer(pose)};
}

}  // namespace truekeel::sim::rover
