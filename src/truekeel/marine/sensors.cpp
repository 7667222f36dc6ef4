#include "truekeel/marine/sensors.hpp"

#include <algorithm>

namespace truekeel::marine {
namespace {

void declare_position(Fields& f, Vec3& r_B) {
  f.numbers("position", r_B, "m", {-10, 10}, "Where it sits: forward, right, down");
}

}  // namespace

void Sampling::declare(Fields& f) {
  f.number("rate", rate, "Hz", {0.01, 1000}, "Samples each second");
  f.number("delay", delay, "s", {0, 2}, "Age of a sample when it arrives");
}

void Dvl::declare(Fields& f) {
  sampling.declare(f);
  declare_position(f, r_B);
  f.numbers("mounting_deg", rpy_BS, "deg", {-360, 360}, "Roll, pitch and yaw of its axes");
  f.number("noise", noise, "m/s", {1e-4, 1}, "Scatter of one sample");
  f.number("bias", bias, "m/s", {0, 0.1}, "Constant error on each axis");
  f.number("scale", scale, "", {0, 0.2}, "Constant error as a share of the speed");
}

void Compass::declare(Fields& f) {
  sampling.declare(f);
  f.number("heading_noise_deg", heading_noise, "deg", {1e-3, 20}, "Scatter of one heading");
  f.number("tilt_noise_deg", tilt_noise, "deg", {1e-3, 20}, "Scatter of one roll or pitch");
  f.number("deviation_deg", deviation, "deg", {0, 20},
           "RMS of the error that is constant or repeats once in a turn");
}

void DepthGauge::declare(Fields& f) {
  sampling.declare(f);
  declare_position(f, r_B);
  f.number("noise", noise, "m", {1e-4, 1}, "Scatter of one sample, waves apart");
}

void Gyro::declare(Fields& f) {
  sampling.declare(f);
  f.number("noise", noise, "rad/s", {1e-6, 1}, "Scatter of one sample");
  f.number("bias", bias, "rad/s", {0, 0.1}, "Constant error on each axis");
}

void Accelerometer::declare(Fields& f) {
  sampling.declare(f);
  declare_position(f, r_B);
  f.number("noise", noise, "m/s^2", {1e-4, 5}, "Scatter of one sample");
  f.number("bias", bias, "m/s^2", {0, 1}, "Constant error on each axis");
}

void Positioning::declare(Fields& f) {
  sampling.declare(f);
  declare_position(f, r_B);
  f.number("noise", noise, "m", {1e-3, 50}, "Scatter of one fix, north and east");
  f.number("outliers", outliers, "", {0, 0.5}, "Share of fixes that are wild, in simulation");
}

void Adcp::declare(Fields& f) {
  sampling.declare(f);
  f.number("noise", noise, "m/s", {1e-4, 1}, "Scatter of one sample");
  f.number("scale", scale, "", {0, 0.5}, "Constant error as a share of the current's speed");
  f.number("direction_deg", direction, "deg", {0, 45}, "Constant error in its direction");
}

Sampling Sensors::extremes() const {
  Sampling most{0, 0};
  const auto include = [&](const auto& sensor) {
    most = {std::max(most.rate, sensor.sampling.rate), std::max(most.delay, sensor.sampling.delay)};
  };
  include(dvl);
  include(compass);
  include(depth);
  if (gyro) include(*gyro);
  if (accelerometer) include(*accelerometer);
  if (fixes) include(*fixes);
  if (adcp) include(*adcp);
  return most;
}

void Sensors::declare(Fields& f) {
  f.table("dvl", dvl, "Doppler velocity log");
  f.table("compass", compass, "Heading, roll and pitch");
  f.table("depth", depth, "Pressure gauge");
  f.table("gyro", gyro, "Rate gyro");
  f.table("accelerometer", accelerometer, "Accelerometer");
  f.table("fixes", fixes, "Acoustic position fixes");
  f.table("adcp", adcp, "Current meter");
}

}  // namespace truekeel::marine
