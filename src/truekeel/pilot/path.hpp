#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/core/linalg.hpp"
#include "truekeel/core/units.hpp"

namespace truekeel::pilot {

/// What the reference may not exceed, on a path or under nudges.
struct MotionLimits {
  double speed = 0.25;
  double acceleration = 0.15;
  double turn_rate = radians(90);
  double smoothing = 1;

  void declare(Fields& f);
};

struct Waypoint {
  Vec3 p_W = Vec3::Zero();
  std::optional<double> heading;
  double wait = 0;

  void declare(Fields& f);
};

/// Clockwise seen from above, nose first, from the last waypoint and its heading.
struct Helix {
  double radius = 2;
  double turns = 2;
  double descent = 3;

  void declare(Fields& f);
};

struct Path {
  std::vector<Waypoint> waypoints;
  std::optional<Helix> helix;
  int laps = 1;

  void declare(Fields& f);
};

/// North, east, down and a heading that does not wrap.
using Place = Eigen::Vector4d;

struct Knot {
  double time = 0;
  Place place = Place::Zero();
};

/// The path as straight lines in time, within the limits of speed and turn rate.
std::vector<Knot> timetable(const Path& path, const MotionLimits& limits);

/// The least time in which those limits allow this change.
double travel_time(const Place& change, const MotionLimits& limits);

}  // namespace truekeel::pilot
