#include "truekeel/pilot/path.hpp"

#include <algorithm>

namespace truekeel::pilot {
namespace {

constexpr int helix_points_per_turn = 120;
constexpr double most_legs = 1e6;

std::optional<double> course(const Vec3& from, const Vec3& to) {
  const Vec3 leg = to - from;
  if (leg.head<2>().norm() < 1e-6) return std::nullopt;
  return std::atan2(leg.y(), leg.x());
}

class Timetable {
 public:
  Timetable(const Vec3& p_W, double heading, const MotionLimits& limits)
      : knots_{{0, {p_W.x(), p_W.y(), p_W.z(), heading}}}, limits_(limits) {}

  void go(const Waypoint& to) {
    const Knot from = knots_.back();
    const double heading =
        to.heading.value_or(course(from.place.head<3>(), to.p_W).value_or(from.place.w()));
    const double turn = wrap_angle(heading - from.place.w());
    const Place end{to.p_W.x(), to.p_W.y(), to.p_W.z(), from.place.w() + turn};
    const double duration = travel_time(end - from.place, limits_);
    if (!to.heading && duration > 0) {
      // Nose first: the turn comes at the start of the leg instead of being spread over it.
      const double turning = std::abs(turn) / limits_.turn_rate;
      Place turned = from.place + turning / duration * (end - from.place);
      turned.w() = end.w();
      add(from.time + turning, turned);
    }
    add(from.time + duration, end);
    add(from.time + duration + to.wait, end);
  }

  void go(const Helix& helix) {
    const Place from = knots_.back().place;
    const auto outward = [&](double heading) {
      return Vec3(helix.radius * std::sin(heading), -helix.radius * std::cos(heading), 0);
    };
    const Vec3 centre = from.head<3>() - outward(from.w());
    const int count = static_cast<int>(std::ceil(helix.turns * helix_points_per_turn));
    for (int i = 1; i <= count; ++i) {
      const double share = static_cast<double>(i) / count;
      const double heading = from.w() + 2 * pi * helix.turns * share;
      go({centre + outward(heading) + Vec3(0, 0, helix.descent * share), heading});
    }
  }

  std::vector<Knot> take() { return std::move(knots_); }

 private:
  void add(double time, const Place& place) {
    if (time > knots_.back().time + 1e-9) knots_.push_back({time, place});
  }

  std::vector<Knot> knots_;
  MotionLimits limits_;
};

}  // namespace

void MotionLimits::declare(Fields& f) {
  f.number("speed", speed, "m/s", {0.001, 5}, "Speed along the path");
  f.number("acceleration", acceleration, "m/s^2", {0.001, 10},
           "Most acceleration; a low one rounds the corners more");
  f.number("turn_rate_deg", turn_rate, "deg/s", {0.1, 360}, "Fastest turn");
  f.number("smoothing", smoothing, "s", {0.1, 60},
           "Least time constant of the three lags that round the corners");
}

void Waypoint::declare(Fields& f) {
  f.required({"position"});
  f.numbers("position", p_W, "m", {-1e4, 1e4}, "North, east and depth");
  f.number("heading_deg", heading, "deg", {-360, 360},
           "Heading on arrival; without it the vehicle goes nose first");
  f.number("wait", wait, "s", {0, 1e5}, "Time spent there");
  f.require(p_W.z() >= 0, "position", "must be under water: depth counts downwards from 0");
}

void Helix::declare(Fields& f) {
  f.number("radius", radius, "m", {0.01, 1000}, "Radius");
  f.number("turns", turns, "", {0.01, 1000}, "Turns, clockwise seen from above");
  f.number("descent", descent, "m", {-1e4, 1e4}, "Depth gained over all the turns");
}

void Path::declare(Fields& f) {
  f.tables("waypoints", waypoints, "The reference starts on the first and stays on the last");
  f.table("helix", helix, "A helix that starts at the last waypoint, along its heading");
  f.integer("laps", laps, "", {1, 10000}, "Times round; each lap returns to the first waypoint");
  f.require(!helix || !waypoints.empty(), "helix", "needs a waypoint to start from");
  f.require(!helix || waypoints.empty() || waypoints.back().p_W.z() + helix->descent >= 0, "helix",
            "climbs out of the water");
  const double legs =
      static_cast<double>(waypoints.size()) + (helix ? helix->turns * helix_points_per_turn : 0);
  f.require(legs * laps <= most_legs, "laps", "makes a path of more than a million legs");
}

double travel_time(const Place& change, const MotionLimits& limits) {
  return std::max(change.head<3>().norm() / limits.speed, std::abs(change.w()) / limits.turn_rate);
}

std::vector<Knot> timetable(const Path& path, const MotionLimits& limits) {
  if (path.waypoints.empty()) return {};
  const Waypoint& first = path.waypoints.front();
  const Vec3& towards = path.waypoints[path.waypoints.size() > 1 ? 1 : 0].p_W;
  Timetable table(first.p_W, first.heading.value_or(course(first.p_W, towards).value_or(0)),
                  limits);
  for (int lap = 0; lap < path.laps; ++lap) {
    for (const Waypoint& waypoint : path.waypoints) table.go(waypoint);
    if (path.helix) table.go(*path.helix);
  }
  return table.take();
}

}  // namespace truekeel::pilot
