#pragma once

#include <span>
#include <string>
#include <vector>

#include "truekeel/guard/detector.hpp"
#include "truekeel/guard/model.hpp"
#include "truekeel/study/batch.hpp"

// Runs are traces as guard/replay.hpp describes them.
namespace truekeel::study {

struct CalibrationSettings {
  double false_stops_per_h = 2;
  double confidence = 0.8;

  void declare(Fields& f);
};

/// How one detector, or "combined", does on the driving that set its threshold.
struct Calibrated {
  std::string detector;
  double hours = 0;
  int stops = 0;
  double upper_per_h = 0;   ///< The 95% upper bound on its false stops.
  bool at_ceiling = false;  ///< The physical limit, not the budget, set the threshold.
};

/// Sets the thresholds of every detector that the model can make, and of `combined`, from nominal
/// driving. The forecaster is scored on the runs from `first_unseen` on, which it was
/// not trained on. `extra_members` join `combined` with what the margin and the look-ahead leave of
/// the budget.
std::vector<Calibrated> calibrate(guard::Model& model, std::span<const Trace> runs,
                                  std::size_t first_unseen, const CalibrationSettings& settings,
                                  const std::vector<std::string>& extra_members = {},
                                  const Context& context = {});

/// The same for a detector of the caller's, of which each run gets a copy.
guard::Threshold calibrate_detector(const guard::Model& model, const guard::Detector& detector,
                                    std::string_view name, std::span<const Trace> runs,
                                    const CalibrationSettings& settings,
                                    const Context& context = {});

}  // namespace truekeel::study
