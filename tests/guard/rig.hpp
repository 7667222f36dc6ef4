#pragma once

#include <functional>

#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/guard/guard.hpp"

namespace truekeel::guard {

inline constexpr Nanos ms = 1'000'000;

/// Tips at 45 degrees to each side and 50 lengthwise, and brakes hard.
inline Model test_model() {
  Model model;
  model.settings.margin = {.lead = 0.1, .slow_lead = 0, .braking_share = 1};
  model.settings.slow = {.from = radians(10), .to = radians(2)};
  model.settings.ride_out = {.rate = radians(30), .time = 1, .speed = 0};
  model.settings.look_ahead = {.drop = 0.21, .within = 0.05};
  model.vehicle = {.wheelbase = 0.6, .track = 0.5, .mass = 20, .centre_of_mass = {0, 0, 0.25}};
  model.vehicle.stop_latency = 0.02;
  model.vehicle.deceleration = 50;
  model.thresholds = {{"margin"}, {"tilt", radians(40)}};
  model.combined = {{"margin"}};
  return model;
}

/// Roll, pitch and yaw over time.
using Motion = std::function<Vec3(double seconds)>;

inline Motion held(double roll_deg, double pitch_deg = 0) {
  return [=](double) { return Vec3(radians(roll_deg), radians(pitch_deg), 0); };
}

/// Level until `start`, then turning about one axis.
inline Motion turning(int axis, double deg_per_s, double start = 3) {
  return [=](double t) -> Vec3 {
    return Vec3::Unit(axis) * radians(deg_per_s) * std::max(0.0, t - start);
  };
}

/// A noisy IMU on a body that turns on the spot, feeding a guard at 100 Hz.
struct Rig {
  explicit Rig(const Model& model = test_model(), std::string_view with = "combined")
      : guard(std::make_shared<Model>(model), with), gravity(model.vehicle.gravity) {}

  ImuSample sample(const Motion& motion) {
    const double t = to_seconds(now);
    const auto pose = [&](double at) { return rotation_from_rpy(motion(at)); };
    const auto noise = [&](double size) {
      return Vec3{random.normal(0, size), random.normal(0, size), random.normal(0, size)};
    };
    const Vec3 gyro = rotation_log(pose(t - 1e-3).transpose() * pose(t + 1e-3)) / 2e-3;
    const Vec3 accel = pose(t).transpose() * Vec3(0, 0, gravity);
    return {now, R_BS.transpose() * (gyro + noise(0.005)),
            R_BS.transpose() * (accel + noise(0.05))};
  }

  void cycle(const Motion& motion) {
    now += 10 * ms;
    ImuSample next = sample(motion);
    if (tamper) tamper(next);
    guard.push(next);
    guard.step(now);
    sent = guard.gate(command);
  }

  void run(const Motion& motion, double seconds) {
    for (const Nanos end = now + to_nanos(seconds); now < end;) cycle(motion);
  }

  /// The time of the stop; NaN if there is none within `seconds`.
  double run_to_stop(const Motion& motion, double seconds = 10) {
    for (const Nanos end = now + to_nanos(seconds); now < end;) {
      cycle(motion);
      if (stopped()) return to_seconds(now);
    }
    return not_known;
  }

  bool stopped() const { return guard.verdict().level == Level::stop; }
  Reason reason() const { return guard.verdict().reason; }

  Guard guard;
  double gravity;
  Mat3 R_BS = Mat3::Identity();
  Random random;
  Nanos now = 0;
  Velocity command{0.5};
  Velocity sent;
  std::function<void(ImuSample&)> tamper;
};

}  // namespace truekeel::guard
