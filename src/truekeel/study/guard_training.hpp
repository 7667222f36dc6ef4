#pragma once

#include <optional>
#include <string>
#include <vector>

#include "truekeel/study/calibration.hpp"
#include "truekeel/study/driving.hpp"
#include "truekeel/study/search.hpp"
#include "truekeel/study/tip_learning.hpp"

namespace truekeel::study {

/// How a guard is made from nominal driving.
struct GuardRecipe {
  /// The vehicle, settings, precision and any classifiers are kept. A forecaster given here is
  /// calibrated as it is; otherwise one is trained. The mounting comes from the vehicle.
  guard::Model start;
  nn::NetworkSettings network;
  TrainingSettings training;
  TrainingOptions options;
  std::optional<SearchSettings> search;
  CalibrationSettings calibration;
  std::vector<std::string> run_names;  ///< For messages; may be left empty.
  double most_training_hours = 2;      ///< Further driving only sets thresholds.
  /// If any, the `learned` detector is trained on two in three, and joins `combined` if it wins on
  /// the rest.
  std::vector<Tip> tips;
  TipLearningSettings learning;
};

/// Of the tips kept from its training, how many `combined` stopped before their last save.
struct LearnedTrial {
  int tips = 0;
  int with_learned = 0;
  int without = 0;

  bool won() const { return with_learned > without; }
};

struct TrainedGuard {
  guard::Model model;
  std::vector<Calibrated> calibration;
  std::vector<LeftOut> left_out;
  std::vector<LossPoint> curve;
  std::optional<Searched> searched;
  std::optional<LearnedTrial> learned;
  std::vector<Trace> unseen;  ///< The driving that set the forecast's threshold.
};

/// Runs in, calibrated guard out. The runs are nominal driving, as guard/replay.hpp describes them.
TrainedGuard train_guard(std::vector<Trace> runs, const GuardRecipe& recipe,
                         const Context& context = {});

}  // namespace truekeel::study
