#include "truekeel/study/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/study/cmaes.hpp"

namespace truekeel::study {
namespace {

constexpr double widest_factor = 50;
constexpr double first_spread = 0.05;  // A factor of about 1.5.
constexpr double memory = 0.7;         // Of the running mean of winners, per generation.

struct Knob {
  std::string path;
  double start;
  Range range;
};

std::vector<Knob> knobs_of(const TuningPlan& plan) {
  std::vector<Knob> knobs;
  for (const FieldInfo& field : plan.fields) {
    if (!field.range.searched) continue;
    const Value& value = plan.start.at(field.key);
    if (value.is_numeric()) knobs.push_back({field.key, value.as_number(), field.range});
    for (std::size_t i = 0; i < value.items().size(); ++i) {
      knobs.push_back(
          {field.key + "." + std::to_string(i), value.items()[i].as_number(), field.range});
    }
  }
  std::erase_if(knobs, [](const Knob& knob) { return knob.start == 0; });
  return knobs;
}

Value gains_at(const Point& point, std::span<const Knob> knobs, Value gains) {
  for (std::size_t i = 0; i < knobs.size(); ++i) {
    const Knob& knob = knobs[i];
    const double value = knob.start * std::pow(widest_factor, 2 * point[i] - 1);
    gains.set(knob.path,
              std::clamp(std::stod(rounded_text(value, 3)), knob.range.low, knob.range.high));
  }
  return gains;
}

void blend_in_winners(const std::vector<Point>& points, const std::vector<double>& costs,
                      Point& mean) {
  std::vector<std::size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return costs[i]; });
  order.resize(points.size() / 3);
  std::erase_if(order, [&](std::size_t i) { return !std::isfinite(costs[i]); });
  if (order.empty()) return;
  for (std::size_t k = 0; k < mean.size(); ++k) {
    double sum = 0;
    for (const std::size_t i : order) sum += points[i][k];
    mean[k] = memory * mean[k] + (1 - memory) * sum / static_cast<double>(order.size());
  }
}

}  // namespace

double mean_cost(std::span<const Outcome> outcomes) {
  double sum = 0;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.error.empty()) return INFINITY;
    sum += std::log(metric(outcome.metrics, "cost"));
  }
  return std::exp(sum / static_cast<double>(outcomes.size()));
}

Tuned tune(const TuningPlan& plan, const Context& context) {
  const std::vector<Knob> knobs = knobs_of(plan);
  const std::size_t runs = plan.runs_per_trial;
  Point mean(knobs.size(), 0.5);
  std::size_t first_case = 0;
  int trials = 0;

  const auto costs = [&](const std::vector<Point>& points) {
    std::vector<Job> jobs;
    for (const Point& point : points) {
      const Value gains = gains_at(point, knobs, plan.start);
      for (std::size_t i = 0; i < runs; ++i) jobs.push_back(plan.job(gains, first_case + i));
    }
    const std::vector<Outcome> outcomes = run_jobs(jobs, context);
    std::vector<double> scores;
    for (std::size_t i = 0; i < outcomes.size(); i += runs) {
      scores.push_back(mean_cost(std::span(outcomes).subspan(i, runs)));
    }
    blend_in_winners(points, scores, mean);
    first_case += runs;
    trials += static_cast<int>(points.size());
    context.progress("tuning", static_cast<double>(trials) / plan.budget);
    return scores;
  };
  try {
    minimise_cmaes(costs, Point(mean), first_spread, plan.budget, plan.seed);
  } catch (const Cancelled&) {
    if (trials <= 1) throw;
  }
  return {gains_at(mean, knobs, plan.start), trials, static_cast<int>(knobs.size())};
}

}  // namespace truekeel::study
