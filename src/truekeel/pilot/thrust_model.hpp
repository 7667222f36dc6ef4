#pragma once

#include <vector>

#include "truekeel/marine/thruster.hpp"

namespace truekeel::pilot {

/// What the thrusters give, worked out from what they were asked: delay, dead band, limits and lag.
/// Only construction allocates.
class ThrustModel {
 public:
  /// `period` is the usual time between demands.
  ThrustModel(const marine::Propulsion& propulsion, double period);

  /// Holds from now on, in place of any other demand made at this time.
  void demand(const marine::Thrusts& thrusts);
  /// Returns the mean wrench over `dt`.
  Vec6 advance(double dt);
  void reset();

  Vec6 wrench() const { return wrench_; }
  /// The mean wrench that the demands within the delay will lead to.
  Vec6 pending() const;

 private:
  struct Demand {
    double wait;  ///< Until it reaches the thrusters.
    Vec6 wrench;
  };

  marine::Propulsion propulsion_;
  std::vector<Demand> queue_;  ///< Oldest first; the first is the one acting.
  Vec6 wrench_;
};

}  // namespace truekeel::pilot
