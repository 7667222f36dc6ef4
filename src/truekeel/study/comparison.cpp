#include "truekeel/study/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/core/text.hpp"

namespace truekeel::study {
namespace {

/// Numbers whose plain mean is the pooled figure, and whose spread gives its error. A rate is a
/// ratio of two sums, so it is linearised: a short run must not weigh as much as a long one.
std::vector<double> equally_weighted(const Metrics& samples) {
  double total = 0;
  double exposure = 0;
  for (const Metric& sample : samples) {
    total += sample.value * sample.exposure;
    exposure += sample.exposure;
  }
  const double rate = total / exposure;
  const double mean_exposure = exposure / static_cast<double>(samples.size());
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Metric& sample : samples) {
    values.push_back(sample.kind == Metric::Kind::rate
                         ? rate + (sample.value - rate) * sample.exposure / mean_exposure
                         : sample.value);
  }
  return values;
}

}  // namespace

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
  Metrics firsts;
  Metrics seconds;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Metric* first = find_metric(a[i].metrics, metric);
    const Metric* second = find_metric(b[i].metrics, metric);
    if (first == nullptr || second == nullptr) continue;
    firsts.push_back(*first);
    seconds.push_back(*second);
  }
  const std::vector<double> of_a = equally_weighted(firsts);
  const std::vector<double> of_b = equally_weighted(seconds);
  std::vector<double> differences(of_a.size());
  std::ranges::transform(of_a, of_b, differences.begin(), std::minus());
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
