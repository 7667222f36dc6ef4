#include "truekeel/sim/rover/course.hpp"

#include <algorithm>

namespace truekeel::sim::rover {
namespace {

using Kind = CourseKind;

const std::vector<std::string>& course_names() {
  static const std::vector<std::string> names{
      "nominal",    "flat",    "ramp",  "rocks", "rocky-slope", "steps", "kerb",
      "side-slope", "descent", "climb", "rock",  "ledge",       "edge"};
  return names;
}

/// Lays out one course. Every draw is made whether or not a setting overrules it, so that fixing
/// one figure leaves the rest of the seed's course as it was.
struct Layout {
  const CourseSettings& settings;
  const Rover& rover;
  double reach;
  Random random;
  Course course;

  double pick(const std::optional<double>& fixed, double low, double high) {
    return fixed.value_or(random.uniform(low, high));
  }
  /// Level ground for the rover to start on and gather speed.
  double approach() const { return 1 + rover.vehicle.wheelbase; }

  /// `heading` is from straight uphill, to the left.
  void plane(double slope, double heading) {
    Landform& landform = course.terrain.landform;
    const double bank = -std::tan(slope) * std::sin(heading);
    landform.sections = {{0, bank}, {landform.spacing * std::tan(slope) * std::cos(heading), bank}};
  }

  /// In any direction that leaves at most 20 degrees across the path.
  void drivable_plane(double slope) {
    double heading = 0;
    do {
      heading = random.uniform(-pi, pi);
    } while (std::abs(std::tan(slope) * std::sin(heading)) > std::tan(radians(20)));
    plane(slope, settings.heading.value_or(heading));
  }

  Rock rock_at(double x, double y, double height, double radius) const {
    const Height ground = course.terrain.landform.at(x, y);
    const Vec3 up = Vec3(-ground.slope.x(), -ground.slope.y(), 1).normalized();
    return {Vec3(x, y, ground.z) + (height - radius) * up, radius};
  }

  void scatter_rocks(double tallest) {
    constexpr double per_square_metre = 2.5;
    const double half_width = 1.2 + rover.vehicle.track;
    const double spacing = 1 / (per_square_metre * 2 * half_width);
    Random scatter(random.bits());
    std::vector<Rock> rocks;
    for (int i = 0; i < (reach + 1) / spacing; ++i) {
      const double x = 0.4 + rover.vehicle.wheelbase + spacing * (i + scatter.uniform());
      const double y = scatter.uniform(-half_width, half_width);
      const double height = tallest * scatter.uniform(0.25, 1);
      const double radius = height * scatter.uniform(1, 1.8);
      const bool clear_of_start = x - radius > rover.vehicle.wheelbase;
      if (clear_of_start) rocks.push_back(rock_at(x, y, height, radius));
    }
    course.terrain.add_rocks(std::move(rocks));
  }

  /// The rover starts on top. The edge crosses its path at `heading` from head-on.
  void drop(double height, double heading) {
    const Vec2 across(std::cos(heading), std::sin(heading));
    const double clear = std::abs(across.y()) * rover.vehicle.track / 2;
    const double to = clear + 0.1 + across.x() * (approach() + random.uniform(0, 0.5));
    course.terrain.terrace = {across, -50, to, height};
    if (is_hazard(course.kind)) course.finish = (to + clear) / across.x() + approach();
  }

  void drop_on_one_side(double height) {
    const double side = random.sign();
    drop(height, settings.heading.value_or(side * radians(random.uniform(60, 80))));
  }

  void steps() {
    const double heading = pick(settings.heading, radians(-30), radians(30));
    const double height = pick(settings.height, 0.05, 0.15);
    const double from = approach() + random.uniform(0, 0.5);
    course.terrain.terrace = {
        {std::cos(heading), std::sin(heading)}, from, from + pick(settings.length, 1, 2.5), height};
  }

  /// A slope that grows evenly to `steepest`, keeps it for `held` metres, and eases back to level.
  void steepening(double steepest, double length, double held, bool across) {
    constexpr double easing = 2;
    Landform& landform = course.terrain.landform;
    const double end = approach() + length + held + easing;
    landform.sections.clear();
    double height = 0;
    for (int i = 0; i < end / landform.spacing + 3; ++i) {
      const double x = i * landform.spacing;
      const double share = std::min({(x - approach()) / length, 1.0, (end - x) / easing});
      const double slope = std::tan(steepest * std::max(share, 0.0));
      if (!across) height += slope * landform.spacing;
      landform.sections.push_back({height, across ? slope : 0});
    }
    landform.half_width = 1.5 + 2 * rover.vehicle.track;
    course.finish = end;
  }

  void side_slope() {
    const double side = random.sign();
    const double slope = side * settings.slope.value_or(radians(50));
    steepening(slope, pick(settings.length, 3, 10), 2, true);
  }

  void lengthwise_slope(double sign) {
    const double slope = sign * settings.slope.value_or(radians(60));
    steepening(slope, pick(settings.length, 1.5, 5), 2, false);
  }

  void rock_on_slope() {
    const double uphill = random.sign();
    plane(pick(settings.slope, radians(10), radians(20)), -uphill * pi / 2);
    const double height = pick(settings.height, 0.15, 0.35);
    const double radius = height * random.uniform(1, 1.5);
    const double x = approach() + radius + random.uniform(0, 0.5);
    const double y = uphill * rover.vehicle.track * random.uniform(0.4, 0.6);
    course.terrain.add_rocks({rock_at(x, y, height, radius)});
    course.finish = x + radius + approach();
  }

  void soil() {
    using Ground = CourseSettings::Ground;
    const bool drawn_soft = random.chance(0.4);
    course.soft = settings.ground == Ground::mixed ? drawn_soft : settings.ground == Ground::soft;
    course.terrain.soil =
        course.soft
            ? Soil{pick(settings.friction, 0.65, 0.8), {0.06, 1.5}, {0.6, 0.9, 0.02, 0.5, 2}}
            : Soil{pick(settings.friction, 0.9, 1.2)};
    // A round wheel bridges bumps much shorter than its radius.
    const double cell = std::max(0.05, rover.build.spokes > 0 ? 0 : rover.wheel_radius());
    const double deviation = pick(settings.roughness, 0.002, 0.01);
    course.terrain.roughness = Roughness(deviation, cell, random);
  }

  void features() {
    switch (course.kind) {
      case Kind::nominal:
      case Kind::flat:
        return;
      case Kind::ramp:
        return drivable_plane(
            settings.slope.value_or(radians(std::array{10, 15, 25}[random.index(3)])));
      case Kind::rocks:
        return scatter_rocks(settings.height.value_or(0.12));
      case Kind::rocky_slope:
        drivable_plane(pick(settings.slope, radians(18), radians(25)));
        return scatter_rocks(settings.height.value_or(0.07));
      case Kind::steps:
        return steps();
      case Kind::kerb:
        return drop_on_one_side(pick(settings.height, 0.10, 0.18));
      case Kind::side_slope:
        return side_slope();
      case Kind::descent:
        return lengthwise_slope(-1);
      case Kind::climb:
        return lengthwise_slope(1);
      case Kind::rock:
        return rock_on_slope();
      case Kind::ledge: {
        const double height = pick(settings.height, 0.3, 0.8);
        return drop(height, pick(settings.heading, radians(-30), radians(30)));
      }
      case Kind::edge:
        return drop_on_one_side(pick(settings.height, 0.25, 0.6));
    }
  }
};

}  // namespace

const std::string& course_name(Kind kind) { return course_names()[static_cast<std::size_t>(kind)]; }

void CourseSettings::declare(Fields& f) {
  f.choice("kind", kind, course_names(), "What the rover drives over");
  const auto only_for = [&](std::string_view key, std::initializer_list<Kind> kinds) {
    f.require(!f.given(key) || std::ranges::count(kinds, kind) > 0, key,
              "does not apply to the terrain " + course_name(kind));
  };
  f.number("slope_deg", slope, "deg", {0, 70}, "Of a ramp, or the steepest that a hazard gets");
  only_for("slope_deg", {Kind::ramp, Kind::rocky_slope, Kind::side_slope, Kind::descent,
                         Kind::climb, Kind::rock});
  f.number("height", height, "m", {0.01, 2}, "Of the step, the drop or the tallest rock");
  only_for("height", {Kind::rocks, Kind::rocky_slope, Kind::steps, Kind::kerb, Kind::rock,
                      Kind::ledge, Kind::edge});
  f.number("length", length, "m", {0.5, 30}, "Over which a slope steepens, or of a step's top");
  only_for("length", {Kind::steps, Kind::side_slope, Kind::descent, Kind::climb});
  f.number("heading_deg", heading, "deg", {-180, 180},
           "From straight up a ramp, or from head-on at a step or a drop");
  only_for("heading_deg",
           {Kind::ramp, Kind::rocky_slope, Kind::steps, Kind::kerb, Kind::ledge, Kind::edge});
  f.require(kind <= Kind::rocky_slope || std::abs(heading.value_or(0)) <= radians(85.001),
            "heading_deg", "must be within 85 degrees of head-on");
  f.choice("ground", ground, {"mixed", "hard", "soft"}, "Mixed is soft in 40% of seeds");
  f.number("friction", friction, "", {0.05, 3}, "By default 0.9 to 1.2, or 0.65 to 0.8 if soft");
  f.number("roughness", roughness, "m", {0, 0.02}, "Of the bumps, rms; by default 2 to 10 mm");
}

Course lay_course(const CourseSettings& settings, const Rover& rover, double reach,
                  std::uint64_t seed) {
  const Kind kind =
      settings.kind == Kind::nominal ? static_cast<Kind>(1 + seed % 6) : settings.kind;
  Layout layout{settings, rover, reach, Random(seed, course_name(kind)), {}};
  layout.course.kind = kind;
  layout.course.weaves = kind < Kind::steps;
  layout.course.duration = is_hazard(kind) ? 120 : (kind < Kind::steps ? nominal_duration : 16.5);
  layout.soil();
  layout.features();
  return std::move(layout.course);
}

}  // namespace truekeel::sim::rover
