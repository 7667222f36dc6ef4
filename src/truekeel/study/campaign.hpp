#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/study/statistics.hpp"

namespace truekeel::study {

/// One setting that a campaign varies.
struct Factor {
  std::string key;
  Value values;
  std::vector<double> range;
  int steps = 5;
  bool log = false;

  void declare(Fields& f);
};

/// A case is one value of each factor, and a run is a case with a seed.
struct Campaign {
  Value scenario;
  std::string with;
  std::string guard;
  std::string seeds = "0:1";
  int draws = 0;
  std::string metric;
  std::string worst;
  Value set;
  std::vector<Factor> vary;

  void declare(Fields& f);

  std::size_t cases() const;
  /// In the order of `vary`.
  std::vector<Value> values(std::size_t case_index) const;
};

/// How a metric depends on one factor, whatever the others are.
struct Effect {
  struct Level {
    Value value;  ///< For a drawn range, the middle of one of its equal parts.
    Interval interval;
  };

  std::vector<Level> levels;
  /// The share of the metric's variance that lies between levels, less what chance would give
  /// (Kelley's epsilon squared).
  double explained = 0;
};

/// One metric of many runs.
struct Scores {
  Metric::Kind kind = Metric::Kind::mean;
  std::vector<double> values;  ///< NaN for a run that lacks it.
  std::vector<double> exposures;
};

/// Score i belongs to case i / `seeds`.
Effect effect_of(const Campaign& campaign, std::size_t factor, const Scores& scores,
                 std::size_t seeds);

}  // namespace truekeel::study
