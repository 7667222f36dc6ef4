#pragma once

#include "truekeel/pilot/pilot.hpp"
#include "truekeel/sim/rov/plant.hpp"

namespace truekeel::sim::rov {

/// The closed loop just after one control step.
struct Moment {
  Nanos time;
  const Plant& plant;
  const pilot::Pilot& pilot;
  const marine::Thrusts& demand;               ///< As it reaches the thrusters.
  std::span<const pilot::Measurement> sensed;  ///< What has arrived since the step before.
};

}  // namespace truekeel::sim::rov
