#include "truekeel/marine/cable.hpp"

#include <fstream>
#include <numeric>

#include "support/support.hpp"
#include "truekeel/core/random.hpp"

namespace truekeel::marine {
namespace {

const Water still({}, 0);

Water flowing(double speed, double heading = 0) {
  return {{.current = speed, .current_heading = heading}, 0};
}

TEST(Cable, HangsInTheElasticCatenary) {
  const double weight = 0.5, horizontal = 20, vertical = 35, stiffness = 157080;
  const auto exact = [&](double s) {
    const double here = (vertical - weight * s) / horizontal, top = vertical / horizontal;
    return Vec3(
        horizontal * s / stiffness + horizontal / weight * (std::asinh(top) - std::asinh(here)), 0,
        5 + (vertical - weight * s / 2) * s / stiffness +
            horizontal / weight * (std::hypot(1, top) - std::hypot(1, here)));
  };
  Cable cable({.length = 100, .wet_weight = weight, .top_W = exact(0)}, still, exact(100));
  for (int i = 0; i < 20; ++i) cable.advance(still, {exact(100)}, 0.1);
  double worst = 0, along = 0;
  const std::vector<double> lengths = cable.rest_lengths();
  const std::vector<Vec3> nodes = cable.nodes();
  for (std::size_t i = 0; i < lengths.size(); along += lengths[i++])
    worst = std::max(worst, (nodes[i] - exact(along)).norm());
  RecordProperty("error_mm", std::to_string(1000 * worst));
  EXPECT_LT(worst, 0.01);
  EXPECT_LT((cable.top_force() - Vec3(horizontal, 0, vertical)).norm(), 0.02);
  EXPECT_LT((cable.end_force() - Vec3(-horizontal, 0, 100 * weight - vertical)).norm(), 0.02);
}

TEST(Cable, StartsInEquilibriumWithTheCurrent) {
  const Water water = flowing(0.4);
  const Vec3 end(10, -5, 39);
  Cable cable({.top_W = {0, 0, 1}}, water, end);
  const Vec3 first = cable.end_force();
  for (int i = 0; i < 100; ++i) cable.advance(water, {end}, 0.1);
  EXPECT_LT((cable.end_force() - first).norm(), 1e-3 * first.norm());
}

TEST(Cable, ThePartInAirHasItsDryWeight) {
  const Tether tether{.length = 29.99, .wet_weight = 0.1, .top_W = {0, 0, -10.7}};
  const Cable cable(tether, still, {0, 0, 19.3});
  const double carried = cable.top_force().z() + cable.end_force().z();
  EXPECT_NEAR(carried, 10.7 * tether.mass_per_length * standard_gravity + 19.3 * 0.1, 0.01);
}

TEST(Cable, LiesOnTheSeabed) {
  // With 30 m of depth and a horizontal tension of 10 N, the hanging part is a known catenary.
  const double weight = 0.5, a = 10 / weight, hanging = std::sqrt(30 * (30 + 2 * a));
  const Vec3 end(a * std::asinh(hanging / a) + 100 - hanging, 0, 35);
  const Water shallow({.depth = 35}, 0);
  Cable cable({.length = 100, .wet_weight = weight, .segment_length = 1, .top_W = {0, 0, 5}},
              shallow, end);
  for (int i = 0; i < 20; ++i) cable.advance(shallow, {end}, 0.1);
  EXPECT_NEAR(cable.top_force().x(), 10, 0.1);
  EXPECT_NEAR(cable.top_force().z(), weight * hanging, 0.1);
  for (const Vec3& point : cable.points(101)) EXPECT_LT(point.z(), 35.001);
}

TEST(Cable, AHeavingShipStretchesATautTether) {
  const Tether tether{.length = 20,
                      .wet_weight = 0,
                      .stiffness = 2000,
                      .top_W = {0, 0, 5},
                      .heave = 0.2,
                      .heave_period = 8};
  Cable cable(tether, still, {0, 0, 25.5});
  for (int i = 0; i < 100; ++i) cable.advance(still, {{0, 0, 25.5}}, 0.1);
  EXPECT_NEAR(-cable.end_force().z(), 2000 * 0.7 / 20, 0.2);
}

TEST(Cable, RefusesToStartOutOfReach) {
  EXPECT_TRUE(
      test::refuses([] { Cable({.length = 10}, still, {10, 0, 0}); }, {"tether.length", "20 m"}));
}

TEST(SteadyForce, AgreesWithTheLumpedCableUnderDragOrWeight) {
  Random random(1);
  double squared_error = 0, squared_force = 0;
  for (int i = 0; i < 24; ++i) {
    const Vec3 end(random.uniform(-30, 30), random.uniform(-30, 30), random.uniform(20, 40));
    const Tether tether{.length = 1.2 * (end - Vec3(0, 0, 10)).norm(),
                        .wet_weight = i % 4 == 0 ? 0.3 : 0,
                        .top_W = {0, 0, 10}};
    const Water water = flowing(i % 4 * 0.2, random.uniform(-pi, pi));
    const Vec3 lumped = Cable(tether, water, end).end_force();
    const Vec3 steady =
        steady_tether_force(tether, 1025, tether.length, end, Vec3::Zero(), water.current(0));
    squared_error += (steady - lumped).squaredNorm();
    squared_force += lumped.squaredNorm();
  }
  RecordProperty("error_share", std::to_string(std::sqrt(squared_error / squared_force)));
  EXPECT_LT(std::sqrt(squared_error / squared_force), 0.05);
}

/// A 160 kg mass on the cable's end, pulled by a steady force.
struct Snap {
  Tether tether;
  Vec3 end;
  Vec3 pull;
  double duration;
  static constexpr double mass = 160;
};

double adaptive_peak(const Snap& snap) {
  Cable cable(snap.tether, still, snap.end);
  Vec3 position = snap.end, velocity = Vec3::Zero();
  constexpr double dt = 0.05;
  for (int i = 0; i * dt < snap.duration; ++i) {
    const Vec3 gain = dt * snap.pull / Snap::mass;
    const EndMove move{position + dt * (velocity + gain / 2), velocity + gain,
                       Mat3::Identity() / Snap::mass};
    const EndShift shift = cable.advance(still, move, dt);
    position = move.position + shift.position;
    velocity = move.velocity + shift.velocity;
  }
  return cable.peak_tension();
}

/// The same lumped masses by symplectic Euler at 0.05 ms per metre of segment, sharing only the
/// starting shape.
[[gnu::optimize("O2"), gnu::flatten]] double explicit_peak(const Snap& snap) {
  const Tether& t = snap.tether;
  const Cable start(t, still, snap.end);
  const std::vector<double> rests = start.rest_lengths();
  const int n = static_cast<int>(rests.size());
  const double h = 5e-5 * rests.back(), pressure = 0.5 * 1025 * t.diameter;
  std::vector<Vec3> x = start.nodes(), v(n + 1, Vec3::Zero()), pulls(n + 1, Vec3::Zero());
  double peak = 0;
  for (int step = 0; step * h < snap.duration; ++step) {
    for (int i = 0; i < n; ++i) {
      const Vec3 chord = x[i + 1] - x[i];
      const double length = chord.norm();
      const double stretch = length - rests[i] + t.damping * (v[i + 1] - v[i]).dot(chord) / length;
      const double tension = std::max(0.0, t.stiffness * stretch / rests[i]);
      peak = std::max(peak, tension);
      pulls[i] = tension / length * chord;
    }
    for (int i = 1; i <= n; ++i) {
      const double length = (rests[i - 1] + (i < n ? rests[i] : 0)) / 2;
      const Vec3 tangent = (x[std::min(i + 1, n)] - x[i - 1]).normalized();
      const Vec3 sliding = v[i].dot(tangent) * tangent, crossing = v[i] - sliding;
      const Vec3 force = pulls[i] - pulls[i - 1] + length * t.weight_in(1025) * Vec3::UnitZ() +
                         (i == n ? snap.pull : Vec3::Zero()) -
                         pressure * length *
                             (t.normal_drag * crossing.norm() * crossing +
                              pi * t.tangential_drag * sliding.norm() * sliding);
      const double mass = t.mass_per_length * length + (i == n ? Snap::mass : 0);
      const Vec3 along = force.dot(tangent) * tangent;
      v[i] += h * (along / mass + (force - along) / (mass + 1025 * t.area() * length));
    }
    for (int i = 1; i <= n; ++i) x[i] += h * v[i];
  }
  return peak;
}

void expect_same_peak(const Snap& snap) {
  const double adaptive = adaptive_peak(snap), fine = explicit_peak(snap);
  testing::Test::RecordProperty("adaptive_n", std::to_string(adaptive));
  testing::Test::RecordProperty("explicit_n", std::to_string(fine));
  EXPECT_GT(fine, 1.5 * snap.pull.norm());
  EXPECT_NEAR(adaptive, fine, 0.02 * fine);
}

TEST(Snap, TenMetresFromABight) {
  SKIP_WHEN_SANITIZED();
  expect_same_peak({{.length = 10, .top_W = {0, 0, 20}}, {9, 0, 20}, {400, 0, 0}, 2});
}

TEST(Snap, TenMetresNearlyStraight) {
  SKIP_WHEN_SANITIZED();
  expect_same_peak({{.length = 10, .top_W = {0, 0, 20}}, {6, 0, 27.8}, {330, 0, 440}, 2});
}

TEST(Snap, ThreeHundredMetres) {
  SKIP_WHEN_SANITIZED();
  expect_same_peak({{.length = 300, .top_W = {0, 0, 50}}, {298, 0, 50}, {250, 0, 0}, 6});
}

TEST(Cable, AnyStiffnessLengthAndMeshGoesFromSlackToTaut) {
  SKIP_WHEN_SANITIZED();
  for (const double stiffness : {1e3, 1e5, 3e7}) {
    for (const double length : {1.0, 10.0, 100.0}) {
      for (const double segments : {10, 50}) {
        const Tether tether{.length = length,
                            .stiffness = stiffness,
                            .segment_length = length / segments,
                            .top_W = {0, 0, 50}};
        const double peak = adaptive_peak({tether, {length - 0.3, 0, 50}, {100, 0, 0}, 6});
        // All of the pull's work, stored in the cable as a spring.
        const double bound = 100 + std::sqrt(1e4 + 2 * 100 * 0.3 * stiffness / length);
        EXPECT_GT(peak, 50) << stiffness << " N, " << length << " m";
        EXPECT_LT(peak, 1.05 * bound) << stiffness << " N, " << length << " m";
      }
    }
  }
}

/// Low and Langley's riser, whose top is our driven end. Returns the RMS error of its tension, in
/// kN.
double low_langley_error(int number, const Sea& sea, const Vec3& swing, double lead_in) {
  const Tether riser{.length = 170,
                     .diameter = 0.396,
                     .mass_per_length = 165,
                     .stiffness = 5e8,
                     .normal_drag = 1,
                     .tangential_drag = 0,
                     .top_W = {-100, 0, 55}};
  const Water water(sea, 0);
  const auto top = [&](double time) -> Vec3 {
    const double s = std::min(time / 27, 1.0);
    return Vec3(0, 0, 5) + s * s * (3 - 2 * s) * std::sin(2 * pi * time / 27) * swing;
  };
  Cable cable(riser, water, top(0));
  EXPECT_NEAR(cable.end_force().x(), -11400, 100);
  EXPECT_NEAR(cable.end_force().z(), 45710, 100);

  std::ifstream file(test::data_path("cable_low_langley/case" + std::to_string(number) + ".csv"));
  double now = 0, squares = 0, worst = 0, rows = 0, time = 0, tension = 0;
  for (char comma = 0; file >> time >> comma >> tension; ++rows) {
    while (now < lead_in + time - 1e-9) {
      const double dt = std::min(0.1, lead_in + time - now);
      now += dt;
      cable.advance(water, {top(now), (top(now + 1e-4) - top(now - 1e-4)) / 2e-4}, dt);
    }
    const double error = cable.end_force().norm() / 1000 - tension;
    squares += square(error);
    worst = std::max(worst, std::abs(error));
  }
  std::printf("case %d: %.2f kN RMS, %.2f kN at worst\n", number, std::sqrt(squares / rows), worst);
  return std::sqrt(squares / rows);
}

TEST(Cable, FollowsLowAndLangley) {
  SKIP_WITHOUT_DATA();
  SKIP_WHEN_SANITIZED();
  Sea sea{.density = 1000, .depth = 100, .spectrum = Sea::Spectrum::regular, .wave_period = 10};
  EXPECT_LT(low_langley_error(1, sea, {10, 0, 0}, 27), 0.5);
  EXPECT_LT(low_langley_error(2, sea, {0, 10, 0}, 27), 0.5);
  sea.wave_height = 10;
  sea.wave_heading = 0;
  // A phase lead of 230 degrees is a start that much of a period earlier.
  EXPECT_LT(low_langley_error(4, sea, Vec3::Zero(), 30 - 10 * 230.0 / 360), 0.5);
  sea.wave_heading = pi / 2;
  EXPECT_LT(low_langley_error(6, sea, Vec3::Zero(), 20), 0.5);
}

TEST(Winch, HaulsFrom300MetresTo1AndBack) {
  SKIP_WHEN_SANITIZED();
  const Water water = flowing(0.2);
  const Tether tether{.length = 300,
                      .wet_weight = 0.3,
                      .top_W = {0, 0, 5},
                      .winch = {.mode = Winch::Mode::scheduled,
                                .times = {0, 299, 310, 609},
                                .lengths = {300, 1, 1, 300}}};
  // A 20 kg clump weight of 100 N, with linear drag, rides on the end.
  Vec3 position(0, 0, 305), velocity = Vec3::Zero();
  Cable cable(tether, water, position);
  double shortest = 300, highest = 0, largest_jump = 0, last = 0;
  for (int i = 0; i < 6200; ++i) {
    const Vec3 force = cable.end_force();
    const Vec3 gain = 0.1 * (Vec3(0, 0, 100) + force - 20 * velocity) / 20;
    const EndMove move{position + 0.1 * (velocity + gain / 2), velocity + gain,
                       Mat3::Identity() / 20, force};
    const EndShift shift = cable.advance(water, move, 0.1);
    position = move.position + shift.position;
    velocity = move.velocity + shift.velocity;
    shortest = std::min(shortest, cable.length());
    const double pull = cable.end_force().norm();
    if (i > 300) highest = std::max(highest, cable.top_force().norm());
    if ((i > 300 && i < 2900) || (i > 3300 && i < 6000))
      largest_jump = std::max(largest_jump, std::abs(pull - last));
    last = pull;
    // The nodes still add up to the length paid out, less stretch and sag.
    if (i % 500 == 499) {
      EXPECT_NEAR((position - tether.top_W).norm(), cable.length(), 0.05 * cable.length()) << i;
    }
  }
  RecordProperty("highest_n", std::to_string(highest));
  RecordProperty("jump_n", std::to_string(largest_jump));
  EXPECT_NEAR(shortest, 1, 0.5);
  EXPECT_NEAR(cable.length(), 300, 1e-3);
  const std::vector<double> lengths = cable.rest_lengths();
  EXPECT_NEAR(std::accumulate(lengths.begin(), lengths.end(), 0.0), cable.length(), 1e-9);
  EXPECT_LT(highest, 350);
  EXPECT_LT(largest_jump, 5);
}

TEST(Winch, AStepInTheScheduleIsRateLimited) {
  const Water water = flowing(0.4);
  const Tether tether{.length = 30,
                      .top_W = {0, 0, 5},
                      .winch = {.mode = Winch::Mode::scheduled,
                                .times = {0, 0.01, 8, 8.01},
                                .lengths = {14, 20, 20, 14}}};
  Cable cable(tether, water, {0, 0, 15});
  const double at_rest = cable.peak_tension();
  double longest = 0;
  for (int i = 0; i < 160; ++i) {
    const double before = cable.length();
    cable.advance(water, {{0, 0, 15}}, 0.1);
    // Merging two segments may also count a few millimetres as hauled in.
    ASSERT_LT(std::abs(cable.length() - before), 0.15 + 0.03);
    longest = std::max(longest, cable.length());
    if (i < 80) {
      ASSERT_LT(cable.peak_tension(), 1.5 * at_rest) << "paying out gave a jerk";
    }
  }
  EXPECT_NEAR(longest, 20, 0.01);
  EXPECT_NEAR(cable.length(), 14, 0.01);
}

}  // namespace
}  // namespace truekeel::marine
