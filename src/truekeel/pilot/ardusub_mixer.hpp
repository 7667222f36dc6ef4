#pragma once

#include <array>
#include <cstdint>

#include "truekeel/marine/vehicle.hpp"

namespace truekeel::pilot {

/// Microseconds on RC channels 1 to 6: pitch, roll, throttle (up), yaw, forward and lateral.
using RcChannels = std::array<std::uint16_t, 6>;
inline constexpr RcChannels neutral_channels{1500, 1500, 1500, 1500, 1500, 1500};

/// From -1 to 1 for each motor, before MOT_n_DIRECTION.
using MotorOutputs = marine::Thrusts;

/// ArduSub's MANUAL mode on its VECTORED and VECTORED_6DOF frames, and its inverse. After
/// construction nothing here allocates.
class ArduSubMixer {
 public:
  /// Throws InputError unless the thrusters are those of either frame, in ArduSub's order. Each may
  /// point either way.
  explicit ArduSubMixer(const marine::Vehicle& vehicle);

  int motor_count() const { return static_cast<int>(polarity_.size()); }
  /// The value of ArduSub's FRAME_CONFIG.
  int frame_config() const { return motor_count() == 8 ? 2 : 1; }

  /// The channels that come nearest to this wrench, through the thrusters' curve.
  RcChannels channels(const Vec6& wrench) const;
  MotorOutputs mix(const RcChannels& channels) const;
  /// In newtons along the vehicle file's directions.
  marine::Thrusts thrusts_of(const MotorOutputs& outputs) const;
  /// What the thrusters are asked when this wrench is sent through the autopilot.
  marine::Thrusts thrusts(const Vec6& wrench) const { return thrusts_of(mix(channels(wrench))); }

 private:
  /// Four motors that three axes drive: the mixer can give only outputs at right angles to
  /// `unreachable`, and thrusts can move along `internal` without changing the wrench.
  struct Quartet {
    int first;
    Eigen::Vector4d unreachable, internal;
  };

  double output_for(int motor, double thrust) const;
  void make_reachable(const Quartet& quartet, const marine::Thrusts& thrusts,
                      MotorOutputs& outputs) const;

  marine::ThrusterType curve_;
  /// A thrust is its size times the curve at its polarity times its output.
  marine::Thrusts polarity_, size_;
  marine::ThrustMatrix thrusts_per_wrench_;  ///< Transposed.
  std::vector<Quartet> quartets_;
  double strongest_;
};

/// The output that a pulse width stands for on a motor with this MOT_n_DIRECTION. A motor that gets
/// no proper pulse stops.
double motor_output(double pwm_us, double direction);

}  // namespace truekeel::pilot
