#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/study/batch.hpp"

namespace truekeel::study {

struct TuningPlan {
  Value start;                    ///< The gains.
  std::vector<FieldInfo> fields;  ///< Their declarations; those marked `searched` are varied.
  /// Run number `index` of an endless series of cases, with these gains.
  std::function<Job(const Value& gains, std::size_t index)> job;
  std::size_t runs_per_trial = 3;
  int budget = 300;  ///< Trials.
  std::uint64_t seed = 0;
};

struct Tuned {
  Value gains;
  int trials = 0;
  int parameters = 0;
};

/// The geometric mean of the runs' metric "cost"; infinite if any of them failed.
double mean_cost(std::span<const Outcome> outcomes);

/// CMA-ES on the gains' logarithms; a gain that starts at zero stays there. Each generation meets
/// new cases, so that the search cannot fit a few seeds, and the result is the mean of the last
/// generations' winners. A request to stop ends the search early with that.
Tuned tune(const TuningPlan& plan, const Context& context);

}  // namespace truekeel::study
