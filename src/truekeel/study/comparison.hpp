#pragma once

#include <span>
#include <string>
#include <vector>

#include "truekeel/study/batch.hpp"
#include "truekeel/study/statistics.hpp"

namespace truekeel::study {

struct Pooled {
  std::string name;
  Interval interval;
  std::size_t runs = 0;  ///< Those to which the metric applied.
};

/// Every metric that any of the runs has, in the order first met.
std::vector<Pooled> pool(std::span<const Outcome> outcomes);

std::size_t count_failures(std::span<const Outcome> outcomes);

/// One metric of two contenders, over the runs in which both have it. Run i of each had the same
/// scenario and seed. Rates are weighted by exposure, as in `pool`.
struct Paired {
  Interval difference;  ///< a - b
  Interval ratio;       ///< a / b
  std::size_t runs = 0;
};
Paired pair_up(std::span<const Outcome> a, std::span<const Outcome> b, std::string_view metric);

/// A table of `mean`, `low` and `high`.
Value interval_value(const Interval& interval);
/// As in "2.31 (2.1 to 2.52)".
std::string interval_text(const Interval& interval);

}  // namespace truekeel::study
