#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "truekeel/pilot/ardusub_mixer.hpp"
#include "truekeel/sim/rov/plant.hpp"
#include "truekeel/sim/rov/sensors.hpp"

namespace truekeel::sim::rov {

struct SitlSettings {
  marine::Vehicle vehicle;
  marine::Sea sea;
  double depth = 0.2;
  double heading = 0;
  std::array<double, 8> motor_directions{1, 1, 1, 1, 1, 1, 1, 1};
  SensorFaults faults;

  void declare(Fields& f);
};

/// The plant as the physics behind ArduPilot's JSON back end, and a Water Linked DVL on it.
class SitlPhysics {
 public:
  /// Throws InputError for a vehicle that ArduSub's mixer cannot drive.
  SitlPhysics(SitlSettings settings, std::uint64_t seed);

  /// Steps once for each new frame, and gives the reply; nothing if this is not a servo packet.
  /// Throws Diverged as the plant does.
  std::optional<std::string_view> answer(std::string_view packet);
  /// The DVL's reports since this was last called, as lines.
  std::string take_dvl_lines() { return std::exchange(dvl_lines_, {}); }

  const Truth& truth() const { return plant_.truth(); }
  std::size_t frames() const { return frames_; }
  std::size_t restarts() const { return restarts_; }

 private:
  Start start() const { return {{0, 0, settings_.depth}, {0, 0, settings_.heading}}; }
  bool is_restart(std::uint32_t frame);
  void step(std::string_view pulses, double dt);
  void report_dvl(const pilot::DvlSample& sample, Nanos now);

  SitlSettings settings_;
  std::uint64_t seed_;
  pilot::ArduSubMixer mixer_;
  Plant plant_;
  Sensors sensors_;
  std::optional<std::uint32_t> last_frame_;
  int stale_in_a_row_ = 0;
  std::size_t frames_ = 0, restarts_ = 0;
  Nanos dvl_epoch_ = 0;  ///< The DVL's clock runs on through a restart.
  std::string reply_, dvl_lines_;
};

}  // namespace truekeel::sim::rov
