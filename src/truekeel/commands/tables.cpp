#include "truekeel/commands/campaign/runs.hpp"
#include "truekeel/commands/simulator.hpp"
#include "truekeel/study/trial.hpp"

// Each of these is defined in the file of its name.
namespace truekeel::commands {

Command presets_command();
Command settings_command();
Command simulate_command();
Command compare_command();
Command tune_command();
Command campaign_command();
Command reproduce_command();
Command train_command();
Command detect_command();
Command inspect_command();
Command convert_command();
Command navigate_command();
Command identify_command();
Command sitl_command();

Simulator rov_simulator();
Simulator rover_simulator();
Simulator tether_simulator();

std::span<const Command> all_commands() {
  static const std::array all{presets_command(),   settings_command(), simulate_command(),
                              compare_command(),   tune_command(),     campaign_command(),
                              reproduce_command(), train_command(),    detect_command(),
                              inspect_command(),   convert_command(),  navigate_command(),
                              identify_command(),  sitl_command()};
  return all;
}

std::span<const Simulator> all_simulators() {
  static const std::array all{rov_simulator(), rover_simulator(), tether_simulator()};
  return all;
}

std::vector<study::Task> all_tasks() {
  std::vector<study::Task> all{refusal_task(), study::trial_task()};
  for (const Simulator& simulator : all_simulators()) all.push_back(simulator.task);
  return all;
}

}  // namespace truekeel::commands
