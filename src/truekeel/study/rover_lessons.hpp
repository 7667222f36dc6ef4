#pragma once

#include "truekeel/sim/rover/scenario.hpp"
#include "truekeel/study/calibration.hpp"
#include "truekeel/study/tip_learning.hpp"

namespace truekeel::study {

/// How much a simulated rover drives to make its guard.
struct LessonSize {
  double network_hours = 1.5;
  double threshold_hours = 6;
  int tips = 120;

  void declare(Fields& f);
};

/// How a simulated rover's guard is made.
struct RoverRecipe {
  LessonSize size;
  std::int64_t first_seed = 100'000;
  nn::NetworkSettings network;
  TrainingSettings optimiser{.steps = 4000};
  nn::Precision precision = nn::Precision::int8;
  TipLearningSettings learned;
  CalibrationSettings calibration;
  guard::Settings guard;

  /// The lessons use no seed from `first_seed + seeds_used` on.
  static constexpr std::int64_t seeds_used = 90'000;
  void declare(Fields& f);
};

/// The logs of unguarded runs that stayed upright.
struct Driving {
  std::vector<Trace> calm;
  std::vector<Trace> near_misses;
};

Driving record_driving(const sim::rover::Scenario& site, double hours, std::uint64_t first_seed,
                       const Context& context = {});

/// Unguarded driving to learn from. No run that sets a threshold is seen by a network.
struct RoverLessons {
  guard::Vehicle vehicle;
  /// First `typical` runs of the nominal mix, then more of the terrains that look most like a tip.
  std::vector<Trace> for_networks;
  std::size_t typical = 0;
  std::vector<Trace> for_thresholds;  ///< The near misses come last.
  std::size_t near_misses = 0;
  std::vector<Tip> tips;

  std::span<const Trace> without_near_misses() const;
};

RoverLessons record_lessons(const sim::rover::Scenario& site, const RoverRecipe& recipe,
                            const Context& context = {});

/// A guard with the vehicle and the recipe's settings, but no network or threshold.
guard::Model blank_guard(const guard::Vehicle& vehicle, const RoverRecipe& recipe);

Trained<nn::Model> teach_forecaster(const RoverLessons& lessons, const RoverRecipe& recipe,
                                    const Context& context = {});

/// A guard with its networks and no thresholds. With no tips it has no `learned` detector.
guard::Model teach_guard(const RoverLessons& lessons, const RoverRecipe& recipe,
                         const Context& context = {});

/// The model with thresholds from `driving`. A `learned` detector joins `combined`.
std::shared_ptr<const guard::Model> calibrated(guard::Model model, std::span<const Trace> driving,
                                               const RoverRecipe& recipe,
                                               const Context& context = {});

}  // namespace truekeel::study
