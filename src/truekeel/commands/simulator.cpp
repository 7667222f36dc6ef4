#include "truekeel/commands/simulator.hpp"

#include "truekeel/core/text.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::commands {

Choice choose(const Value& scenario, const Value& set, std::string with, std::string guard) {
  return {files::layered(scenario, set), std::move(with), std::move(guard)};
}

const Simulator& simulator_for(const Value& scenario) {
  const Value* kind = scenario.find("kind");
  std::vector<std::string> kinds;
  for (const Simulator& simulator : all_simulators()) {
    if (kind != nullptr && *kind == Value(simulator.task.name)) return simulator;
    kinds.emplace_back(simulator.task.name);
  }
  (kind != nullptr ? *kind : scenario)
      .refuse("a scenario needs a 'base' preset, or a 'kind' that is one of " + join(kinds));
}

}  // namespace truekeel::commands
