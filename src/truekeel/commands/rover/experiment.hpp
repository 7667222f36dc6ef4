#pragma once

#include "truekeel/commands/command.hpp"
#include "truekeel/study/rover_lessons.hpp"
#include "truekeel/study/rover_trials.hpp"

// What the parts of `reproduce rover` share.
namespace truekeel::commands {

struct RoverExperimentSettings {
  std::string parts = "paper,asguard";
  study::TrialSize trial{120, 3};
  study::TrialSize variant_trial{60, 3};
  std::int64_t first_seed = 500'000;
  study::RoverRecipe training;

  void declare(Fields& f);
};

/// A contender's name and results.
using Standing = std::pair<std::string, study::Tally>;

class RoverExperiment {
 public:
  RoverExperiment(RoverExperimentSettings chosen, const Context& work);

  /// A preset rover on Earth.
  static sim::rover::Scenario site(const std::string& rover);
  /// With the beams' readings. Recorded on first use.
  const study::RoverLessons& asguard_lessons();

  /// Contenders of one name that each face one hazard are added up.
  std::vector<Standing> trial(const sim::rover::Scenario& site,
                              std::span<const study::Contender> contenders,
                              const study::TrialSize& size);
  /// As a table in the report and the terminal, and as rows of the JSON under `key`.
  void show(const std::string& key, const std::string& title, std::span<const Standing> standings);
  /// The share that each prevented of each hazard.
  void show_by_hazard(const std::string& title, std::span<const Standing> standings);
  void show(const Table& table);

  const RoverExperimentSettings settings;
  const Context& context;
  report::Page page;
  Result result;

 private:
  std::optional<study::RoverLessons> asguard_lessons_;
};

/// Table 1, Figures 4 and 5, and the transfer to Coyote 3.
void show_paper(RoverExperiment& experiment);
/// Every detector and baseline in closed loop, and the learned ones on hazards new to them.
void show_asguard(RoverExperiment& experiment);
/// Guards made from IMU logs alone, on flat ground and with a slow stop.
void show_logs_alone(RoverExperiment& experiment);
/// The main detectors, trained afresh for another rover or gravity.
void show_variant(RoverExperiment& experiment, const std::string& key, const std::string& title,
                  const sim::rover::Scenario& site);

}  // namespace truekeel::commands
