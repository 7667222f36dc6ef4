#pragma once

#include <string>

#include "truekeel/sim/rover/parts.hpp"
#include "truekeel/sim/rover/terrain.hpp"

namespace truekeel::sim::rover {

/// The rover's bodies and joints in MuJoCo's format, for a plant that finds its own contacts.
/// Part i is body i + 1 and has geom i + 1; geom 0 stands for the terrain.
std::string dynamics_mjcf(const Parts& parts, double step, double gravity);

/// The same rover with its shapes and motors, on the first `length` metres of the terrain as a
/// height field, for MuJoCo to run on its own. Tyres become cylinders.
std::string scene_mjcf(const Parts& parts, double step, double gravity, const Terrain& terrain,
                       double length);

}  // namespace truekeel::sim::rover
