#pragma once

#include <vector>

#include "truekeel/guard/model.hpp"

namespace truekeel::study {

/// A detector's scores over hours of driving, kept as the worst of each half second.
class ScoreRecord {
 public:
  void add(double dt, double score, double roughness);
  /// Appends another run, far enough on for the guard to have re-armed.
  void append(const ScoreRecord& run);

  double hours() const { return seconds_ / 3600; }
  double mean_roughness() const;
  double highest_roughness() const;

  /// Each local maximum of score - per_roughness x roughness that would be a stop of its own,
  /// highest first.
  std::vector<double> peaks(double per_roughness) const;

  /// One flag for each half second; those of records of the same runs line up.
  std::vector<bool> alarms(const guard::Threshold& threshold) const;
  static int stops_in(const std::vector<bool>& alarms);

 private:
  struct Block {
    double score = std::numeric_limits<double>::lowest();
    double roughness = 0;
    bool scored() const { return score > std::numeric_limits<double>::lowest(); }
  };

  std::vector<Block> blocks_;
  double seconds_ = 0;
};

}  // namespace truekeel::study
