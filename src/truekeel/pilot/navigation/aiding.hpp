#pragma once

#include "truekeel/marine/sensors.hpp"
#include "truekeel/pilot/navigation/belief.hpp"

namespace truekeel::pilot::navigation {

/// How each sensor sees the state, and which of its samples to believe.
struct Aiding {
  Aiding(const marine::Sensors& fitted, bool hull_is_modelled, bool trust_zeros);

  /// Corrects a belief that `transition` has just brought over `dt` to the step's time.
  void correct(Belief& belief, const Step& step, const Transition& transition, double dt,
               Tape* tape) const;

  marine::Dvl dvl;
  marine::Compass compass;
  marine::DepthGauge depth;
  marine::Gyro gyro;
  marine::Accelerometer accelerometer;
  marine::Positioning fixes;
  marine::Adcp adcp;
  Mat3 R_SB;  ///< S is the DVL.
  bool has_hull, trusts_zeros;
};

}  // namespace truekeel::pilot::navigation
