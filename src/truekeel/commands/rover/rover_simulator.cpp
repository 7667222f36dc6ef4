#include "truekeel/commands/plug_ins.hpp"
#include "truekeel/commands/rover/guard_cache.hpp"
#include "truekeel/commands/rover/run_report.hpp"
#include "truekeel/commands/simulator.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/sim/rover/run.hpp"

namespace truekeel::commands {
namespace {

struct Settings {
  std::string kind = "rover";
  std::string with = "combined";
  std::string guard;
  sim::rover::Scenario scenario;
  std::optional<study::RoverRecipe> training;

  bool guarded() const { return with != "none"; }

  void declare(Fields& f) {
    f.choice("kind", kind, {"rover"}, "Names the simulator");
    f.text("with", with, "The detector that may stop the rover, or none");
    f.path("guard", guard, "A guard file; by default one is trained for the rover, and cached");
    scenario.declare(f);
    f.table("training", training, "How that guard is trained");
    f.require(guard.empty() || !training, "training", "does not apply when a guard file is given");
  }
};

std::shared_ptr<const guard::Model> model_for(const Settings& settings, const Context& context) {
  return guard::load_model(settings.guard.empty()
                               ? cached_guard(settings.scenario,
                                              settings.training.value_or(study::RoverRecipe{}),
                                              context)
                               : files::Path(settings.guard));
}

bool can_forecast(const guard::Model& model) {
  return std::ranges::count(model.detectors(), "forecast") > 0;
}

/// A mistyped name should not wait for a guard to be trained.
void require_known(const std::string& with) {
  std::vector<std::string> names{"combined", "none"};
  for (const guard::DetectorKind& kind : guard::detector_kinds()) names.emplace_back(kind.name);
  if (std::ranges::count(names, with) > 0 || is_plugged_detector(with)) return;
  throw InputError("--with: there is no detector '" + with + "'; choose from " + join(names));
}

/// A guard file may well have been made for another rover.
void check_fit(const guard::Model& model, const Settings& settings, const Context& context) {
  try {
    sim::rover::fitted_with(model, settings.scenario);
  } catch (const InputError& error) {
    throw InputError(settings.guard + ": " + error.what());
  }
  const guard::Vehicle& rover = settings.scenario.rover.vehicle;
  const Vec3 mount = rover.mount.empty() ? model.mount : Vec3(rover.mount.data());
  if (!rotation_from_rpy(mount).isApprox(rotation_from_rpy(model.mount), 1e-3)) {
    context.warn(settings.guard +
                 ": the simulated IMU is mounted as this guard expects, and not "
                 "as the rover's mount_deg has it");
  }
  if (!model.vehicle.has_limits()) return;
  const auto angles = [](const guard::EdgeAngles& edges) {
    return Eigen::Array4d(edges.left, edges.right, edges.front, edges.rear);
  };
  if ((angles(model.vehicle.limits()) - angles(rover.limits())).abs().maxCoeff() > radians(1)) {
    context.warn(settings.guard +
                 ": it was made for a rover with other tip angles than this one; "
                 "--set rover=NAME chooses the rover");
  }
}

Value resolve(const Choice& choice, const Context& context) {
  auto settings = files::load<Settings>(choice.scenario);
  if (!choice.with.empty()) settings.with = choice.with;
  if (!choice.guard.empty()) settings.guard = std::filesystem::absolute(choice.guard);
  if (settings.guard.empty() && !settings.training) settings.training.emplace();
  if (!choice.guard.empty()) settings.training.reset();
  require_known(settings.with);
  if (settings.guarded() || !settings.guard.empty()) {
    const guard::Guard guard = make_guard(model_for(settings, context), settings.with);
    if (!settings.guard.empty()) check_fit(guard.model(), settings, context);
  }
  return to_value(settings);
}

Run run(const Value& resolved, std::uint64_t seed, bool traced) {
  const auto settings = files::load<Settings>(resolved);
  if (!settings.guarded()) return sim::rover::run(settings.scenario, seed, nullptr, traced);
  guard::Guard guard = make_guard(model_for(settings, {}), settings.with);
  if (traced && settings.with != "forecast" && can_forecast(guard.model()))
    guard.observe("forecast");
  return sim::rover::run(settings.scenario, seed, &guard, traced);
}

void draw(const Value& resolved, const Run& traced, report::Page& page) {
  const auto settings = files::load<Settings>(resolved);
  std::optional<Metrics> paper;
  if (settings.guarded() && settings.with != "forecast") {
    const auto model = model_for(settings, {});
    if (can_forecast(*model)) {
      const guard::Guard guard(model, "forecast");
      paper =
          sim::rover::run(settings.scenario, sim::rover::seed_of(traced), &guard, false).metrics;
    }
  }
  draw_rover_run(settings.scenario, traced, paper, page);
}

}  // namespace

Simulator rover_simulator() {
  return {{"rover", run},
          resolve,
          [] { return describe(Settings{.training = study::RoverRecipe{}}); },
          draw,
          {"prevented", "induced", "false_stops_per_h", "lead_s", "stopped_at_start"},
          {"prevented", "lead_s", "distance_m"},
          {"distance_lost_m"}};
}

}  // namespace truekeel::commands
