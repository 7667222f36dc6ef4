#include "support/support.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/sim/rover/drive.hpp"
#include "truekeel/sim/rover/mujoco.hpp"
#include "truekeel/sim/rover/reference_plant.hpp"
#include "truekeel/sim/rover/tilt_table.hpp"

namespace truekeel::sim::rover {
namespace {

Scenario smooth(const char* rover, CourseSettings terrain = {.kind = CourseKind::flat}) {
  terrain.ground = CourseSettings::Ground::hard;
  terrain.roughness = 0;
  return {files::load<Rover>(rover), terrain};
}

void hold(Drive& drive, const guard::Velocity& command, double seconds) {
  for (int i = 0; i < std::lround(seconds / sample_period); ++i) drive.step(command, true);
}

TEST(Plant, HasTheMassAndCentreOfMassOfItsFile) {
  for (const char* name : {"asguard", "coyote", "husky"}) {
    const auto rover = files::load<Rover>(name);
    Plant plant(rover, {});
    plant.reset();
    const Pose pose = plant.pose();
    const Vec3 centre_W(plant.engine().data->subtree_com + 3);
    const Vec3 centre_B = pose.rotation.conjugate() * (centre_W - pose.position);
    const Vec3 hub = rover.rolling_radius() * Vec3::UnitZ();
    EXPECT_NEAR(plant.engine().model->body_subtreemass[1], rover.vehicle.mass, 1e-9);
    EXPECT_LT((centre_B + hub - rover.vehicle.centre_of_mass).norm(), 0.001) << name;
  }
}

TEST(Plant, ARigidRoverLeavesTheTiltTableWhereGeometrySays) {
  const auto husky = files::load<Rover>("husky");
  const guard::EdgeAngles measured = tilt_table(husky);
  EXPECT_NEAR(degrees(measured.left), degrees(std::atan(0.2854 / 0.189)), 1);
  EXPECT_NEAR(degrees(measured.front), degrees(std::atan(0.256 / 0.189)), 1);
}

TEST(Plant, ThePresetsTipAnglesLieWithinTheTiltTablesRange) {
  SKIP_WHEN_SANITIZED();
  for (const char* name : {"asguard", "coyote"}) {
    const auto rover = files::load<Rover>(name);
    const guard::EdgeAngles on_a_foot = tilt_table(rover, 0);
    const guard::EdgeAngles astride = tilt_table(rover, pi / 5);
    using Edges = guard::EdgeAngles;
    for (const auto edge : {&Edges::left, &Edges::right, &Edges::front, &Edges::rear}) {
      EXPECT_GT(*rover.vehicle.tip_angles.*edge, on_a_foot.*edge) << name;
      EXPECT_LT(*rover.vehicle.tip_angles.*edge, astride.*edge) << name;
    }
  }
}

// On a terrace and a rock MuJoCo's own collisions are exact too, so the two must stay together.
TEST(Plant, FollowsMuJoCoOnItsOwnOverARock) {
  const auto rover = files::load<Rover>("asguard");
  Terrain terrain;
  terrain.terrace = {Vec2::UnitX(), -5, 5, 0.3};
  terrain.add_rocks({{{0.75, 0.25, 0.25}, 0.15}});
  Plant plant(rover, terrain);
  plant.reset({0.1, 0.5, 0.9, 0.3});
  ReferencePlant reference(plant, 1);
  const double rate = 0.4 / rover.rolling_radius();
  double most_tilt = 0;
  for (int i = 0; i < 200; ++i) {
    plant.step({{0.4, 0.4}});
    reference.step({rate, rate});
    most_tilt = std::max(most_tilt, plant.pose().tilt());
    ASSERT_LT((plant.pose().position - reference.pose().position).norm(), 1e-4) << i;
    ASSERT_LT(plant.pose().rotation.angularDistance(reference.pose().rotation), 1e-3) << i;
  }
  EXPECT_GT(degrees(most_tilt), 8);
}

TEST(Plant, FallsFromALedgeAsMuJoCoOnItsOwnDoes) {
  const auto rover = files::load<Rover>("asguard");
  Terrain terrain;
  terrain.terrace = {Vec2(0.8, 0.6), -5, 0.7, 1.5};
  Plant plant(rover, terrain);
  plant.reset({0.1, 0.5, 0.9, 0.3});
  ReferencePlant reference(plant, 1);
  const double rate = 0.4 / rover.rolling_radius();
  for (int i = 0; i < 600 && plant.pose().tilt() < radians(60); ++i) {
    plant.step({{0.4, 0.4}});
    reference.step({rate, rate});
  }
  EXPECT_NEAR(degrees(reference.pose().tilt()), 60, 5);
}

TEST(Plant, ADivergedStateIsAnError) {
  Plant plant(files::load<Rover>("husky"), {});
  plant.reset();
  plant.set_gravity({0, 0, NAN});
  EXPECT_THROW(plant.step({}), Diverged);
}

TEST(Drive, ParkedOnASlopeItStaysAndReadsGravityInTheSensorsFrame) {
  Scenario scenario =
      smooth("husky", {.kind = CourseKind::ramp, .slope = radians(25), .heading = 0});
  scenario.gravity = Scenario::Gravity::mars;
  scenario.rover.vehicle.mount = {0, 0, pi / 2};
  scenario.sensors = {.accel_noise = 1e-4, .accel_bias = 0};
  Drive drive(scenario, 0);
  hold(drive, {}, 1);
  const Vec3 parked = drive.sample().pose.position;
  hold(drive, {}, 2);
  EXPECT_LT((drive.sample().pose.position - parked).norm(), 0.002);
  const Vec3 expected = 3.72 * Vec3(0, -std::sin(radians(25)), std::cos(radians(25)));
  EXPECT_LT((drive.sample().imu.accel - expected).norm(), 0.02);
}

TEST(Drive, StopsInTheDistanceThatItsLatencyAndRampGive) {
  Scenario scenario = smooth("husky");
  scenario.rover.vehicle.stop_latency = 0.2;
  scenario.rover.vehicle.deceleration = 1;
  Drive drive(scenario, 0);
  hold(drive, {0.8}, 2);
  EXPECT_NEAR(drive.sample().speed, 0.8, 0.01);
  const double told = drive.sample().pose.position.x();
  hold(drive, {}, 2);
  EXPECT_NEAR(drive.sample().pose.position.x() - told, 0.8 * 0.2 + square(0.8) / 2, 0.01);
}

TEST(Drive, BeamsReadTheirLevelRangeWithTheirNoise) {
  Scenario scenario = smooth("husky");
  scenario.rover.vehicle.beams = {{{0.1, 0, 0.6}, {0.9, 0}}};
  Drive drive(scenario, 0);
  double squares = 0;
  for (int i = 0; i < 400; ++i) {
    drive.step({});
    squares += square(drive.sample().ranges[0] - 1);
  }
  EXPECT_NEAR(std::sqrt(squares / 400), 0.01, 0.0015);
}

TEST(Drive, ReplaysBitForBitFromASnapshotInAnotherSimulator) {
  const Scenario scenario{files::load<Rover>("coyote"), {.kind = CourseKind::rocky_slope}};
  Drive first(scenario, 4);
  for (int i = 0; i < 400; ++i) first.step(first.sample().wanted);
  Drive second(scenario, 4);
  second.restore(first.snapshot());
  const double shoulder = first.sample().joints[1];
  for (int i = 0; i < 800; ++i) {
    first.step(first.sample().wanted);
    second.step(second.sample().wanted);
    ASSERT_EQ(first.sample().imu.row(), second.sample().imu.row());
  }
  EXPECT_EQ(first.snapshot().plant, second.snapshot().plant);
  EXPECT_GT(std::abs(first.sample().joints[1] - shoulder), 0.01);
}

TEST(Drive, RoversOfAnySizeDriveAtTheirCommand) {
  for (const auto& [size, mass] : {std::pair(0.15, 0.8), {2.5, 900.0}}) {
    for (const int substeps : {2, 8}) {
      Scenario scenario = smooth("husky");
      scenario.substeps = substeps;
      scenario.rover = files::load<Rover>(
          Value::table({{"wheelbase", size},
                        {"track", size},
                        {"mass", mass},
                        {"centre_of_mass", Value::list(std::array{0.0, 0.0, size / 2})}}));
      Drive drive(scenario, 0);
      hold(drive, {0.3}, 2);
      EXPECT_NEAR(drive.sample().speed, 0.3, 0.01) << size;
      EXPECT_LT(drive.sample().pose.tilt(), 0.01) << size;
    }
  }
}

}  // namespace
}  // namespace truekeel::sim::rover
