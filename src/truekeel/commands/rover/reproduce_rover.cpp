#include "truekeel/commands/rover/reproduce_rover.hpp"

#include "truekeel/commands/rover/experiment.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::commands {
namespace {

/// With two beams placed as on the Asguard-like rover: 0.5 m ahead of the front axle, and 0.1 m
/// outside each wheel.
sim::rover::Scenario site_with_beams(const std::string& rover) {
  sim::rover::Scenario site = RoverExperiment::site(rover);
  guard::Vehicle& vehicle = site.rover.vehicle;
  for (const double side : {1, -1}) {
    vehicle.beams.push_back(
        {{0.15, 0, 0.638}, {vehicle.wheelbase / 2 + 0.5, side * (vehicle.track / 2 + 0.1)}});
  }
  return site;
}

struct Part {
  std::string_view name;
  void (*show)(RoverExperiment&);
};

constexpr std::array all_parts{
    Part{"paper", show_paper},
    Part{"asguard", show_asguard},
    Part{"logs", show_logs_alone},
    Part{"coyote",
         [](RoverExperiment& experiment) {
           show_variant(experiment, "coyote", "The Coyote-like rover", site_with_beams("coyote"));
         }},
    Part{"husky",
         [](RoverExperiment& experiment) {
           show_variant(experiment, "husky", "The Husky", site_with_beams("husky"));
         }},
    Part{"moon", [](RoverExperiment& experiment) {
           sim::rover::Scenario site = site_with_beams("asguard");
           site.gravity = sim::rover::Scenario::Gravity::moon;
           show_variant(experiment, "moon", "The Asguard-like rover on the Moon", site);
         }}};

}  // namespace

void RoverExperimentSettings::declare(Fields& f) {
  const std::vector<std::string> known = names_of(all_parts);
  const auto is_known = [&](const std::string& part) {
    return std::ranges::count(known, part) > 0;
  };
  f.text("parts", parts, "Between commas, any of " + join(known));
  f.require(!parts.empty() && std::ranges::all_of(split(parts, ','), is_known), "parts",
            "must be among " + join(known));
  f.table("trial", trial, "The size of the Asguard-like rover's trial");
  f.table("variant_trial", variant_trial, "The size of every other trial");
  f.integer("first_seed", first_seed, "", {0, 1e15}, "Of the trials");
  f.table("training", training, "How the guards are made");
  f.require(std::abs(first_seed - training.first_seed) >= study::RoverRecipe::seeds_used,
            "first_seed",
            "must be 90000 or more from training.first_seed, to keep the trials unseen");
  f.require(training.size.tips >= 12, "training", "needs 12 tips or more, to leave a hazard out");
}

Result reproduce_rover(const Value& set, const files::Path& out, const Context& context) {
  RoverExperiment experiment(files::load<RoverExperimentSettings>(Value::table(), set), context);
  report::Page& page = experiment.page;
  page.title = "Prediction-based tip-over prevention";
  page.subtitle = "Shete et al., Eng. Proc. 2025, 90(1), 44, in simulation and in closed loop";
  const std::vector<std::string> chosen = split(experiment.settings.parts, ',');
  for (const Part& part : all_parts) {
    if (std::ranges::count(chosen, part.name) > 0) part.show(experiment);
  }
  page.settings = write_settings(out, to_value(experiment.settings),
                                 "truekeel reproduce rover, with these given to --set");
  write_report(out / "report.html", page, experiment.result);
  return std::move(experiment.result);
}

std::vector<FieldInfo> reproduce_rover_settings() { return describe<RoverExperimentSettings>(); }

}  // namespace truekeel::commands
