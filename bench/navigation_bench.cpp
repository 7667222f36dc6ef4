// The navigator's accuracy and cost, and the companion's memory, as one JSON object.
#include <fmt/format.h>

#include "../tests/support/navigation_trials.hpp"
#include "../tests/support/stand_in_sub.hpp"
#include "truekeel/files/json.hpp"

namespace truekeel::test {
namespace {

constexpr std::uint64_t first_seed = 1000, seeds = 20;

double microseconds_per_step(const Dive& dive) {
  sim::rov::Sensors sensors(dive.vehicle.sensors, {}, 0);
  std::vector<std::pair<std::vector<pilot::Measurement>, Vec6>> calls;
  pilot::Navigator navigator = dive.navigator();
  const auto replay = [&](std::size_t step) {
    for (const pilot::Measurement& sample : calls[step].first) navigator.push(sample);
    navigator.step(Dive::time_of(step), calls[step].second);
  };
  for (std::size_t step = 0; step < dive.moments.size(); ++step) {
    calls.emplace_back(dive.sense(sensors, step), dive.applied(step, navigator.estimate()));
    replay(step);
  }
  double best = INFINITY;
  for (int repeat = 0; repeat < 5; ++repeat) {
    navigator.reset();
    const double started = thread_cpu_seconds();
    for (std::size_t step = 0; step < calls.size(); ++step) replay(step);
    best = std::min(best, thread_cpu_seconds() - started);
  }
  return 1e6 * best / static_cast<double>(calls.size());
}

Value short_dives(const char* vehicle, const char* sea) {
  Accuracy accuracy, without_model;
  Bridging bridging;
  Value figures = Value::table();
  for (std::uint64_t seed = first_seed; seed < first_seed + seeds; ++seed) {
    Dive dive(vehicle, sea, 120, seed);
    if (seed == first_seed) figures["step_us"] = microseconds_per_step(dive);
    accuracy.add(dive, seed);
    dive.navigation.use_model = false;
    without_model.add(dive, seed);
    dive.navigation.use_model = true;
    dive.faults.lock_lost_at = {20, 45, 70, 95};
    dive.faults.lost_lock = static_cast<sim::rov::SensorFaults::LostLock>(seed % 2);
    bridging.add(dive, seed);
  }
  figures.merge(Value::table({{"position_m", accuracy.position.root()},
                              {"velocity_m_s", accuracy.velocity.root()},
                              {"velocity_without_model_m_s", without_model.velocity.root()},
                              {"current_m_s", accuracy.current.root()},
                              {"position_nees", accuracy.normalised_position.value()},
                              {"velocity_nees", accuracy.normalised_velocity.value()},
                              {"bridge_m", bridging.ours.root()},
                              {"held_in_world_m", bridging.held_in_world.root()},
                              {"held_in_body_m", bridging.held_in_body.root()}}));
  return figures;
}

/// One hour's flight for each sea, sensed by the sensors of every seed in turn.
Value hours_with_fixes(const char* vehicle) {
  std::vector<Dive> dives;
  for (const char* sea : {"tank", "tide", "swell"})
    dives.emplace_back(vehicle, sea, 3600, first_seed).vehicle.sensors.fixes.emplace();
  Mean position, normalised;
  double worst = 0;
  for (std::uint64_t seed = first_seed; seed < first_seed + seeds; ++seed) {
    Accuracy accuracy;
    accuracy.add(dives[seed % dives.size()], seed);
    position.add(accuracy.position.value());
    normalised.add(accuracy.normalised_position.value());
    worst = std::max(worst, accuracy.position.root());
  }
  return Value::table(
      {{"position_m", position.root()}, {"worst_m", worst}, {"position_nees", normalised.value()}});
}

Value drift(const char* vehicle) {
  Dive first(vehicle, "tank", 900, first_seed);
  Dive second(vehicle, "tide", 600, first_seed + 1);
  first.vehicle.sensors.fixes.emplace();
  Accuracy calibrating, plain, on_line, calibrated;
  for (std::uint64_t seed = first_seed; seed < first_seed + seeds; ++seed) {
    second.navigation = {.calibration = calibrating.add(first, seed)};
    calibrated.add(second, seed, seed + seeds);
    second.navigation = {};
    on_line.add(second, seed, seed + seeds);
    second.navigation = {.calibrate = false};
    plain.add(second, seed, seed + seeds);
  }
  return Value::table({{"plain_m", plain.position.root()},
                       {"on_line_m", on_line.position.root()},
                       {"calibrated_m", calibrated.position.root()}});
}

Value hold_for(double seconds) {
  live::CompanionSettings settings = StandInSub::heavy();
  settings.pilot.controller = {};
  StandInSub sub(settings);
  sub.run(5);
  sub.order("hold");
  sub.run(seconds);
  return Value::table(
      {{"holding", sub.companion->decision().state == live::Companion::State::holding}});
}

Value measure(const std::string& what, const char* argument) {
  if (what == "companion") return hold_for(std::stod(argument));
  if (what == "hour") return hours_with_fixes(argument);
  if (what == "drift") return drift(argument);
  return short_dives(argument, what.c_str());
}

}  // namespace
}  // namespace truekeel::test

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: navigation_bench SEA|hour|drift VEHICLE, or companion SECONDS\n");
    return 2;
  }
  fmt::print("{}\n", truekeel::files::json_text(truekeel::test::measure(argv[1], argv[2])));
}
