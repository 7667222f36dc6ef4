#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "truekeel/study/training.hpp"

namespace truekeel::study {

struct TrialPlan {
  nn::NetworkSettings network;
  TrainingSettings training;
  /// The trial is pruned at the first check whose least loss so far is above its limit.
  std::vector<double> limits;

  void declare(Fields& f);
};

struct TrialResult {
  std::vector<double> least_losses;  ///< Up to each check. Empty if training diverged.
  int steps = 0;
  bool pruned = false;
  /// Absent too if the trial ran on another machine.
  std::optional<Trained<nn::Model>> trained;
};

TrialResult run_trial(const TrainingData& data, const TrialPlan& plan, std::uint64_t seed,
                      const Context& context);

/// On the context's executor if it has one, otherwise on its threads. Each result is stored as it
/// comes, so that finished ones outlast a cancellation.
void run_trials(const TrainingData& data, std::span<const TrialPlan> plans, std::uint64_t seed,
                const Context& context, std::span<std::optional<TrialResult>> results);

/// One trial, for executors that look tasks up by name. Its settings carry the data.
Task trial_task();

}  // namespace truekeel::study
