#pragma once

#include "truekeel/guard/detector.hpp"

namespace truekeel::guard {

/// How far the ground falls away under a beam, in metres. Needs the vehicle's beams.
std::unique_ptr<Detector> make_look_ahead(const Model& model);
Bounds look_ahead_bounds(const Model& model);

}  // namespace truekeel::guard
