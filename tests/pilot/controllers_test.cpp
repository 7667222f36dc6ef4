#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/pilot/controllers/axis_motion.hpp"
#include "truekeel/pilot/controllers/horizon_problem.hpp"
#include "truekeel/pilot/controllers/load_forecast.hpp"

namespace truekeel::pilot {
namespace {

using Outcome = HorizonProblem::Outcome;
using Plan = HorizonProblem::Plan;
constexpr int moves = HorizonProblem::moves;

struct Controllers : testing::Test {
  marine::Vehicle vehicle = files::load<marine::Vehicle>("sy-ii");
  Craft craft{vehicle, 1025, 0.05};
  Guidance guidance{{}, {{{Vec3(0, 0, 3)}}}};
  ArmForecast joints{vehicle.arm, std::nullopt};
  Situation situation{.dt = 0.05,
                      .estimate = {.p_W = {0, 0, 3}},
                      .reference = guidance.reference(),
                      .guidance = &guidance,
                      .joints = &joints};

  std::unique_ptr<Controller> make(const char* name) {
    return ControllerSettings{name}.make(craft);
  }
};

TEST_F(Controllers, ScalesComeFromTheModel) {
  EXPECT_LT((craft.scales.authority - Vec6(300, 300, 300, 0, 90, 165)).norm(), 1e-6);
  EXPECT_NEAR(craft.scales.frequency(0), 1 / (0.2 + 0.05 + 0.05 + 0.1 + 0.1), 1e-12);
}

TEST_F(Controllers, EachPushesTowardsTheReferenceOnEachAxis) {
  for (const ControllerKind& kind : all_controllers()) {
    for (const int axis : {0, 1, 2, 4, 5}) {
      const auto push = [&](double error) {
        situation.error = error * Vec6::Unit(axis);
        return kind.make(Value::table(), craft)->wrench(situation)(axis);
      };
      EXPECT_GT(push(0.05), push(-0.05) + 0.1) << kind.name << " on axis " << axis;
    }
  }
}

TEST_F(Controllers, PidDoesNotWindUpWhileSaturatedButUnwinds) {
  const auto pid = make("pid");
  situation.error(0) = 0.1;
  situation.shortfall(0) = 5;
  const double held = pid->wrench(situation)(0);
  for (int i = 0; i < 100; ++i) pid->wrench(situation);
  EXPECT_EQ(pid->wrench(situation)(0), held);
  situation.error(0) = -0.1;
  EXPECT_LT(pid->wrench(situation)(0), -held);
}

TEST_F(Controllers, TheObserverFindsALoadThatHoldsTheVehicleStill) {
  LoadForecast forecast({}, craft);
  const auto needed = [&] {
    return forecast.needed(situation, situation.reference, 0, Vec3::Zero(), Vec6::Zero()).wrench;
  };
  const Vec6 thrust{20, -10, 5, 0, 2, -3};
  situation.applied = thrust + craft.model.tether_wrench({situation.estimate.p_W}, Vec3::Zero());
  for (int i = 0; i < 2000; ++i) forecast.observe(situation);
  EXPECT_LT((needed() - thrust).norm(), 1e-4);
}

TEST_F(Controllers, LearnedErrorsCarryToASpeedNeverFlown) {
  ModelErrors errors(craft, Vec6::Constant(0.02), Vec6::Constant(3));
  ModelErrors plain(craft, Vec6::Constant(0.02), Vec6::Zero());
  const auto missed = [&](const Condition& c) -> Vec6 {
    return 0.3 * craft.model.hull.damping(c.relative) + 4 * Vec6::Unit(2);
  };
  for (int i = 0; i < 1200; ++i) {
    const Condition condition{0.4 * std::sin(0.02 * i) * Vec6::Unit(0)};
    errors.update(condition, missed(condition), 0.05);
    plain.update(condition, missed(condition), 0.05);
  }
  const Condition faster{0.6 * Vec6::Unit(0)};
  EXPECT_LT((errors.predict(faster) - missed(faster)).norm(), 0.1 * missed(faster).norm());
  EXPECT_EQ(plain.predict(faster), plain.predict({}));
}

TEST(Span, IsTheExactStepOfALaggedThrustOnADampedMass) {
  for (const double drag : {0.0, 30.0, 100.0}) {  // The last has the lag's own time constant.
    Motion fine{0.1, -0.2, 8};
    const Motion coarse = Span(0.7, 20, drag, 0.2).after(fine, 15, 4);
    for (int i = 0; i < 70000; ++i) {
      fine = {fine.position + 1e-5 * fine.velocity,
              fine.velocity + 1e-5 * (fine.thrust - 4 - drag * fine.velocity) / 20,
              fine.thrust + 1e-5 * (15 - fine.thrust) / 0.2};
    }
    EXPECT_NEAR(coarse.position, fine.position, 1e-4);
    EXPECT_NEAR(coarse.velocity, fine.velocity, 1e-4);
    EXPECT_NEAR(coarse.thrust, fine.thrust, 1e-4);
  }
}

TEST(WaveForecast, SolvesTheOscillator) {
  Estimate estimate{.current_W = {0.4, 0, 0}, .wave = {{0.1, 0, -0.2}, {0, 0.3, 0.1}, 1.6, 0.2}};
  Vec3 u = estimate.wave.velocity_W;
  Vec3 a = estimate.wave.acceleration_W;
  for (int i = 0; i < 20000; ++i) {
    a -= 1e-4 * (2 * 0.2 * 1.6 * a + 1.6 * 1.6 * u);
    u += 1e-4 * a;
  }
  EXPECT_LT((flow_ahead(estimate, 2).velocity_W - estimate.current_W - u).norm(), 1e-4);
  EXPECT_LT((flow_ahead(estimate, 2).acceleration_W - a).norm(), 1e-4);
}

TEST_F(Controllers, MpcAsksNoMoreThanTheThrustersGive) {
  const auto mpc = make("mpc");
  situation.error = {5, 5, -5, 0, 0.5, 3};
  situation.error_rate = {1, 1, -1, 0, 0, 1};
  for (int i = 0; i < 20; ++i) situation.demanded = mpc->wrench(situation);
  EXPECT_NEAR(craft.allocator.reach(situation.demanded), 1.03, 0.07);
}

TEST_F(Controllers, MpcActsBeforeThePathMoves) {
  const Guidance leaving({}, {{{Vec3(0, 0, 3), 0.0, 0.1}, {Vec3(5, 0, 3)}}});
  const double staying = make("mpc")->wrench(situation)(0);
  situation.guidance = &leaving;
  EXPECT_GT(make("mpc")->wrench(situation)(0), staying + 0.05);
}

TEST_F(Controllers, MpcFallsBackOnFeedbackWhenItsSolverFails) {
  const auto mpc = make("mpc");
  situation.error(0) = 0.1;
  situation.estimate.wave.velocity_W.x() = NAN;
  const Vec6 wrench = mpc->wrench(situation);
  EXPECT_GT(wrench(0), 1);
  EXPECT_TRUE(wrench.tail<5>().isZero());
  situation.estimate.wave.velocity_W.x() = 0;
  mpc->wrench(situation);
  EXPECT_FALSE(mpc->wrench(situation).tail<5>().isZero()) << "the plan must come back";
}

HorizonProblem random_problem(Random& random, double size) {
  HorizonProblem problem;
  for (HorizonProblem::Matrix& hessian : problem.hessian) {
    HorizonProblem::Matrix root;
    for (double& x : root.reshaped()) x = random.normal(0, 0.2);
    multiply_abt(root, root, hessian);
    hessian.diagonal().array() += 1;
  }
  for (double& x : problem.gradient.reshaped()) x = random.normal(0, size);
  return problem;
}

// With a thruster for each axis the limits are a box, on which coordinate descent is exact.
TEST(HorizonProblem, AgreesWithCoordinateDescentInThrustSpace) {
  auto vehicle = files::load<marine::Vehicle>("bluerov2-heavy");
  vehicle.thrusters.erase(vehicle.thrusters.begin() + 3, vehicle.thrusters.begin() + 5);
  const marine::Propulsion propulsion = marine::Model(vehicle).propulsion;
  const Allocator allocator(propulsion);
  const marine::ThrustMatrix& matrix = propulsion.matrix();
  Random random(6);
  for (const double size : {0.1, 15.0}) {
    const HorizonProblem posed = random_problem(random, size);
    Plan expected = Plan::Zero();
    Plan thrusts = Plan::Zero();
    for (int turn = 0; turn < 600 * moves * 6; ++turn) {
      const int k = turn % moves;
      const int j = turn / moves % 6;
      double slope = 0;
      double curvature = 0;
      for (int a = 0; a < 6; ++a) {
        slope +=
            matrix(a, j) * (posed.hessian[a].col(k).dot(expected.col(a)) + posed.gradient(k, a));
        curvature += square(matrix(a, j)) * posed.hessian[a](k, k);
      }
      const double thrust = std::clamp(thrusts(k, j) - slope / curvature, -30.0, 30.0);
      expected.row(k) += (thrust - thrusts(k, j)) * matrix.col(j).transpose();
      thrusts(k, j) = thrust;
    }
    Plan plan;
    EXPECT_EQ(HorizonProblem(posed).solve(allocator, plan, 1000),
              size < 1 ? Outcome::free : Outcome::limited);
    EXPECT_LT((plan - expected).cwiseAbs().maxCoeff(), 0.003 * size);
    if (size > 1) {
      EXPECT_EQ(HorizonProblem(posed).solve(allocator, plan, 1), Outcome::unfinished);
    }
  }
  HorizonProblem concave = random_problem(random, 1);
  concave.hessian[2] *= -1;
  Plan plan;
  EXPECT_EQ(concave.solve(allocator, plan), Outcome::failed);
}

TEST(ControllerSettings, TakeOnlyTheirOwnGains) {
  const auto load = [](const char* text) {
    return files::load<ControllerSettings>(files::parse_toml(text, {"gains.toml"}));
  };
  EXPECT_EQ(load("name = 'sarwnn'\nks = 2").gains.at("ks"), Value(2.0));
  EXPECT_TRUE(test::refuses([&] { load("name = 'pid'\nks = 2"); }, {"gains.toml:2", "'ks'"}));
  EXPECT_TRUE(test::refuses([&] { load("name = 'lqr'"); }, {"gains.toml:1", "sarwnn"}));
  EXPECT_TRUE(test::refuses([&] { load("name = 'pid'\nkp = [1, 2]"); }, {"kp", "6 numbers"}));
  EXPECT_TRUE(test::refuses(
      [&] { load("name = 'pid'\nkp = [1, 1, 1, 1, 1, 1]\nstiffness = [1, 1, 1, 1]"); },
      {"kp", "stiffness"}));
}

}  // namespace
}  // namespace truekeel::pilot
