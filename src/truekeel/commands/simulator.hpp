#pragma once

#include "truekeel/commands/command.hpp"
#include "truekeel/study/statistics.hpp"

namespace truekeel::commands {

/// A scenario as the user chose it.
struct Choice {
  Value scenario;     ///< Its table with every --set applied. `kind` names the simulator.
  std::string with;   ///< A controller or detector, or a file of gains; empty for the best.
  std::string guard;  ///< A guard file; empty for the rover's own.
};

/// One kind of scenario. `simulate`, `compare` and `campaign` know simulators only through this.
struct Simulator {
  study::Task task;  ///< Named as the scenario's `kind`.
  /// Checks the choice and spells out every setting, `kind` and `with` among them. The result is
  /// what `task.run` takes, and is itself a scenario that gives the same run.
  Value (*resolve)(const Choice& choice, const Context& context);
  std::vector<FieldInfo> (*settings)();
  /// Adds a traced run's headline figures and plots.
  void (*draw)(const Value& settings, const Run& run, report::Page& page);
  /// The metrics that summary tables show, the most important first.
  std::vector<std::string> headline;
  /// The metrics that are worse the lower they are.
  std::vector<std::string> bad_when_low;
  /// The only metrics that can be below zero.
  std::vector<std::string> may_be_negative;

  /// `interval` of this metric's mean or ratio, cut at zero if it cannot be below.
  study::Interval bounded(std::string_view metric, study::Interval interval) const;
};

std::span<const Simulator> all_simulators();

/// Every task that a cluster's worker may be asked for: the simulators' and the others.
std::vector<study::Task> all_tasks();

/// `scenario` is a preset's name, a path or a table.
Choice choose(const Value& scenario, const Value& set, std::string with = {},
              std::string guard = {});

/// A preset's name or a file's stem, for titles and folders.
std::string short_name(const Value& source);
/// What the user typed after --with, shortened; failing that, what `settings` chose.
std::string contender_name(const std::string& with, const Value& settings);

/// The simulator's headline metrics that are among `measured`; all of those if none is.
std::vector<std::string> headline_metrics(const Simulator& simulator,
                                          const std::vector<std::string>& measured);

/// By the table's `kind`.
const Simulator& simulator_for(const Value& scenario);

}  // namespace truekeel::commands
