#include "truekeel/study/trial.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <charconv>

#include "truekeel/core/error.hpp"

namespace truekeel::study {
namespace {

constexpr std::string_view progress_name = "Searching";

// A list of numbers as a Value would take a hundred times the memory.
Value runs_value(const std::vector<SampleRun>& runs) {
  Value list = Value::list();
  for (const SampleRun& run : runs) list.push(fmt::to_string(fmt::join(run.values, " ")));
  return list;
}

std::vector<SampleRun> runs_from(const Value& list) {
  std::vector<SampleRun> runs;
  for (const Value& item : list.items()) {
    const std::string& text = item.as_text();
    std::vector<float>& values = runs.emplace_back().values;
    for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
      const auto [next, error] = std::from_chars(at, end, values.emplace_back());
      if (error != std::errc()) item.refuse("must be numbers with a space between them");
      at = next;
    }
  }
  return runs;
}

Run run_task(const Value& settings, std::uint64_t seed, bool) {
  TrialPlan plan;
  from_value(settings.at("plan"), plan);
  const TrainingData data{static_cast<int>(settings.at("channels").as_integer()),
                          runs_from(settings.at("training")), runs_from(settings.at("validation"))};
  const TrialResult result = run_trial(data, plan, seed, {.jobs = 1});
  Run run{{{"steps", static_cast<double>(result.steps)}, {"pruned", result.pruned ? 1.0 : 0.0}}};
  for (std::size_t i = 0; i < result.least_losses.size(); ++i) {
    run.metrics.push_back({fmt::format("loss_{}", i), result.least_losses[i]});
  }
  return run;
}

TrialResult result_from(const Outcome& outcome) {
  if (!outcome.error.empty()) throw std::runtime_error("a trial failed: " + outcome.error);
  const Metrics& metrics = outcome.metrics;
  TrialResult result{{}, static_cast<int>(metric(metrics, "steps")), metric(metrics, "pruned") > 0};
  while (const Metric* loss =
             find_metric(metrics, fmt::format("loss_{}", result.least_losses.size()))) {
    result.least_losses.push_back(loss->value);
  }
  return result;
}

}  // namespace

void TrialPlan::declare(Fields& f) {
  f.table("network", network, "What to train");
  f.table("training", training, "How to train it");
  f.numbers("limits", limits, "", {}, "The loss above which to give up, for each check");
}

TrialResult run_trial(const TrainingData& data, const TrialPlan& plan, std::uint64_t seed,
                      const Context& context) {
  TrialResult result;
  const auto is_hopeless = [&](const std::vector<LossPoint>& curve) {
    const double least = std::ranges::min(curve, {}, &LossPoint::validation).validation;
    result.pruned = curve.size() <= plan.limits.size() && least > plan.limits[curve.size() - 1];
    return result.pruned;
  };
  try {
    result.trained = train_forecaster(data, plan.network, plan.training,
                                      {.seed = seed, .is_hopeless = is_hopeless}, context);
  } catch (const Diverged&) {
    return {};
  }
  double least = result.trained->curve.front().validation;
  for (const LossPoint& point : result.trained->curve) {
    result.least_losses.push_back(least = std::min(least, point.validation));
    result.steps = point.step;
  }
  return result;
}

void run_trials(const TrainingData& data, std::span<const TrialPlan> plans, std::uint64_t seed,
                const Context& context, std::span<std::optional<TrialResult>> results) {
  if (context.executor) {
    const Value shared = Value::table({{"channels", data.channels},
                                       {"training", runs_value(data.training)},
                                       {"validation", runs_value(data.validation)}});
    const auto make = [&](std::size_t i) {
      Job job{trial_task(), shared, seed};
      job.settings["plan"] = to_value(plans[i]);
      return job;
    };
    const auto take = [&](std::size_t i, const Outcome& each) { results[i] = result_from(each); };
    return run_jobs(plans.size(), make, take, context, progress_name);
  }

  // Only the thread that started the work may ask the context, so it passes the answer on.
  std::atomic<bool> cancelled = false;
  Context outer = context;
  outer.is_cancelled = [&] { return cancelled = context.is_cancelled && context.is_cancelled(); };
  const Context inner{.jobs = std::max(1, context.threads() / static_cast<int>(plans.size())),
                      .is_cancelled = [&] { return cancelled.load(); }};
  parallel_for(
      plans.size(), [&](std::size_t i) { results[i] = run_trial(data, plans[i], seed, inner); },
      outer, progress_name);
}

Task trial_task() { return {"trial", run_task}; }

}  // namespace truekeel::study
