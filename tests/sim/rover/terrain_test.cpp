#include "support/support.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/sim/rover/scenario.hpp"

namespace truekeel::sim::rover {
namespace {

Course course_of(CourseSettings settings, std::uint64_t seed) {
  return lay_course(settings, files::load<Rover>("asguard"), 10, seed);
}

bool is_inside(const Terrain& terrain, const Vec3& point) {
  return point.z() < terrain.height(point.x(), point.y()) ||
         std::ranges::any_of(
             terrain.rocks, [&](auto& rock) { return rock.gap(point).distance < 0; });
}

TEST(Terrain, RoughnessHasItsDeviationAndItsOwnGradient) {
  Random random(1);
  const Roughness roughness(0.005, 0.05, random);
  double squares = 0;
  for (int i = 0; i < 5000; ++i) {
    const double x = random.uniform(-20, 20);
    const double y = random.uniform(-20, 20);
    const Height here = roughness.at(x, y);
    squares += square(here.z);
    ASSERT_LE(std::abs(here.z), roughness.peak());
    ASSERT_NEAR((roughness.at(x + 1e-7, y).z - here.z) / 1e-7, here.slope.x(), 1e-4);
    ASSERT_NEAR((roughness.at(x, y + 1e-7).z - here.z) / 1e-7, here.slope.y(), 1e-4);
  }
  EXPECT_NEAR(std::sqrt(squares / 5000), 0.005, 0.0003);
}

TEST(Terrain, ARampHasItsSlopeInItsDirection) {
  const Terrain terrain =
      course_of(
          {.kind = CourseKind::ramp, .slope = radians(25), .heading = radians(90), .roughness = 0},
          0)
          .terrain;
  const Gap gap = terrain.ground_gap({7, 0, 1}, 2);
  EXPECT_NEAR(gap.distance, std::cos(radians(25)), 1e-12);
  // Heading left of uphill leaves the hill on the right.
  EXPECT_NEAR(gap.normal.y(), std::sin(radians(25)), 1e-12);
}

TEST(Terrain, RangesAgreeWithSmallStepsAlongTheRay) {
  Random random(2);
  for (int kind = 1; kind <= static_cast<int>(CourseKind::edge); ++kind) {
    const Terrain terrain =
        course_of({.kind = static_cast<CourseKind>(kind), .roughness = 0}, 3).terrain;
    for (int ray = 0; ray < 12; ++ray) {
      const double x = random.uniform(0, 4);
      const Vec3 origin(x, 0, terrain.height(x, 0) + 0.7);
      const Vec3 direction = Vec3(0.6, random.uniform(-0.4, 0.4), -0.6).normalized();
      double range = 0;
      while (range < 4 && !is_inside(terrain, origin + range * direction)) range += 0.002;
      EXPECT_NEAR(std::min(terrain.range(origin, direction, 4), 4.0), range, 0.004) << kind;
    }
  }
}

TEST(Course, SlopesReachTheirSteepestAndEndLevel) {
  for (const auto& [kind, steepest] : {std::pair(CourseKind::side_slope, 50),
                                       {CourseKind::descent, 60},
                                       {CourseKind::climb, 60}}) {
    const Course course = course_of({.kind = kind}, 5);
    double most = 0;
    for (int i = 0; i < 100 * course.finish; ++i) {
      most = std::max(most, course.terrain.landform.at(i / 100.0, 0).slope.norm());
    }
    EXPECT_NEAR(degrees(std::atan(most)), steepest, 0.01);
    EXPECT_EQ(course.terrain.landform.at(course.finish + 30, 1).slope.norm(), 0);
  }
}

TEST(Scenario, RefusesWhatCannotBeBuiltOrWouldBeIgnored) {
  const auto refuses = [](const char* key, const Value& value, std::string_view words) {
    Value table = Value::table({{"rover", "asguard"}});
    table.set(key, value);
    return test::refuses([&] { files::load<Scenario>(table); }, {words});
  };
  EXPECT_TRUE(refuses("terrain.height", 0.3, "does not apply to the terrain nominal"));
  EXPECT_TRUE(refuses("rover.mass", 6.5, "a tenth for the hull"));
  EXPECT_TRUE(refuses("rover.simulation.wheel_radius", 0.4, "times the wheelbase"));
  EXPECT_TRUE(refuses("rover.simulation.spokes", 2, "at least 3"));
  EXPECT_TRUE(refuses("rover.simulation.spoke", 5, "spokes"));
  EXPECT_TRUE(refuses("driver.speed", 2, "top_speed"));
}

}  // namespace
}  // namespace truekeel::sim::rover
