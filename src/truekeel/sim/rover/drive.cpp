#include "truekeel/sim/rover/drive.hpp"

#include "truekeel/core/cancellation.hpp"

namespace truekeel::sim::rover {
namespace {

Vec3 normal3(Random& random, double deviation) {
  Vec3 drawn;
  for (double& value : drawn) value = random.normal(0, deviation);
  return drawn;
}

Vec3 clipped(const Vec3& reading, double limit) { return reading.cwiseMax(-limit).cwiseMin(limit); }

}  // namespace

Drive::Drive(const Scenario& scenario, std::uint64_t seed)
    : rover_(scenario.rover_on_site()),
      sensors_(scenario.sensors),
      course_(scenario.course(seed)),
      plant_(rover_, course_.terrain, scenario.substeps),
      state_{Driver(scenario.driver, rover_, course_, seed), Random(seed, "imu"),
             Random(seed, "ranges")},
      hub_height_(rover_.rolling_radius()) {
  if (!vehicle().mount.empty()) R_SB_ = rotation_from_rpy(Vec3(vehicle().mount.data())).transpose();
  bias_ = {normal3(state_.imu_noise, sensors_.gyro_bias),
           normal3(state_.imu_noise, sensors_.accel_bias)};
  state_.on_the_way.resize(std::lround(vehicle().stop_latency / sample_period));

  Random phases(seed, "wheels");
  std::array<double, 4> wheel_angles{};
  for (double& angle : wheel_angles) angle = phases.uniform(-pi, pi);
  plant_.reset(wheel_angles);
  sense(plant_.step({.arm_angles = state_.driver.arm_angles()}));
}

void Drive::turn_wheels(const guard::Velocity& command) {
  // Skidding wastes part of a turn, which a base's controller makes up for.
  constexpr double skid_factor = 1.5;
  state_.on_the_way.push_back(command);
  const guard::Velocity arrived = state_.on_the_way.front();
  state_.on_the_way.pop_front();
  const double difference = skid_factor * arrived.turn * vehicle().track / 2;
  const Vec2 goal(arrived.forward - difference, arrived.forward + difference);
  const double most_change = vehicle().deceleration * sample_period;
  for (int side = 0; side < 2; ++side) {
    double& speed = state_.rim_speeds[side];
    speed = std::clamp(goal[side], speed - most_change, speed + most_change);
  }
}

void Drive::sense(const Plant::Motion& motion) {
  Sample& sample = state_.sample;
  sample.pose = plant_.pose();
  sample.speed = plant_.velocity_W().norm();
  sample.turn_rate = motion.gyro.norm();

  sample.imu.stamp = static_cast<Nanos>(state_.index) * to_nanos(sample_period);
  const Vec3 gyro_error = bias_.gyro + normal3(state_.imu_noise, sensors_.gyro_noise);
  const Vec3 accel_error = bias_.accel + normal3(state_.imu_noise, sensors_.accel_noise);
  sample.imu.gyro = clipped(R_SB_ * motion.gyro + gyro_error, sensors_.gyro_limit);
  sample.imu.accel = clipped(R_SB_ * motion.accel + accel_error, sensors_.accel_limit);

  for (std::size_t i = 0; i < vehicle().arm.size(); ++i) sample.joints[i] = plant_.arm_angle(i);
  for (std::size_t i = 0; i < vehicle().beams.size(); ++i) {
    const guard::Beam& beam = vehicle().beams[i];
    const Vec3 origin_W =
        sample.pose.position + sample.pose.rotation * (beam.origin - hub_height_ * Vec3::UnitZ());
    const double range = course_.terrain.range(origin_W, sample.pose.rotation * beam.direction(),
                                               sensors_.range_limit);
    sample.ranges[i] = std::max(0.0, range + state_.range_noise.normal(0, sensors_.range_noise));
  }
}

void Drive::step(const guard::Velocity& command, bool halted) {
  check_cancelled();
  turn_wheels(command);
  ++state_.index;
  sense(plant_.step({state_.rim_speeds, state_.driver.arm_angles()}));
  if (!halted) state_.sample.wanted = state_.driver.step(state_.sample.pose);
}

void Drive::restore(const Snapshot& snapshot) {
  state_ = snapshot.state;
  plant_.restore(snapshot.plant);
}

}  // namespace truekeel::sim::rover
