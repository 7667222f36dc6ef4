#pragma once

#include "truekeel/core/trace.hpp"
#include "truekeel/report/page.hpp"
#include "truekeel/sim/rover/rover.hpp"
#include "truekeel/sim/rover/terrain.hpp"

namespace truekeel::commands {

/// The rover moving through `poses`, a run's "replay" stream, on the terrain around its path.
report::Replay rover_scene(const sim::rover::Rover& rover, const sim::rover::Terrain& terrain,
                           const Stream& poses);

}  // namespace truekeel::commands
