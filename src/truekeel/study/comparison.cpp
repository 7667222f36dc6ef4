#include "truekeel/study/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/core/text.hpp"

namespace truekeel::study {

std::vector<Pooled> pool(std::span<const Outcome> outcomes) {
  std::vector<Metrics> by_name;
  for (const Outcome& outcome : outcomes) {
    for (const Metric& sample : outcome.metrics) {
      const auto found = std::ranges::find(by_name, sample.name,
                                           [](const Metrics& same) { return same.front().name; });
      (found == by_name.end() ? by_name.emplace_back() : *found).push_back(sample);
    }
  }
  std::vector<Pooled> pooled;
  pooled.reserve(by_name.size());
  for (const Metrics& samples : by_name) {
    pooled.push_back({samples.front().name, pooled_interval(samples), samples.size()});
  }
  return pooled;
}

std::size_t count_failures(std::span<const Outcome> outcomes) {
  return std::ranges::count_if(outcomes, [](const Outcome& each) { return !each.error.empty(); });
}

Paired pair_up(std::span<const Outcome> a, std::span<const Outcome> b, std::string_view metric) {
  std::vector<double> of_a;
  std::vector<double> of_b;
  std::vector<double> differences;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Metric* first = find_metric(a[i].metrics, metric);
    const Metric* second = find_metric(b[i].metrics, metric);
    if (first == nullptr || second == nullptr) continue;
    of_a.push_back(first->value);
    of_b.push_back(second->value);
    differences.push_back(first->value - second->value);
  }
  return {mean_interval(differences), ratio_interval(of_a, of_b), differences.size()};
}

Value interval_value(const Interval& interval) {
  return Value::table({{"mean", interval.mean}, {"low", interval.low}, {"high", interval.high}});
}

std::string interval_text(const Interval& interval) {
  if (std::isnan(interval.mean)) return "-";
  const auto text = [](double number) { return rounded_text(number, 3); };
  if (std::isnan(interval.low)) return text(interval.mean);
  return text(interval.mean) + " (" + text(interval.low) + " to " + text(interval.high) + ")";
}

}  // namespace truekeel::study
