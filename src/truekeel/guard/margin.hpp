#pragma once

#include "truekeel/guard/detector.hpp"

namespace truekeel::guard {

/// How far past its nearest limit the rover will be by the time that it has stopped: an angle,
/// negative while there is room. Without limits, simply how far it will be tilted by then.
std::unique_ptr<Detector> make_margin(const Model& model);
Bounds margin_bounds(const Model& model);

/// The angle from upright, whichever the way.
std::unique_ptr<Detector> make_tilt(const Model& model);
Bounds tilt_bounds(const Model& model);

inline double tilt_of(const Vec3& up) { return std::atan2(up.head<2>().norm(), up.z()); }

}  // namespace truekeel::guard
