#pragma once

#include "truekeel/pilot/navigation/belief.hpp"

// The filter's linear algebra, which knows nothing of vehicles or sensors.
namespace truekeel::pilot::navigation {

/// P = F P F', where F is the identity plus the transition's terms.
void propagate(const Transition& transition, Covariance& P);

/// measured - predicted = H error + noise
struct Observation {
  double residual = 0;
  double variance = 0;
  State H = State::Zero();
};

struct Innovation {
  double value, variance;
  double in_sd() const { return value / std::sqrt(variance); }
};

/// The scalar updates of one step. They share one linearisation and one pass over the covariance.
class Correction {
 public:
  /// Every sensor at once: 3 + 3 DVL, 3 attitude, 1 depth, 2 fix, 2 current, 3 + 3 inertial.
  static constexpr int capacity = 20;

  Correction(Belief& belief, Tape* tape) : belief_(belief), tape_(tape) {}

  /// Against the belief and all that has been fused so far.
  Innovation weigh(const Observation& observation) const;
  Innovation fuse(const Observation& observation);
  /// Moves the belief. Nothing may be fused afterwards.
  void apply();

 private:
  Belief& belief_;
  Tape* tape_;
  State change_ = State::Zero();
  std::array<State, capacity> shrinks_;  ///< P loses the outer product of each with itself.
  int count_ = 0;
};

}  // namespace truekeel::pilot::navigation
