#include <nanobind/stl/function.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include "module.hpp"
#include "truekeel/commands/simulator.hpp"
#include "truekeel/core/error.hpp"

namespace truekeel::python {
namespace {

using namespace nb::literals;

using Warn = std::function<void(Value message)>;
using Progress = std::function<void(std::string_view, double)>;
/// Tasks travel by name.
using MakeJob = std::function<std::tuple<std::string_view, Value, std::uint64_t>(std::size_t)>;
using TakeOutcome = std::function<void(std::size_t, Value)>;
using Executor = std::function<void(std::size_t, MakeJob, TakeOutcome)>;

/// Lets Python's signal handlers run while C++ works, and keeps what they raise.
class Signals {
 public:
  bool raised() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock.owns_lock()) return false;
    if (error_ || steady_now() < next_check_) return error_.has_value();
    next_check_ = steady_now() + nanos_per_second / 20;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) error_.emplace();
    return error_.has_value();
  }

  void rethrow() {
    if (error_) throw nb::python_error(*error_);
  }

 private:
  std::mutex mutex_;
  Nanos next_check_ = 0;
  std::optional<nb::python_error> error_;
};

Value describe_commands() {
  Value all = Value::list();
  for (const commands::Command& command : commands::all_commands()) {
    Value options = Value::list();
    for (const FieldInfo& field : command.options()) options.push(field_value(field));
    all.push(Value::table({{"name", command.name},
                           {"summary", command.summary},
                           {"positional", command.positional},
                           {"options", options}}));
  }
  return all;
}

study::Context context_for(int jobs, const Progress& progress, const Warn& warn,
                           const Executor& executor) {
  study::Context context{.jobs = jobs, .on_progress = progress, .on_warning = warn};
  if (!executor) return context;
  context.executor = [&executor](std::size_t count, const study::MakeJob& make,
                                 const study::TakeOutcome& take) {
    executor(
        count,
        [&](std::size_t i) {
          study::Job job = make(i);
          return std::tuple(job.task.name, std::move(job.settings), job.seed);
        },
        [&](std::size_t i, const Value& outcome) { take(i, study::outcome_from(outcome)); });
  };
  return context;
}

std::tuple<Value, Value, Trace> run_command(std::string_view name, const Value& options, int jobs,
                                            const Progress& progress, const Warn& warn,
                                            const Executor& executor) {
  const auto all = commands::all_commands();
  const auto command = std::ranges::find(all, name, &commands::Command::name);
  if (command == all.end()) throw InputError("there is no command '" + std::string(name) + "'");
  Signals signals;
  study::Context context = context_for(jobs, progress, warn, executor);
  context.is_cancelled = [&] { return signals.raised(); };
  commands::Result result;
  try {
    const nb::gil_scoped_release released;
    result = command->run(options, context);
  } catch (const Cancelled&) {
    signals.rethrow();
    throw;
  }
  // A command that kept its finished work has returned, but the script around it must stop too.
  signals.rethrow();
  return {std::move(result.json), commands::plain_text(result), std::move(result.trace)};
}

Value run_job(std::string_view task_name, const Value& settings, std::uint64_t seed) {
  const nb::gil_scoped_release released;
  for (const study::Task& task : commands::all_tasks()) {
    if (task.name == task_name) return study::outcome_value(study::run_job({task, settings, seed}));
  }
  throw InputError("there is no task '" + std::string(task_name) + "'");
}

}  // namespace

void bind_commands(nb::module_& module) {
  module.def("describe_commands", describe_commands);
  module.def("run_command", run_command, "name"_a, "options"_a, "jobs"_a, "progress"_a.none(),
             "warn"_a, "executor"_a.none());
  module.def("run_job", run_job, "task"_a, "settings"_a, "seed"_a);
}

}  // namespace truekeel::python
