#pragma once

#include <optional>
#include <string>
#include <vector>

#include "truekeel/study/calibration.hpp"
#include "truekeel/study/driving.hpp"
#include "truekeel/study/search.hpp"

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
  std::vector<std::string> extra_members;  ///< Of `combined`.
  double most_training_hours = 2;          ///< Further driving only sets thresholds.
};

struct TrainedGuard {
  guard::Model model;
  std::vector<Calibrated> calibration;
  std::vector<LeftOut> left_out;
  std::vector<LossPoint> curve;
  std::optional<Searched> searched;
  double training_hours = 0;
  std::vector<Trace> unseen;  ///< The driving that set the forecast's threshold.
};

/// Runs in, calibrated guard out. The runs are nominal driving, as guard/replay.hpp describes them.
TrainedGuard train_guard(std::vector<Trace> runs, const GuardRecipe& recipe,
                         const Context& context = {});

}  // namespace truekeel::study
