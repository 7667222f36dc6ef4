#include "truekeel/study/tip_learning.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/guard/learned.hpp"
#include "truekeel/guard/replay.hpp"

namespace truekeel::study {
namespace {

/// Driving samples that are taught, for each sample of a tip.
constexpr double driving_per_tip_sample = 4;

struct Span {
  double from = 0;
  double until = 0;
};

/// What sets one network apart.
struct Design {
  nn::ClassifierSettings network;
  int channels;
  /// Appends one tick's inputs.
  void (*observe)(guard::TipSigns& signs, const guard::Observation& now, std::vector<float>& to);
  Span (*alarm_span)(const Tip& tip);
};

/// Only the samples within `alarm` have weight so far.
SampleRun samples_of(const Trace& log, guard::Guard guard, const Design& design, Span alarm) {
  SampleRun run;
  guard::TipSigns signs(guard.model().vehicle);
  guard.on_tick = [&](const guard::Guard& ticked) {
    const guard::Observation& now = ticked.observation();
    const double time = to_seconds(now.imu.stamp);
    if (!now.settled) return;
    design.observe(signs, now, run.values);
    run.labels.push_back(time >= alarm.from && time < alarm.until ? 1 : 0);
  };
  guard::replay(log, guard);
  run.weights = run.labels;
  return run;
}

/// Gives weight to the `count` samples of driving, not yet taught, that `network` fears most.
void add_hardest(std::span<SampleRun> driving, const nn::ClassifierModel& network,
                 std::size_t count, const Context& context) {
  std::vector<std::vector<std::pair<float, float*>>> by_run(driving.size());
  const auto score = [&](std::size_t index) {
    SampleRun& run = driving[index];
    nn::Classifier classifier(network);
    const std::size_t width = network.channels();
    for (std::size_t i = 0; i < run.weights.size(); ++i) {
      const float fear = classifier.push(std::span(run.values).subspan(i * width, width));
      if (run.weights[i] == 0) by_run[index].emplace_back(fear, &run.weights[i]);
    }
  };
  parallel_for(driving.size(), score, context);
  std::vector<std::pair<float, float*>> all;
  for (const auto& run : by_run) all.insert(all.end(), run.begin(), run.end());
  const auto last = all.begin() + static_cast<std::ptrdiff_t>(std::min(count, all.size()));
  std::ranges::nth_element(all, last, std::greater(), &std::pair<float, float*>::first);
  std::for_each(all.begin(), last, [](const auto& sample) { *sample.second = 1; });
}

// Two false stops an hour is one sample in 180,000, so a random draw of driving hardly holds the
// moments that matter. Each round after the first adds the driving that the last one feared most.
nn::ClassifierModel learn(const Design& design, const TipLessons& lessons,
                          const TipLearningSettings& settings, const Context& context) {
  std::vector<const Tip*> tips;
  for (const Tip& tip : lessons.tips) {
    if (lessons.left_out.empty() || tip.family != lessons.left_out) tips.push_back(&tip);
  }
  if (tips.empty() || lessons.driving.empty()) {
    throw InputError("learning from tip-overs needs both tips and nominal driving");
  }
  const auto model = std::make_shared<guard::Model>(lessons.model);
  model->thresholds.clear();
  const guard::Guard guard(model, "none");
  const std::size_t drives = lessons.driving.size();
  TrainingData data{design.channels, std::vector<SampleRun>(drives + tips.size())};
  const auto prepare = [&](std::size_t i) {
    data.training[i] = i < drives ? samples_of(lessons.driving[i], guard, design, {})
                                  : samples_of(tips[i - drives]->log, guard, design,
                                               design.alarm_span(*tips[i - drives]));
  };
  parallel_for(data.training.size(), prepare, context);

  const std::span driving = std::span(data.training).first(drives);
  double alarms = 0;
  double calm = 0;
  for (const SampleRun& run : data.training) alarms += std::ranges::count(run.labels, 1.0F);
  for (const SampleRun& run : driving) calm += static_cast<double>(run.labels.size());
  const double per_round = driving_per_tip_sample * alarms / settings.rounds;
  Random random(0, "driving");
  for (SampleRun& run : driving) {
    for (float& weight : run.weights) weight = random.chance(per_round / calm) ? 1 : 0;
  }

  const TrainingSettings training{.steps = settings.steps};
  for (int round = 1;; ++round) {
    nn::ClassifierModel network =
        train_classifier(data, design.network, training, {}, context).model;
    if (round == settings.rounds) return network;
    add_hardest(driving, network, static_cast<std::size_t>(per_round), context);
  }
}

}  // namespace

void TipLearningSettings::declare(Fields& f) {
  f.integer("units", units, "", {2, 256}, "In each of the network's two layers");
  f.integer("steps", steps, "", {20, 1e6}, "Of the optimiser, in each round");
  f.integer("rounds", rounds, "", {1, 10}, "Each adds the driving that the last found hardest");
}

// An alarm earlier in a hazard does no harm, so those samples are taught as neither.
nn::ClassifierModel learn_last_saves(const TipLessons& lessons, const TipLearningSettings& settings,
                                     const Context& context) {
  const Design design{
      {.units = settings.units},
      guard::TipSigns::count,
      [](guard::TipSigns& signs, const guard::Observation& now, std::vector<float>& to) {
        std::ranges::copy(signs.update(now), std::back_inserter(to));
      },
      [](const Tip& tip) {
        return Span{tip.last_save - (tip.sudden ? 0.15 : 0.5), tip.last_save + 0.1};
      }};
  return learn(design, lessons, settings, context);
}

nn::ClassifierModel learn_imminent_tips(const TipLessons& lessons,
                                        const TipLearningSettings& settings,
                                        const Context& context) {
  const Design design{{.convolutions = 3, .layers = 1, .units = settings.units},
                      6,
                      [](guard::TipSigns&, const guard::Observation& now, std::vector<float>& to) {
                        std::ranges::copy(now.imu.row(), std::back_inserter(to));
                      },
                      [](const Tip& tip) { return Span{tip.time - 0.5, tip.time}; }};
  return learn(design, lessons, settings, context);
}

}  // namespace truekeel::study
