#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "truekeel/core/run.hpp"
#include "truekeel/core/value.hpp"

namespace truekeel::study {

/// Work that can be sent to another machine: its result depends on the settings and seed alone.
struct Task {
  std::string_view name;
  Run (*run)(const Value& settings, std::uint64_t seed, bool traced);
};

struct Job {
  Task task;
  Value settings;
  std::uint64_t seed = 0;
};

struct Outcome {
  Metrics metrics;
  std::string error;     ///< Why the run failed; empty if it did not.
  bool refused = false;  ///< The failure was an InputError.
};

/// For work in which no run finished. Throws InputError if `first` was refused.
[[noreturn]] void fail_every_run(const Outcome& first);

/// An outcome as it is stored or sent between machines.
Value outcome_value(const Outcome& outcome);
Outcome outcome_from(const Value& value);

using MakeJob = std::function<Job(std::size_t index)>;
using TakeOutcome = std::function<void(std::size_t index, Outcome)>;

/// How long work runs and whom it tells. The callbacks come on the thread that started the work.
struct Context {
  int jobs = 0;  ///< Threads; 0 is one per core.
  std::function<void(std::string_view what, double share_done)> on_progress;
  std::function<void(const std::string& message)> on_warning;
  std::function<bool()> is_cancelled;
  /// Takes the place of local threads in `run_jobs`.
  std::function<void(std::size_t count, const MakeJob&, const TakeOutcome&)> executor;

  int threads() const;
  /// Reports progress, then throws Cancelled if the user has asked to stop.
  void progress(std::string_view what, double share_done) const;
  void warn(const std::string& message) const;
};

/// Calls work(0) to work(count - 1) on the context's threads. The first exception, or a request to
/// stop, is thrown once the calls under way have ended; a request also ends them at their next
/// `check_cancelled`. An empty `what` reports no progress.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work,
                  const Context& context, std::string_view what = {});

/// A failure becomes the outcome's error.
Outcome run_job(const Job& job);

/// `make` and `take` are called one at a time, and outcomes come in any order.
void run_jobs(std::size_t count, const MakeJob& make, const TakeOutcome& take,
              const Context& context, std::string_view what = {});

/// Outcomes in the order of the jobs.
std::vector<Outcome> run_jobs(std::span<const Job> jobs, const Context& context,
                              std::string_view what = {});

}  // namespace truekeel::study
