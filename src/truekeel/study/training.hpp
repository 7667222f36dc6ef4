#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "truekeel/files/safetensors.hpp"
#include "truekeel/nn/classifier.hpp"
#include "truekeel/nn/model.hpp"
#include "truekeel/study/batch.hpp"

namespace truekeel::study {

/// Evenly spaced samples with no gap, one after another.
struct SampleRun {
  std::vector<float> values;
  /// For a classifier, one of each for every sample: a label from 0 to 1, and its weight in the
  /// loss. A weight of 0 leaves the sample out; no weights means 1 for all.
  std::vector<float> labels;
  std::vector<float> weights;
};

/// Runs too short for one window and its horizon are passed over.
struct TrainingData {
  int channels = 6;
  std::vector<SampleRun> training;
  /// If empty, whole runs are set aside from `training`; of a lone run, its last part.
  std::vector<SampleRun> validation;
};

/// Adam under a one-cycle rate. What is validated and kept is a moving average of the weights.
struct TrainingSettings {
  static constexpr int most_steps = 10'000'000;

  int steps = 4000;
  int batch = 128;
  double learning_rate = 0.012;
  int checks = 20;
  int patience = 8;

  void declare(Fields& f);
};

/// Forecasters: mean absolute error in standard deviations. Classifiers: weighted cross-entropy.
struct LossPoint {
  int step = 0;
  double training = 0;
  double validation = 0;
};

struct TrainingOptions {
  std::uint64_t seed = 0;
  /// Weights and scaling to start from, in place of random ones.
  std::optional<Tensors> start;
  /// Called at every check, and before Cancelled is thrown, with all that `resume` needs.
  std::function<void(const files::TensorFile&)> on_checkpoint;
  /// Carries on to the result of an unbroken run. A checkpoint made with other data, settings or
  /// seed is refused.
  std::optional<files::TensorFile> resume;
  /// Asked after each check, with the curve so far, whether to stop there.
  std::function<bool(const std::vector<LossPoint>&)> is_hopeless;
};

template <class Model>
struct Trained {
  Model model;  ///< As it was at the check with the least validation loss.
  std::vector<LossPoint> curve;
  LossPoint best;
  bool stopped_early = false;
};

// The results do not depend on the number of threads. Both throw InputError for too little data,
// and Diverged if the loss does not stay finite.

Trained<nn::Model> train_forecaster(const TrainingData& data, const nn::NetworkSettings& network,
                                    const TrainingSettings& settings,
                                    const TrainingOptions& options = {},
                                    const Context& context = {});

/// A batch is `settings.batch` samples, drawn in proportion to their weights.
Trained<nn::ClassifierModel> train_classifier(const TrainingData& data,
                                              const nn::ClassifierSettings& network,
                                              const TrainingSettings& settings,
                                              const TrainingOptions& options = {},
                                              const Context& context = {});

}  // namespace truekeel::study
