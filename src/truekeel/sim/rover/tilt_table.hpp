#pragma once

#include "truekeel/sim/rover/rover.hpp"

namespace truekeel::sim::rover {

/// Tilts the braked rover slowly on a table that it cannot slide on, and gives the angle at which
/// it falls over each edge. The wheels stand at `wheel_angle`, which matters if they are rimless.
guard::EdgeAngles tilt_table(const Rover& rover, double wheel_angle = 0);

}  // namespace truekeel::sim::rover
