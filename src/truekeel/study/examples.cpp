#include "truekeel/study/examples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truekeel/core/error.hpp"

namespace truekeel::study {
namespace {

constexpr std::size_t most_validated = 4096;

// Shares of all examples.
constexpr double least_validation = 0.02;
constexpr double wanted_validation = 0.1;
constexpr double most_validation = 0.2;

void check_run(const SampleRun& run, int channels, bool labelled, const std::string& name) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) throw InputError(fmt::format("{}: {}", name, rule));
  };
  const auto all_within = [](const std::vector<float>& values, float low, float high) {
    return std::ranges::all_of(values, [&](float x) { return x >= low && x <= high; });
  };
  require(run.values.size() % channels == 0, "every sample needs a value for each channel");
  require(all_within(run.values, -1e30F, 1e30F), "values must be finite and below 1e30");
  if (!labelled) return;
  const std::size_t samples = run.values.size() / channels;
  require(run.labels.size() == samples && all_within(run.labels, 0, 1),
          "every sample needs a label from 0 to 1");
  require(
      (run.weights.empty() || run.weights.size() == samples) && all_within(run.weights, 0, 1e30F),
      "if there are weights, every sample needs one that is finite and not negative");
}

}  // namespace

void check_data(const TrainingData& data, bool labelled) {
  nn::checked_channels(data.channels, "training data");
  for (std::size_t i = 0; i < data.training.size(); ++i) {
    check_run(data.training[i], data.channels, labelled, fmt::format("training run {}", i + 1));
  }
  for (std::size_t i = 0; i < data.validation.size(); ++i) {
    check_run(data.validation[i], data.channels, labelled, fmt::format("validation run {}", i + 1));
  }
}

Tensors scaling_of(const TrainingData& data) {
  Tensors scaling{{"mean", {data.channels}, {}}, {"deviation", {data.channels}, {}}};
  for (int channel = 0; channel < data.channels; ++channel) {
    const auto mean_of = [&](auto term) {
      double sum = 0;
      double count = 0;
      for (const SampleRun& run : data.training) {
        for (std::size_t i = channel; i < run.values.size(); i += data.channels, ++count) {
          sum += term(run.values[i]);
        }
      }
      return sum / std::max(count, 1.0);
    };
    const double mean = mean_of([](double x) { return x; });
    const double deviation = std::sqrt(mean_of([&](double x) { return (x - mean) * (x - mean); }));
    const bool varies = deviation > 1e-20 + 1e-6 * std::abs(mean);
    scaling[0].values.push_back(static_cast<float>(mean));
    scaling[1].values.push_back(varies ? static_cast<float>(deviation) : 1);
  }
  return scaling;
}

Examples::Examples(const TrainingData& data, const ExampleShape& shape, const nn::Scaling& scaling)
    : channels_(data.channels), shape_(shape) {
  std::vector<List> runs = lists_of(data.training, scaling);
  List held;
  for (const List& run : lists_of(data.validation, scaling)) {
    held.insert(held.end(), run.begin(), run.end());
  }
  if (held.empty() && !runs.empty()) held = set_aside(runs);
  for (const List& run : runs) training_.insert(training_.end(), run.begin(), run.end());
  if (held.empty() || training_.empty()) {
    throw InputError(fmt::format(
        "too little data to train and validate on, with {} samples to an example", shape.samples));
  }

  for (List* list : {&training_, &held}) {
    double total = 0;
    for (Weighted& each : *list) each.weight = total += each.weight;
  }
  const std::size_t count = shape.labelled ? most_validated : std::min(most_validated, held.size());
  for (std::size_t i = 0; i < count; ++i) {
    const double place = (static_cast<double>(i) + 0.5) / static_cast<double>(count);
    validation_.push_back(
        std::ranges::lower_bound(held, place * held.back().weight, {}, &Weighted::weight)->example);
  }
}

std::vector<Examples::List> Examples::lists_of(const std::vector<SampleRun>& runs,
                                               const nn::Scaling& scaling) {
  const std::size_t channels = channels_;
  const std::size_t lead = shape_.labelled ? shape_.samples - 1 : 0;
  std::vector<List> lists;
  for (const SampleRun& run : runs) {
    if (run.values.empty()) continue;
    const std::size_t length = lead + run.values.size() / channels;
    std::vector<float>& values = standardised_.emplace_back(length * channels);
    for (std::size_t i = 0; i < length; ++i) {
      const float* sample = &run.values[(std::max(i, lead) - lead) * channels];
      scaling.standardise({sample, channels}, &values[i * channels]);
    }
    List list;
    for (std::size_t i = 0; i + shape_.samples <= length; ++i) {
      const double weight = shape_.labelled && !run.weights.empty() ? run.weights[i] : 1;
      const float label = shape_.labelled ? run.labels[i] : 0;
      if (weight > 0) list.push_back({{&values[i * channels], label}, weight});
    }
    if (!list.empty()) lists.push_back(std::move(list));
  }
  return lists;
}

// The choice does not depend on the seed, so that losses can be compared between trainings.
Examples::List Examples::set_aside(std::vector<List>& runs) const {
  double total = 0;
  for (const List& run : runs) total += static_cast<double>(run.size());
  List held;
  const auto share_with = [&](std::size_t more) {
    return static_cast<double>(held.size() + more) / total;
  };
  const auto hold = [&](List& run, std::size_t count) {
    held.insert(held.end(), run.end() - static_cast<std::ptrdiff_t>(count), run.end());
    run.resize(run.size() - count);
  };

  Random random(0, "validation");
  for (std::size_t i = runs.size(); i > 1; --i) std::swap(runs[i - 1], runs[random.index(i)]);
  for (List& run : runs) {
    if (share_with(0) < wanted_validation && share_with(run.size()) <= most_validation) {
      hold(run, run.size());
    }
  }
  const auto [shortest, longest] = std::ranges::minmax_element(runs, {}, &List::size);
  if (held.empty() && runs.size() > 1) hold(*shortest, shortest->size());
  if (share_with(0) < least_validation) {
    hold(*longest, (longest->size() + 9) / 10);
    // No sample is on both sides.
    longest->resize(longest->size() - std::min<std::size_t>(longest->size(), shape_.samples - 1));
  }
  return held;
}

nn::Example Examples::draw(Random& random) const {
  if (!shape_.labelled) return training_[random.index(training_.size())].example;
  const double place = random.uniform(0, training_.back().weight);
  return std::ranges::lower_bound(training_, place, {}, &Weighted::weight)->example;
}

}  // namespace truekeel::study
