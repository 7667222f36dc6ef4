#include "truekeel/sim/rover/referee.hpp"

namespace truekeel::sim::rover {
namespace {

constexpr double rest_speed = 0.03;
constexpr double rest_turn_rate = 0.05;
constexpr double rest_time = 0.4;
constexpr double longest_braking_on_earth = 6;
/// A rover is stuck if it takes `stuck_time` to gain `stuck_distance`.
constexpr double stuck_distance = 0.1;
constexpr double stuck_time = 8;

}  // namespace

Referee::Referee(const Drive& drive)
    : drive_(&drive),
      longest_braking_(drive.vehicle().stop_latency +
                       longest_braking_on_earth *
                           std::sqrt(standard_gravity / drive.vehicle().gravity)) {}

bool Referee::is_past_limit(const Sample& sample) const {
  const guard::Vehicle& vehicle = drive_->vehicle();
  const guard::EdgeAngles limits = vehicle.limits({sample.joints.data(), vehicle.arm.size()});
  const Vec3 up = sample.pose.up();
  const double roll = std::atan2(up.y(), up.z());
  const double pitch = std::atan2(up.x(), up.z());
  return -roll > limits.left || roll > limits.right || -pitch > limits.front || pitch > limits.rear;
}

void Referee::watch(const Sample& sample, bool braking) {
  const double time = to_seconds(sample.imu.stamp);
  const double tilt = sample.pose.tilt();
  tipped_ = tipped_ || tilt > tipped_tilt;
  passed_limit_ = passed_limit_ || (tilt > radians(15) && is_past_limit(sample));
  distance_ = std::max(distance_, sample.pose.position.x());
  if (distance_ > milestone_ + stuck_distance) {
    milestone_ = distance_;
    milestone_time_ = time;
  }

  if (braking) {
    const bool still = sample.speed < rest_speed && sample.turn_rate < rest_turn_rate;
    still_for_ = still ? still_for_ + sample_period : 0;
    braking_for_ += sample_period;
    over_ = tipped_ || still_for_ >= rest_time || braking_for_ >= longest_braking_;
    return;
  }
  const Course& course = drive_->course();
  const bool stuck = is_hazard(course.kind) && time - milestone_time_ > stuck_time;
  over_ = tipped_ || stuck || distance_ > course.finish || time >= course.duration;
}

}  // namespace truekeel::sim::rover
