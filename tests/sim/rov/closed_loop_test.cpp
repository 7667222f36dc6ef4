#include "truekeel/sim/rov/closed_loop.hpp"

#include "support/support.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::sim::rov {
namespace {

Scenario scenario(const char* name, const char* changes = "") {
  return files::load<Scenario>(name, files::parse_toml(changes, {"changes"}));
}

struct Spring final : pilot::Controller {
  explicit Spring(const pilot::Craft& craft, double gain) : scales(craft.scales), stiffness(gain) {}
  Vec6 wrench(const pilot::Situation& situation) override {
    return stiffness * scales.stiffness.cwiseProduct(situation.error) +
           scales.damping.cwiseProduct(situation.error_rate);
  }
  void reset() override {}
  pilot::AxisScales scales;
  double stiffness;
};

TEST(ClosedLoop, TheSeedAloneDecidesARun) {
  const Scenario brief = scenario("arm-hold", "duration = 4\nscored_from = 1");
  const Value metrics = metric_values(run(brief, 1).metrics);
  EXPECT_EQ(metric_values(run(brief, 1, true).metrics), metrics);
  EXPECT_NE(metric_values(run(brief, 2).metrics), metrics);
}

TEST(ClosedLoop, TheMetricsAreThoseOfTheTrace) {
  const Scenario brief = scenario("helix", "duration = 6\nscored_from = 2");
  const truekeel::Run flown = run(brief, 3, true);
  const Stream& flight = flown.trace.at("flight");
  const auto at = [&](std::size_t row, const std::string& name) {
    return flight.at(row, flight.index(name));
  };
  double tracking = 0, truth = 0, pitch = 0, variation = 0;
  ASSERT_EQ(flight.size(), 121);
  for (std::size_t i = 40; i <= 120; ++i) {
    for (const std::string axis : {"x", "y", "z"}) {
      tracking += square(at(i, "reference_" + axis) - at(i, "estimated_" + axis)) / 81;
      truth += square(at(i, "reference_" + axis) - at(i, axis)) / 81;
    }
    pitch += square(at(i, "pitch")) / 81;
    for (int j = 1; j <= 6; ++j) {
      const std::string demand = "demand_" + std::to_string(j);
      variation += std::abs(at(i, demand) - at(i - 1, demand)) / (81 * 0.05);
    }
  }
  EXPECT_NEAR(metric(flown.metrics, "tracking_rms_m"), std::sqrt(tracking), 1e-12);
  EXPECT_NEAR(metric(flown.metrics, "true_rms_m"), std::sqrt(truth), 1e-12);
  EXPECT_NEAR(metric(flown.metrics, "pitch_rms_rad"), std::sqrt(pitch), 1e-12);
  EXPECT_NEAR(metric(flown.metrics, "command_variation_n_per_s"), variation, 1e-9);
  EXPECT_NEAR(std::hypot(at(99, "camera_x") - at(99, "x"), at(99, "camera_y") - at(99, "y"),
                         at(99, "camera_z") - at(99, "z")),
              std::hypot(0.45, 0.1), 1e-9);
}

TEST(ClosedLoop, FliesTheCallersController) {
  const Scenario step = scenario("depth-heading", "duration = 16");
  const auto spring = [](double gain) {
    return [gain](const pilot::Craft& craft) { return std::make_unique<Spring>(craft, gain); };
  };
  EXPECT_LT(metric(run(step, 0, false, spring(0.3)).metrics, "depth_peak_m"), 0.1);
  EXPECT_THROW(run(step, 0, false, spring(NAN)), Diverged);
}

TEST(ClosedLoop, AHalfTurnIsTheSameFromEveryHeading) {
  SKIP_WHEN_SANITIZED();
  Scenario turn = scenario("depth-heading", R"(
    sea = "still"
    duration = 16
    vehicle = { tether = "none", sensors.compass.deviation_deg = 0 })");
  for (const pilot::ControllerKind& kind : pilot::all_controllers()) {
    turn.pilot.controller = {std::string(kind.name)};
    for (const double step : {179.0, 180.0}) {
      std::optional<double> first;
      for (const double from : {0.0, 100.0, 180.0, -135.0}) {
        turn.start->heading = radians(from);
        turn.pilot.path.waypoints[0].heading = wrap_angle(radians(from + step));
        const truekeel::Run flown = run(turn, 0, true);
        double turned = 0;
        for (const double rate : flown.trace.at("flight").column("r")) turned += rate * 0.05;
        EXPECT_NEAR(std::abs(degrees(turned)), step, 5) << kind.name;
        EXPECT_LT(metric(flown.metrics, "yaw_peak_rad"), radians(3)) << kind.name;
        const double midway = flown.trace.at("flight").column("r")[40];
        if (step < 180) {
          EXPECT_NEAR(midway, first.value_or(midway), 0.02) << kind.name << " from " << from;
        }
        first = first.value_or(midway);
      }
    }
  }
}

TEST(ClosedLoop, TheHeavyFinishesTheHelixWithoutAnyOneThruster) {
  SKIP_WHEN_SANITIZED();
  Scenario helix = scenario("helix", "vehicle = 'bluerov2-heavy'");
  for (int thruster = 1; thruster <= 8; ++thruster) {
    for (const bool reported : {true, false}) {
      helix.failure = {thruster, 20, reported};
      const Metrics metrics = run(helix, thruster).metrics;
      EXPECT_LT(metric(metrics, "tracking_peak_m"), 0.15) << thruster << " " << reported;
      EXPECT_LT(metric(metrics, "final_true_error_m"), 0.5) << thruster << " " << reported;
    }
  }
}

// Five times lighter and ten times heavier than any preset, with other thrusters to match.
TEST(ClosedLoop, GainsFromTheModelFlyVehiclesOfOtherSizes) {
  SKIP_WHEN_SANITIZED();
  for (const auto& [preset, size] :
       {std::pair{"bluerov2", 0.6}, {"bluerov2", 1.0}, {"sy-ii", 2.2}}) {
    Scenario helix = scenario("helix", "duration = 40");
    marine::Vehicle& vehicle = helix.vehicle = files::load<marine::Vehicle>(preset);
    const double area = square(size);
    const auto scaled = [](Vec6& values, double linear, double angular) {
      values =
          values.cwiseProduct(marine::stacked(Vec3::Constant(linear), Vec3::Constant(angular)));
    };
    vehicle.hull.mass *= area * size;
    vehicle.hull.inertia *= area * area * size;
    scaled(vehicle.hull.added_mass, area * size, area * area * size);
    scaled(vehicle.hull.linear_damping, area, area * area);
    scaled(vehicle.hull.quadratic_damping, area, area * area * size);
    for (marine::Thruster& thruster : vehicle.thrusters) {
      thruster.position *= size;
      thruster.scale = area;
    }
    vehicle.thruster.lag *= size;
    for (const pilot::ControllerKind& kind : pilot::all_controllers()) {
      helix.pilot.controller = {std::string(kind.name)};
      const Metrics metrics = run(helix, 5).metrics;
      EXPECT_LT(metric(metrics, "tracking_rms_m"), 0.15) << kind.name << " at " << size;
      EXPECT_LT(metric(metrics, "yaw_rms_rad"), radians(5)) << kind.name << " at " << size;
      EXPECT_EQ(metric(metrics, "saturated_s"), 0) << kind.name << " at " << size;
    }
  }
}

TEST(Scenario, RefusesWhatCannotBeFlown) {
  const auto refused = [](const char* changes, std::initializer_list<std::string_view> words) {
    return test::refuses([&] { scenario("helix", changes); }, words);
  };
  EXPECT_TRUE(refused("duration = 5", {"scored_from", "5 s"}));
  EXPECT_TRUE(refused("failure.thruster = 7", {"failure", "lacks"}));
  EXPECT_TRUE(refused("failure.time = 500", {"failure", "end"}));
  EXPECT_TRUE(refused("path.helix.descent = 30", {"path", "seabed"}));
  EXPECT_TRUE(refused("path.helix.descent = -3", {"helix", "out of the water"}));
  EXPECT_TRUE(refused("path.laps = 10000", {"laps", "million"}));
  EXPECT_TRUE(refused("path.laps = 1000", {"path", "day"}));
  EXPECT_TRUE(refused("model = 'bluerov2-heavy'", {"model", "thrusters"}));
  EXPECT_TRUE(refused("path.waypoints = [{ position = [0, 0, -2] }]", {"changes:1", "depth"}));
}

}  // namespace
}  // namespace truekeel::sim::rov
