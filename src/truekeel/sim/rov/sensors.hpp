#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "truekeel/core/random.hpp"
#include "truekeel/marine/sensors.hpp"
#include "truekeel/pilot/measurements.hpp"

namespace truekeel::sim::rov {

/// What goes wrong with the sensors in one scenario, beyond their data sheets.
struct SensorFaults {
  enum class LostLock : std::uint8_t { flagged, zeros, silent, water };

  double dropouts = 0;
  double dvl_outliers = 0;
  std::vector<double> lock_lost_at;
  double lock_lost_for = 10;
  LostLock lost_lock = LostLock::flagged;
  void declare(Fields& f);
};

/// The truth that sensors read, at the body origin.
struct SensedTruth {
  Vec3 p_W = Vec3::Zero();
  Mat3 R_WB = Mat3::Identity();
  Vec6 nu = Vec6::Zero();
  Vec3 current_W = Vec3::Zero();  ///< Without the waves.
  double wave_head = 0;           ///< What the waves add to the pressure, in metres of water.
};

class Plant;
SensedTruth sensed_truth(const Plant& plant);

/// Turns the truth into late, noisy and biased samples. Copyable, for a snapshot.
class Sensors {
 public:
  /// A `noise_seed` is for another dive with the same instruments: it leaves their constant errors.
  Sensors(const marine::Sensors& fitted, SensorFaults faults, std::uint64_t seed,
          std::optional<std::uint64_t> noise_seed = {});

  /// Call at each step of the plant. Gives the samples that have arrived since the last call; they
  /// stay valid until the next one.
  std::span<const pilot::Measurement> sample(Nanos now, const SensedTruth& truth);

 private:
  struct InFlight {
    Nanos arrival;
    pilot::Measurement measurement;
  };
  /// One sensor's clock, noise and constant errors.
  struct Source {
    Random random;
    Nanos next = 0;
    Vec3 bias = Vec3::Zero();
    double scale = 1;

    bool is_due(Nanos now, const marine::Sampling& sampling);
    Vec3 noise(double deviation);
  };

  pilot::DvlSample read_dvl(Nanos now, const SensedTruth& truth);
  pilot::AttitudeSample read_compass(Nanos now, const SensedTruth& truth);
  pilot::DepthSample read_depth(Nanos now, const SensedTruth& truth);
  pilot::AccelerometerSample read_accelerometer(Nanos now, const SensedTruth& truth);
  pilot::FixSample read_fix(Nanos now, const SensedTruth& truth);
  pilot::CurrentSample read_adcp(Nanos now, const SensedTruth& truth);
  void send(const pilot::Measurement& measurement, const marine::Sampling& sampling);

  marine::Sensors fitted_;
  SensorFaults faults_;
  Mat3 R_BS_;
  Source dvl_, compass_, depth_, gyro_, accelerometer_, fixes_, adcp_;
  Random link_;
  std::optional<std::pair<Nanos, Vec3>> last_accelerometer_velocity_;
  std::vector<InFlight> in_flight_;
  std::vector<pilot::Measurement> arrived_;
};

}  // namespace truekeel::sim::rov
