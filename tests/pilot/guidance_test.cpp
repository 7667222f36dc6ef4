#include "truekeel/pilot/guidance.hpp"

#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/marine/vehicle.hpp"
#include "truekeel/pilot/arm_plan.hpp"
#include "truekeel/pilot/thrust_model.hpp"

namespace truekeel::pilot {
namespace {

TEST(Guidance, ARampComesThroughThreeLags) {
  Guidance guidance({}, {{{Vec3(0, 0, 2)}, {Vec3(100, 0, 2)}}});
  guidance.advance(0.7);
  guidance.advance(1.8);
  const double t = 2.5;
  EXPECT_NEAR(guidance.reference().p_W.x(), 0.25 * (t - 3 + std::exp(-t) * (3 + 2 * t + t * t / 2)),
              1e-12);
  EXPECT_NEAR(guidance.reference().a_W.x(), 0.25 * t * t / 2 * std::exp(-t), 1e-12);
}

TEST(Guidance, HalfThePaceIsHalfTheSpeedThroughTheSameLags) {
  const Path path{{{Vec3(0, 0, 2)}, {Vec3(100, 0, 2)}}};
  Guidance slowed({}, path);
  Guidance slow({.speed = 0.125}, path);
  slowed.advance(2.5, 0.5);
  slow.advance(2.5);
  EXPECT_NEAR(slowed.reference().p_W.x(), slow.reference().p_W.x(), 1e-12);
  EXPECT_NEAR(slowed.reference().v_W.x(), slow.reference().v_W.x(), 1e-12);
  EXPECT_EQ(slowed.delay(), 1.25);
}

TEST(Guidance, RandomWaypointsKeepTheLimitsAndEndOnTheLast) {
  Random random(3);
  const MotionLimits limits{0.6, 0.1, radians(20), 0.2};
  Path path;
  for (int i = 0; i < 25; ++i) {
    path.waypoints.push_back({{random.uniform(0, 4), random.uniform(0, 4), random.uniform(1, 2)}});
    if (i % 3 == 0) path.waypoints.back().heading = random.uniform(-pi, pi);
  }
  Guidance guidance(limits, path);
  const double dt = 0.05;
  for (int i = 0; i < 6000; ++i) {
    const Reference before = guidance.reference();
    guidance.advance(dt);
    const Reference after = guidance.reference();
    ASSERT_LE(after.v_W.norm(), limits.speed);
    ASSERT_LE(after.a_W.norm(), limits.acceleration);
    ASSERT_LE(std::abs(after.yaw_rate), limits.turn_rate);
    ASSERT_LT(((after.p_W - before.p_W) / dt - (after.v_W + before.v_W) / 2).norm(), 1e-4);
    ASSERT_LT(((after.v_W - before.v_W) / dt - (after.a_W + before.a_W) / 2).norm(), 1e-4);
  }
  EXPECT_LT((guidance.reference().p_W - path.waypoints.back().p_W).norm(), 1e-6);
}

TEST(Guidance, EveryTurnGoesTheShortWay) {
  for (int from = -360; from <= 360; from += 35) {
    for (int to = -360; to <= 360; to += 35) {
      const std::vector<Knot> knots =
          timetable({{{Vec3::Zero(), radians(from)}, {Vec3::Zero(), radians(to)}}}, {});
      const double turn = knots.back().place.w() - knots.front().place.w();
      EXPECT_LE(std::abs(turn), pi + 1e-12);
      EXPECT_NEAR(wrap_angle(radians(from) + turn - radians(to)), 0, 1e-12);
    }
  }
}

TEST(Guidance, TheHelixHasItsRadiusDepthAndSpeed) {
  const std::vector<Knot> knots = timetable({{{Vec3(0, 0, 1), 0.0}}, Helix()}, {});
  for (const Knot& knot : knots) EXPECT_NEAR((knot.place.head<2>() - Vec2(0, 2)).norm(), 2, 1e-9);
  EXPECT_LT((knots.back().place - Place(0, 0, 4, 4 * pi)).norm(), 1e-9);
  EXPECT_NEAR(knots.back().time, std::hypot(8 * pi, 3) / 0.25, 0.02);
}

TEST(Guidance, ThePreviewIsWhatThenHappens) {
  Guidance guidance({}, {{{Vec3(0, 0, 2)}, {Vec3(0.3, 0, 2)}, {Vec3(0.3, 2, 2)}}});
  const std::array ahead{0.5, 3.0};
  std::array<Reference, 2> seen;
  guidance.preview(ahead, seen);
  for (int i = 0; i < 60; ++i) guidance.advance(0.05);
  EXPECT_LT((seen[1].p_W - guidance.reference().p_W).norm(), 1e-12);
  EXPECT_NEAR(seen[1].yaw_acceleration, guidance.reference().yaw_acceleration, 1e-12);
}

TEST(Guidance, HoldStartsFromTheVehiclesMotionAndNudgesAddUp) {
  Estimate estimate{.p_W = {1, 2, 3}, .rpy = {0, 0, pi / 2}};
  estimate.R_WB = rotation_from_rpy(estimate.rpy);
  estimate.nu(0) = 0.2;
  Guidance guidance({}, {});
  guidance.hold(estimate);
  guidance.nudge({1, 0, 0}, 0);
  guidance.nudge({0, 1, 0.5}, 0.1);
  guidance.nudge({NAN, 0, 0}, 0);
  EXPECT_EQ(guidance.reference().p_W, estimate.p_W);
  EXPECT_LT((guidance.reference().v_W - Vec3(0, 0.2, 0)).norm(), 1e-12);
  EXPECT_LT(guidance.reference().a_W.norm(), 1e-12);
  guidance.advance(60);
  EXPECT_LT((guidance.reference().p_W - Vec3(0, 3.4, 3.5)).norm(), 1e-9);
  EXPECT_NEAR(guidance.reference().yaw, pi / 2 + 0.1, 1e-9);
}

TEST(ArmPlan, CyclesAtThePapersSpeedAndAcceleration) {
  const ArmForecast arm(files::load<marine::Vehicle>("sy-ii").arm, ArmCycle());
  const double stroke = pi / 2 / 0.35 + 0.35;
  EXPECT_NEAR(arm.planned(2.9).position(0), pi / 2, 1e-12);
  EXPECT_NEAR(arm.planned(3.2).acceleration(1), -1, 1e-12);
  EXPECT_NEAR(arm.planned(5).velocity(1), -0.35, 1e-12);
  EXPECT_NEAR(arm.planned(3 + stroke + 1).position(0), 0, 1e-12);
  for (int i = 0; i < 400; ++i) {
    const double t = 0.1 * i;
    EXPECT_NEAR((arm.planned(t + 1e-6).position(0) - arm.planned(t).position(0)) / 1e-6,
                arm.planned(t).velocity(0), 1e-5);
  }
}

TEST(ArmPlan, FollowsMeasuredJointsAndStopsTrustingAnOldSpeed) {
  const auto model = files::load<marine::Vehicle>("sy-ii").arm;
  ArmForecast arm(model, std::nullopt);
  arm.push({to_nanos(1), 2, {0.5, 0.6}, {0.2, 0}});
  arm.push({to_nanos(2), 2, {NAN, 0}});
  arm.advance(to_nanos(1.1), 0.05);
  EXPECT_NEAR(arm.ahead(0.1).position(0), 0.54, 1e-12);
  arm.advance(to_nanos(60), 0.05);
  EXPECT_NEAR(arm.ahead(1).position(0), 0.6, 1e-12);
  EXPECT_TRUE(test::refuses([&] { ArmForecast(model, ArmCycle{{0}}); }, {"reach_deg", "2 joints"}));
  EXPECT_TRUE(test::refuses([&] { ArmForecast(model, ArmCycle{{0, 3}}); }, {"joint 2", "limits"}));
}

TEST(ThrustModel, AStepArrivesAfterTheDelayThroughTheLag) {
  auto vehicle = files::load<marine::Vehicle>("sy-ii");
  vehicle.thruster.delay = 0.12;
  ThrustModel model(marine::Model(vehicle).propulsion, 0.05);
  marine::Thrusts thrusts = marine::Thrusts::Constant(6, 2);  // Inside the dead band.
  thrusts(0) = 50;
  double impulse = 0;
  for (int i = 0; i < 10; ++i) {
    model.demand(thrusts);
    if (i == 1) {
      EXPECT_NEAR(model.pending()(0), 50 * 0.05 / 0.12, 1e-9);
    }
    impulse += 0.05 * model.advance(0.05)(0);
  }
  const double risen = 1 - std::exp(-0.38 / 0.2);
  EXPECT_NEAR(model.wrench()(0), 50 * risen, 1e-9);
  EXPECT_NEAR(impulse, 50 * (0.38 - 0.2 * risen), 1e-9);
  EXPECT_EQ(model.wrench()(1), 0);
}

}  // namespace
}  // namespace truekeel::pilot
