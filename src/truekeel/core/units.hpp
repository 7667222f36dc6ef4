#pragma once

#include <cmath>
#include <numbers>

namespace truekeel {

inline constexpr double pi = std::numbers::pi;
inline constexpr double standard_gravity = 9.80665;

constexpr double radians(double angle_deg) { return angle_deg * (pi / 180); }
constexpr double degrees(double angle) { return angle * (180 / pi); }
constexpr double square(double x) { return x * x; }

/// The same angle in [-pi, pi].
inline double wrap_angle(double angle) { return std::remainder(angle, 2 * pi); }

}  // namespace truekeel
