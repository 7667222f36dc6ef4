#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "truekeel/core/trace.hpp"
#include "truekeel/core/value.hpp"

namespace truekeel {

/// One figure of one run. A figure that does not apply to a run is left out of it.
struct Metric {
  /// How runs are pooled, and which interval suits.
  enum class Kind : std::uint8_t {
    mean,
    share,  ///< 0 or 1 in each run.
    rate,   ///< A count divided by `exposure`.
  };

  std::string name;  ///< Ends in its unit, as in "tracking_rms_m".
  double value = 0;
  Kind kind = Kind::mean;
  double exposure = 1;
};

using Metrics = std::vector<Metric>;

/// Null if absent.
const Metric* find_metric(const Metrics& metrics, std::string_view name);
/// Throws InputError, listing the metrics, for a name that is absent.
double metric(const Metrics& metrics, std::string_view name);
/// A table from name to value.
Value metric_values(const Metrics& metrics);

/// What every simulator's `run(settings, seed, traced)` returns.
struct Run {
  Metrics metrics;
  double simulated_s = 0;
  Trace trace;  ///< Empty unless asked for.
};

}  // namespace truekeel
