#pragma once

#include "truekeel/sim/rover/drive.hpp"

namespace truekeel::sim::rover {

/// A rover has tipped once its z axis is further than this from the vertical.
inline constexpr double tipped_tilt = radians(80);

/// Follows the truth, sample by sample, and says when a run is over and how it went.
class Referee {
 public:
  explicit Referee(const Drive& drive);

  /// `braking` is whether the rover has been told to stand still.
  void watch(const Sample& sample, bool braking);
  /// It tipped, came to rest after braking, passed its hazard, got stuck there or ran out of time.
  bool over() const { return over_; }
  bool tipped() const { return tipped_; }
  /// Whether its attitude has been past a static tip angle.
  bool passed_limit() const { return passed_limit_; }
  /// The furthest that it has got along the course.
  double distance() const { return distance_; }

 private:
  bool is_past_limit(const Sample& sample) const;

  const Drive* drive_;
  double longest_braking_;
  double braking_for_ = 0;
  double still_for_ = 0;
  double distance_ = 0;
  double milestone_ = 0;
  double milestone_time_ = time_at_rest;
  bool over_ = false;
  bool tipped_ = false;
  bool passed_limit_ = false;
};

}  // namespace truekeel::sim::rover
