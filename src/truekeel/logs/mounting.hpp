#pragma once

#include <string>
#include <string_view>

#include "truekeel/core/linalg.hpp"

// R_BS turns the IMU's axes into the body's forward, left and up.
namespace truekeel::logs {

/// Where the IMU's x, y and z point, as in "forward,right,down" or "FRD"; or its roll, pitch and
/// yaw on the body in degrees, as in "180,0,0". Throws InputError for anything else.
Mat3 parse_mounting(std::string_view text);

/// What `parse_mounting` reads back.
std::string mounting_text(const Mat3& R_BS);

/// Throws InputError, with the likely cause and the --mount that would fit, if the mean specific
/// force of a log, in the sensor's axes, points over 60 degrees from the body's up.
void check_upright(const std::string& log_name, const Vec3& mean_accel, const Mat3& R_BS);

}  // namespace truekeel::logs
