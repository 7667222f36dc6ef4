#include "truekeel/commands/simulator.hpp"

#include <algorithm>

#include "truekeel/core/text.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::commands {

study::Interval Simulator::bounded(std::string_view metric, study::Interval interval) const {
  if (interval.low < 0 && std::ranges::count(may_be_negative, metric) == 0) interval.low = 0;
  return interval;
}

Choice choose(const Value& scenario, const Value& set, std::string with, std::string guard) {
  return {files::layered(scenario, set), std::move(with), std::move(guard)};
}

std::string short_name(const Value& source) {
  if (source.is(Value::Kind::text)) return files::Path(source.as_text()).stem();
  const Value* base = source.find("base");
  return base != nullptr ? short_name(*base) : "scenario";
}

std::string contender_name(const std::string& with, const Value& settings) {
  if (!with.empty()) return short_name(with);
  const Value* chosen = settings.find("with");
  return chosen != nullptr ? short_name(*chosen) : "";
}

std::vector<std::string> headline_metrics(const Simulator& simulator,
                                          const std::vector<std::string>& measured) {
  std::vector<std::string> shown = simulator.headline;
  std::erase_if(shown,
                [&](const std::string& name) { return std::ranges::count(measured, name) == 0; });
  return shown.empty() ? measured : shown;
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
