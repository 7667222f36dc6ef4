#include "truekeel/pilot/pilot.hpp"

#include "support/support.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::pilot {
namespace {

constexpr Nanos period = 50'000'000;

/// A vehicle that something holds still at 3 m. Exact zeros from a DVL would mean lost lock.
struct Rig {
  explicit Rig(const PilotSettings& settings = {}, const MakeController& make = {})
      : pilot(settings, files::load<marine::Vehicle>("sy-ii"), 1025, make) {}

  const Output& step(bool sensed = true) {
    now += period;
    if (sensed) {
      pilot.push(AttitudeSample{now, {0, 0, heading}});
      pilot.push(DepthSample{now, 3});
      pilot.push(DvlSample{now, Vec3::Constant(now % (2 * period) == 0 ? 1e-4 : -1e-4)});
      pilot.push(JointSample{now, 2, {pi / 2, pi / 2}});
    }
    return pilot.step(now);
  }
  const Output& steps(int count, bool sensed = true) {
    for (int i = 0; i < count; ++i) step(sensed);
    return pilot.output();
  }

  Pilot pilot;
  Nanos now = 1'700'000'000 * nanos_per_second;
  double heading = 1;
};

struct Constant final : Controller {
  explicit Constant(const double& asked) : surge(asked) {}
  Vec6 wrench(const Situation& /*situation*/) override { return surge * Vec6::Unit(0); }
  void reset() override {}
  const double& surge;
};

TEST(Pilot, GivesNoThrustUntilItKnowsWhereItIsAndIsEngaged) {
  Rig rig;
  EXPECT_EQ(rig.steps(3, false).status, Status::starting);
  EXPECT_EQ(rig.steps(5).status, Status::released);
  rig.pilot.nudge({1, 0, 0});
  EXPECT_TRUE(rig.step().thrusts.isZero());
  rig.pilot.hold_here();
  EXPECT_EQ(rig.step().status, Status::flying);
  EXPECT_LT(rig.pilot.situation().error.norm(), 0.01);
  rig.pilot.release();
  EXPECT_EQ(rig.step().status, Status::released);
  EXPECT_TRUE(rig.pilot.output().thrusts.isZero());
}

TEST(Pilot, TakesOverFromTheOperatorsThrustWithoutAJump) {
  const double surge = -100;
  Rig rig({}, [&](const Craft&) { return std::make_unique<Constant>(surge); });
  rig.steps(5);
  marine::Thrusts manual = marine::Thrusts::Zero(6);
  manual.head<2>().setConstant(50);
  rig.pilot.sent(manual);
  rig.pilot.hold_here();
  for (int i = 1; i <= 20; ++i) EXPECT_NEAR(rig.step().wrench(0), 100 - 10 * i, 1e-6);
}

TEST(Pilot, KeepsANudgeMadeJustAfterHoldHere) {
  Rig rig;
  rig.heading = 0;
  rig.steps(5);
  rig.pilot.hold_here();
  rig.pilot.nudge({0, 0, 0.5});
  rig.steps(300);
  EXPECT_NEAR(rig.pilot.situation().reference.p_W.z(), 3.5, 0.03);
}

TEST(Pilot, TurnsTheShortWayFromEveryHeading) {
  for (int from = -180; from <= 180; from += 45) {
    for (const int turn : {-170, -20, 20, 170}) {
      const double goal = wrap_angle(radians(from + turn));
      Rig rig({.controller = {"pid"}, .path = {{{Vec3(0, 0, 3), goal}}}});
      rig.heading = radians(from);
      EXPECT_GT(rig.steps(3).wrench(5) * turn, 0);
      EXPECT_NEAR(rig.pilot.situation().error(5), radians(turn), 0.02);
    }
  }
}

TEST(Pilot, StopsThrustingOnSilenceBackwardTimeOrAWildController) {
  double surge = 20;
  Rig rig({.path = {{{Vec3(0, 0, 3)}}}},
          [&](const Craft&) { return std::make_unique<Constant>(surge); });
  const Output flying = rig.steps(25);
  EXPECT_NEAR(flying.wrench(0), 20, 1e-6);
  EXPECT_EQ(rig.pilot.step(rig.now).thrusts, flying.thrusts);

  EXPECT_EQ(rig.pilot.step(rig.now - 1).status, Status::fault);
  EXPECT_TRUE(rig.pilot.output().thrusts.isZero());
  EXPECT_EQ(rig.step().status, Status::flying);

  surge = NAN;
  EXPECT_EQ(rig.step().status, Status::fault);
  EXPECT_TRUE(rig.pilot.output().thrusts.isZero());
  surge = 20;

  EXPECT_EQ(rig.steps(200, false).status, Status::lost);
  EXPECT_TRUE(rig.pilot.output().thrusts.isZero());
}

TEST(Pilot, NoControllerAllocatesOrIsUpsetByNan) {
  for (const ControllerKind& kind : all_controllers()) {
    Rig rig({.controller = {std::string(kind.name)},
             .path = {{{Vec3(9, 9, 9)}, {Vec3(0, 0, 3)}}},
             .arm_cycle = ArmCycle()});
    const std::size_t allocations = test::allocations_in([&] {
      rig.steps(25);
      rig.pilot.push(DvlSample{rig.now + 1, Vec3::Constant(NAN)});
      rig.pilot.push(DepthSample{rig.now + 1, INFINITY});
      rig.pilot.push(JointSample{rig.now + 1, 2, {NAN, NAN}});
      rig.pilot.push(JointSample{rig.now + 1, 99});
      rig.pilot.sent(marine::Thrusts::Constant(6, NAN));
      rig.pilot.set_thruster_working(2, false);
      rig.pilot.hold_here();
      rig.pilot.nudge({NAN, 0, 0});
      EXPECT_EQ(rig.steps(5).status, Status::flying) << kind.name;
      EXPECT_TRUE(rig.pilot.output().thrusts.allFinite());
      rig.pilot.reset();
    });
    EXPECT_EQ(allocations, 0) << kind.name;
  }
}

TEST(Pilot, IsAsNewAfterAReset) {
  for (const ControllerKind& kind : all_controllers()) {
    Rig rig({.controller = {std::string(kind.name)}, .path = {{{Vec3(0, 0, 3.1)}}}});
    const Nanos start = rig.now;
    const marine::Thrusts first = rig.steps(10).thrusts;
    rig.pilot.set_thruster_working(0, false);
    rig.pilot.reset();
    rig.now = start;
    EXPECT_EQ(rig.steps(10).thrusts, first) << kind.name;
  }
}

}  // namespace
}  // namespace truekeel::pilot
