#pragma once

#include <optional>
#include <span>
#include <string>

#include "truekeel/guard/model.hpp"
#include "truekeel/study/training.hpp"

// Networks that learn from tip-overs. Logs are traces as guard/replay.hpp describes them.
namespace truekeel::study {

/// A run that ended in a tip-over. Times are seconds on the log's clock.
struct Tip {
  Trace log;
  double time = 0;
  double last_save = 0;  ///< The latest stop that would have saved it.
  bool sudden = false;   ///< Nothing showed until just before that, as at a drop-off.
  std::string family;
};

struct TipLearningSettings {
  int units = 24;
  int steps = 1000;
  int rounds = 3;

  void declare(Fields& f);
};

/// What both networks are taught from. The model gives the vehicle, mounting and filters.
struct TipLessons {
  const guard::Model& model;
  std::span<const Trace> driving;
  std::span<const Tip> tips;
  std::string left_out;  ///< A family of tips to do without.
};

/// The network of the `learned` detector: it tells the moments before a last save from driving.
nn::ClassifierModel learn_last_saves(const TipLessons& lessons, const TipLearningSettings& settings,
                                     const Context& context = {});

/// The network of the paper's sequel: causal convolutions over 50 raw IMU samples, for the chance
/// of a tip within half a second.
nn::ClassifierModel learn_imminent_tips(const TipLessons& lessons,
                                        const TipLearningSettings& settings,
                                        const Context& context = {});

}  // namespace truekeel::study
