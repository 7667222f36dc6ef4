#include "truekeel/commands/rov/rov.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/sim/rov/closed_loop.hpp"

namespace truekeel::commands {
namespace {

using sim::rov::Scenario;

Value resolve(const Choice& choice, const Context& context) {
  return to_value(rov_scenario(choice, context));
}

Run fly(const Value& settings, std::uint64_t seed, bool traced) {
  const auto scenario = files::load<Scenario>(settings);
  return sim::rov::run(scenario, seed, traced, plugged_controller(scenario.with));
}

}  // namespace

Simulator rov_simulator() {
  return {
      {"rov", fly},
      resolve,
      [] { return describe<Scenario>(); },
      draw_flight,
      {"tracking_rms_m", "true_rms_m", "yaw_rms_rad", "pitch_rms_rad", "command_variation_n_per_s"},
      {"thrust_margin"},
      {"thrust_margin"}};
}

}  // namespace truekeel::commands
