#pragma once

#include "truekeel/pilot/navigation/belief.hpp"

// How the filter finds its own noise levels from its surprises: innovations, in standard
// deviations. If it trusts its model too much, it is surprised the same way twice running. If it
// trusts a sensor too much, it is surprised one way and then the other.
namespace truekeel::pilot::navigation {

void learn_from_dvl(Learned& learned, const Vec3& surprise_S, const Mat3& R_BS);
void learn_from_attitude(Learned& learned, const Vec3& surprise_W, const Mat3& R_BW);
void learn_from_depth(Learned& learned, double surprise);

}  // namespace truekeel::pilot::navigation
