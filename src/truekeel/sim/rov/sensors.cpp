#include "truekeel/sim/rov/sensors.hpp"

#include <algorithm>

#include "truekeel/core/rotation.hpp"
#include "truekeel/sim/rov/plant.hpp"

namespace truekeel::sim::rov {
namespace {

constexpr double wild_velocity = 1;  // m/s
constexpr double nearest_wild_fix = 2, farthest_wild_fix = 30;

bool is_lock_lost(const SensorFaults& faults, Nanos now) {
  return std::ranges::any_of(faults.lock_lost_at, [&](double from) {
    return now >= to_nanos(from) && now < to_nanos(from + faults.lock_lost_for);
  });
}

Vec3 velocity_at(const SensedTruth& truth, const Vec3& r_B) {
  return truth.nu.head<3>() + truth.nu.tail<3>().cross(r_B);
}

}  // namespace

void SensorFaults::declare(Fields& f) {
  f.number("dropouts", dropouts, "", {0, 0.9}, "Share of all samples that never arrive");
  f.number("dvl_outliers", dvl_outliers, "", {0, 0.5}, "Share of DVL samples that are wild");
  f.numbers("lock_lost_at", lock_lost_at, "s", {0, 1e6}, "Times when the DVL loses the bottom");
  f.number("lock_lost_for", lock_lost_for, "s", {0, 1e6}, "How long each loss lasts");
  f.choice("lost_lock", lost_lock, {"flagged", "zeros", "silent", "water"},
           "What the DVL sends meanwhile: zeros marked invalid, zeros marked valid, nothing, or "
           "its speed through the water");
}

SensedTruth sensed_truth(const Plant& plant) {
  const auto& [p_W, R_WB, nu] = plant.truth().body;
  return {p_W, R_WB, nu, plant.water().current(p_W.z()),
          plant.water().pressure_depth(p_W, plant.truth().time) - p_W.z()};
}

bool Sensors::Source::is_due(Nanos now, const marine::Sampling& sampling) {
  if (now < next) return false;
  const Nanos period = to_nanos(1 / sampling.rate);
  next += ((now - next) / period + 1) * period;
  return true;
}

Vec3 Sensors::Source::noise(double deviation) {
  return deviation * Vec3{random.normal(), random.normal(), random.normal()};
}

Sensors::Sensors(const marine::Sensors& fitted, SensorFaults faults, std::uint64_t seed,
                 std::optional<std::uint64_t> noise_seed)
    : fitted_(fitted),
      faults_(std::move(faults)),
      R_BS_(rotation_from_rpy(fitted.dvl.rpy_BS)),
      dvl_{Random(seed, "dvl")},
      compass_{Random(seed, "compass")},
      depth_{Random(seed, "depth")},
      gyro_{Random(seed, "gyro")},
      accelerometer_{Random(seed, "accelerometer")},
      fixes_{Random(seed, "fixes")},
      adcp_{Random(seed, "adcp")},
      link_(seed, "dropouts") {
  dvl_.bias = dvl_.noise(fitted.dvl.bias);
  dvl_.scale = dvl_.random.normal(1, fitted.dvl.scale);
  // A + B sin(heading) + C cos(heading), which has a mean square of A^2 + (B^2 + C^2) / 2.
  compass_.bias = compass_.noise(fitted.compass.deviation / std::numbers::sqrt2);
  if (fitted.gyro) gyro_.bias = gyro_.noise(fitted.gyro->bias);
  if (fitted.accelerometer) accelerometer_.bias = accelerometer_.noise(fitted.accelerometer->bias);
  if (fitted.adcp) {
    adcp_.scale += adcp_.random.sign() * fitted.adcp->scale;
    adcp_.bias.z() = adcp_.random.sign() * fitted.adcp->direction;
  }
  if (!noise_seed) return;
  Random seeds(*noise_seed, "noise");
  for (Source* source : {&dvl_, &compass_, &depth_, &gyro_, &accelerometer_, &fixes_, &adcp_})
    source->random = Random(seeds.bits());
}

std::span<const pilot::Measurement> Sensors::sample(Nanos now, const SensedTruth& truth) {
  const auto& [dvl, compass, depth, gyro, accelerometer, fixes, adcp] = fitted_;
  if (dvl_.is_due(now, dvl.sampling)) {
    const pilot::DvlSample report = read_dvl(now, truth);
    if (faults_.lost_lock != SensorFaults::LostLock::silent || !is_lock_lost(faults_, now))
      send(report, dvl.sampling);
  }
  if (compass_.is_due(now, compass.sampling)) send(read_compass(now, truth), compass.sampling);
  if (depth_.is_due(now, depth.sampling)) send(read_depth(now, truth), depth.sampling);
  if (gyro && gyro_.is_due(now, gyro->sampling))
    send(pilot::GyroSample{now, truth.nu.tail<3>() + gyro_.bias + gyro_.noise(gyro->noise)},
         gyro->sampling);
  if (accelerometer && accelerometer_.is_due(now, accelerometer->sampling))
    send(read_accelerometer(now, truth), accelerometer->sampling);
  if (fixes && fixes_.is_due(now, fixes->sampling)) send(read_fix(now, truth), fixes->sampling);
  if (adcp && adcp_.is_due(now, adcp->sampling)) send(read_adcp(now, truth), adcp->sampling);

  arrived_.clear();
  for (const InFlight& sent : in_flight_)
    if (sent.arrival <= now) arrived_.push_back(sent.measurement);
  std::erase_if(in_flight_, [&](const InFlight& sent) { return sent.arrival <= now; });
  return arrived_;
}

void Sensors::send(const pilot::Measurement& measurement, const marine::Sampling& sampling) {
  if (link_.chance(faults_.dropouts)) return;
  in_flight_.push_back({time_of(measurement) + to_nanos(sampling.delay), measurement});
}

pilot::DvlSample Sensors::read_dvl(Nanos now, const SensedTruth& truth) {
  using Track = pilot::DvlSample::Track;
  using LostLock = SensorFaults::LostLock;
  Vec3 error = dvl_.bias + dvl_.noise(fitted_.dvl.noise);
  if (dvl_.random.chance(faults_.dvl_outliers)) error += dvl_.noise(wild_velocity);
  const auto reading = [&](const Vec3& v_B) -> Vec3 {
    return dvl_.scale * R_BS_.transpose() * v_B + error;
  };

  const Vec3 v_B = velocity_at(truth, fitted_.dvl.r_B);
  if (!is_lock_lost(faults_, now)) return {now, reading(v_B), Track::bottom};
  if (faults_.lost_lock == LostLock::water)
    return {now, reading(v_B - truth.R_WB.transpose() * truth.current_W), Track::water};
  return {now, Vec3::Zero(), faults_.lost_lock == LostLock::zeros ? Track::bottom : Track::lost};
}

pilot::AttitudeSample Sensors::read_compass(Nanos now, const SensedTruth& truth) {
  const marine::Compass& compass = fitted_.compass;
  Vec3 rpy = rpy_from_rotation(truth.R_WB);
  rpy.z() += compass_.bias.dot(Vec3(1, std::sin(rpy.z()), std::cos(rpy.z())));
  rpy += compass_.noise(1).cwiseProduct(
      Vec3(compass.tilt_noise, compass.tilt_noise, compass.heading_noise));
  rpy.z() = wrap_angle(rpy.z());
  return {now, rpy};
}

pilot::DepthSample Sensors::read_depth(Nanos now, const SensedTruth& truth) {
  const double depth = (truth.p_W + truth.R_WB * fitted_.depth.r_B).z() + truth.wave_head;
  return {now, depth_.random.normal(depth, fitted_.depth.noise)};
}

// The mean over the sample's period, as a sensor with an anti-aliasing filter gives.
pilot::AccelerometerSample Sensors::read_accelerometer(Nanos now, const SensedTruth& truth) {
  const Vec3 v_W = truth.R_WB * velocity_at(truth, fitted_.accelerometer->r_B);
  Vec3 f_W(0, 0, -standard_gravity);
  if (last_accelerometer_velocity_) {
    const auto& [then, v_then_W] = *last_accelerometer_velocity_;
    f_W += (v_W - v_then_W) / to_seconds(now - then);
  }
  last_accelerometer_velocity_ = {now, v_W};
  return {now, truth.R_WB.transpose() * f_W + accelerometer_.bias +
                   accelerometer_.noise(fitted_.accelerometer->noise)};
}

pilot::FixSample Sensors::read_fix(Nanos now, const SensedTruth& truth) {
  const marine::Positioning& fixes = *fitted_.fixes;
  Vec2 p_W = (truth.p_W + truth.R_WB * fixes.r_B + fixes_.noise(fixes.noise)).head<2>();
  if (fixes_.random.chance(fixes.outliers)) {
    const double bearing = fixes_.random.uniform(0, 2 * pi);
    p_W += fixes_.random.uniform(nearest_wild_fix, farthest_wild_fix) *
           Vec2(std::cos(bearing), std::sin(bearing));
  }
  return {now, p_W};
}

pilot::CurrentSample Sensors::read_adcp(Nanos now, const SensedTruth& truth) {
  const Vec3 seen_W = adcp_.scale * rotation_exp(adcp_.bias) * truth.current_W;
  return {now, (seen_W + adcp_.noise(fitted_.adcp->noise)).head<2>()};
}

}  // namespace truekeel::sim::rov
