#include "truekeel/marine/vehicle.hpp"

#include "support/support.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::marine {
namespace {

using test::refuses;

Vehicle heavy(const std::string& toml) {
  return files::load<Vehicle>("bluerov2-heavy", files::parse_toml(toml, {"rov.toml", ""}));
}

TEST(Hull, RefusesAnImpossibleMassMatrixByName) {
  EXPECT_TRUE(
      refuses([] { heavy("\nhull.added_mass_coupling = [0,0,0,9,0, 0,0,0,0, 0,0,0, 0,0, 0]"); },
              {"rov.toml:2", "hull.added_mass_coupling", "positive definite"}));
  EXPECT_TRUE(refuses([] { heavy("hull.inertia_products = [1, 0, 0]"); },
                      {"hull.inertia_products", "positive definite"}));
  EXPECT_TRUE(refuses([] { heavy("hull.added_mass = [-6, -7, -18, 0, 0, 0]"); },
                      {"hull.added_mass", "from 0"}));
  EXPECT_TRUE(refuses([] { heavy("hull.added_mass_coupling = [1]"); }, {"15 numbers"}));
  EXPECT_TRUE(refuses([] { heavy("hull.inertia = [1, 1, 5]"); }, {"hull.inertia", "impossible"}));
  EXPECT_TRUE(
      refuses([] { files::load<Hull>(files::parse_toml("mass = 1\ninertia = [1, 1, 1]", {})); },
              {"added_mass", "missing"}));
  EXPECT_TRUE(refuses([] { heavy("hull.mass = 0"); }, {"hull.mass"}));
  EXPECT_TRUE(refuses([] { heavy("hull.net_buoyancy = -200"); }, {"hull.net_buoyancy"}));
}

TEST(Hull, RightsItselfAndFloatsUp) {
  const HullModel hull({.mass = 100, .centre_of_buoyancy = {0, 0, -0.05}, .net_buoyancy = 5});
  const double upthrust = 100 * standard_gravity + 5;
  EXPECT_NEAR(hull.restoring(Mat3::Identity())[2], -5, 1e-9);
  EXPECT_NEAR(hull.restoring(rotation_from_rpy({0.3, 0, 1}))[3], -0.05 * upthrust * std::sin(0.3),
              1e-9);
  EXPECT_NEAR(hull.restoring(rotation_from_rpy({0, 0.3, 1}))[4], -0.05 * upthrust * std::sin(0.3),
              1e-9);
}

TEST(Hull, ANeutralBodyMovesWithAcceleratingWater) {
  const HullModel hull(
      {.mass = 20, .added_mass = {5, 60, 9, 1, 2, 3}, .linear_damping = Vec6::Ones()});
  const Mat3 R_WB = rotation_from_rpy({0.2, -0.4, 2});
  const Flow flow{{0.3, 0.1, -0.2}, {1, -2, 0.5}};
  const Vec6 nu = stacked(R_WB.transpose() * flow.velocity_W, Vec3::Zero());
  const Vec6 nu_dot = stacked(R_WB.transpose() * flow.acceleration_W, Vec3::Zero());
  EXPECT_LT((hull.wrench(R_WB, nu, flow) - hull.mass() * nu_dot).norm(), 1e-10);
}

TEST(Thrusters, TheCurveAndItsInverseAgree) {
  const auto t200 = files::load<ThrusterType>("t200");
  for (const double thrust : {-30.0, -11.0, -0.3, 0.0, 0.3, 17.0, 30.0}) {
    EXPECT_NEAR(t200.thrust_at(t200.command_for(thrust)), thrust, 1e-12);
  }
  EXPECT_EQ(t200.thrust_at(0.06), 0);
  EXPECT_EQ(t200.command_for(99), 1);
}

TEST(Thrusters, UnequalLimitsMeetAtRest) {
  const auto type = files::load<ThrusterType>(files::parse_toml("thrusts = [-20, 50]", {}));
  EXPECT_EQ(type.thrust_at(0), 0);
  EXPECT_EQ(type.thrust_at(-0.5), -10);
}

TEST(Thrusters, RefusesCurvesThatCannotBeInverted) {
  const auto curve = [](const char* toml) {
    return [toml] { files::load<ThrusterType>(files::parse_toml(toml, {})); };
  };
  EXPECT_TRUE(
      refuses(curve("commands = [-1, 0, 0.5, 1]\nthrusts = [-9, 0, 8, 7]"), {"never fall"}));
  EXPECT_TRUE(refuses(curve("thrusts = [-9, 0, 8]"), {"one number for each"}));
  EXPECT_TRUE(refuses(curve("commands = [0, 1]\nthrusts = [0, 8]"), {"from -1 to 1"}));
  EXPECT_TRUE(refuses(curve("thrusts = [40, 50]"), {"reverse"}));
}

TEST(Thrusters, SyIiMatchesItsEquations) {
  const Model model(files::load<Vehicle>("sy-ii"));
  Thrusts f(6);
  f << 1, 20, 300, 4000, 5, 60;
  const Vec6 expected{f[0] + f[1], f[2] + f[3],         f[4] + f[5],
                      0,           0.3 * (f[5] - f[4]), 0.25 * (f[0] - f[1]) + 0.3 * (f[2] - f[3])};
  EXPECT_LT((model.propulsion.wrench(f) - expected).norm(), 1e-9);
  const Thrusts settled = model.propulsion.settled(f);
  EXPECT_EQ(settled[0], 0);
  EXPECT_EQ(settled[2], 150);
  EXPECT_NEAR(model.propulsion.advanced(Thrusts::Zero(6), f, 0.2)[1], 20 * (1 - std::exp(-1)),
              1e-12);
}

TEST(Vehicle, EveryPresetSurvivesBeingWrittenAndRead) {
  for (const char* name : {"sy-ii", "bluerov2", "bluerov2-heavy"}) {
    const Value written =
        to_value(files::load<Vehicle>(name, Value::table({{"arm", "reach-alpha-5"}})));
    EXPECT_EQ(to_value(files::load<Vehicle>(files::parse_toml(files::toml_text(written), {}))),
              written);
  }
}

TEST(Vehicle, ModelErrorHasTheStatedSizeAndFollowsTheSeed) {
  const auto vehicle = files::load<Vehicle>("sy-ii");
  const Vehicle wrong = with_model_error(vehicle, 0.3, 1);
  const auto off = [](double a, double b) { return std::abs(a / b - 1); };
  EXPECT_NEAR(off(wrong.hull.added_mass[2], vehicle.hull.added_mass[2]), 0.3, 1e-12);
  EXPECT_NEAR(off(wrong.hull.centre_of_buoyancy.z(), -0.05), 0.3, 1e-12);
  EXPECT_NEAR(off(wrong.arm->links[1].solid.mass, 4), 0.3, 1e-12);
  EXPECT_NEAR(off(wrong.tether->normal_drag, 1.2), 0.3, 1e-12);
  EXPECT_NEAR(off(wrong.thrusters[3].efficiency, 1), 0.1, 1e-12);
  EXPECT_EQ(to_value(wrong), to_value(with_model_error(vehicle, 0.3, 1)));
  EXPECT_NE(to_value(wrong), to_value(with_model_error(vehicle, 0.3, 2)));
  EXPECT_EQ(to_value(vehicle), to_value(with_model_error(vehicle, 0, 1)));
}

TEST(Vehicle, TheModelDoesNotAllocate) {
  const Model model(files::load<Vehicle>("sy-ii"));
  const BodyState body{{3, 2, 5}, rotation_from_rpy({0.1, 0.2, 0.3}), Vec6::Constant(0.2)};
  Vec6 sum = Vec6::Zero();
  EXPECT_EQ(test::allocations_in([&] {
              sum = model.mass_matrix(model.stowed()).col(0) +
                    model.hull.wrench(body.R_WB, body.nu_B) +
                    model.arm_wrench(body.R_WB, body.nu_B, JointState::at_rest(model.stowed())) +
                    model.tether_wrench(body, {0.4, 0, 0}) +
                    model.propulsion.wrench(
                        model.propulsion.advanced(Thrusts::Zero(6), Thrusts::Ones(6), 0.1));
            }),
            0U);
  EXPECT_TRUE(sum.allFinite());
}

TEST(Arm, SyIiLoadsTheShoulderAsItsWeightsSay) {
  const ArmModel arm(files::load<Arm>("sy-ii-arm"), 1000);
  const Posture out = arm.posture(JointState::at_rest(Joints::Zero(2)));
  EXPECT_LT((out.tip - Vec3(0.4 + 0.366 + 0.292, 0, 0.2)).norm(), 1e-12);
  // Wet weights of 35.9 and 32.7 N at the links' middles.
  EXPECT_NEAR(arm.efforts(out, Mat3::Identity(), Vec6::Zero(), Vec6::Zero())[0],
              -(35.9 * 0.183 + 32.7 * 0.512), 0.03);
  const Posture stowed = arm.posture(JointState::at_rest(arm.stowed()));
  EXPECT_LT((stowed.tip - Vec3(0.4 - 0.292, 0, 0.2 + 0.366)).norm(), 1e-12);
  EXPECT_LT(arm.wrench(stowed, rotation_from_rpy({0.4, 0.5, 0.6}), Vec6::Zero()).norm(), 1e-12);
}

TEST(Arm, PayloadTipForceAndDragActWhereTheyShould) {
  auto settings = files::load<Arm>("sy-ii-arm");
  const auto wrench = [&](const Flow& flow = {}) {
    const ArmModel arm(settings, 1000);
    return arm.wrench(arm.posture(JointState::at_rest(Joints::Zero(2))), Mat3::Identity(),
                      Vec6::Zero(), flow);
  };
  const Vec6 bare = wrench();
  const double drag = 0.5 * 1000 * 1.1 * 0.054 * 0.658 * 0.25;
  EXPECT_LT((wrench({{9, 0.5, 0}}) - bare - wrench_of({0, drag, 0}, {0.4 + 0.329, 0, 0.2}))
                .head<2>()
                .norm(),
            1e-9);
  settings.payload_mass = 3;
  settings.payload_volume = 0.001;
  settings.tip_force_W = {7, 8, 0};
  EXPECT_LT((wrench() - bare - wrench_of({7, 8, 2 * standard_gravity}, {1.058, 0, 0.2})).norm(),
            1e-9);
}

TEST(Arm, ServosKeepWithinTheirLimits) {
  const ArmModel arm(files::load<Arm>("sy-ii-arm"), 1000);
  JointState now = JointState::at_rest(arm.stowed());
  JointState wanted = now;
  wanted.position << -3, 0.5;
  wanted.velocity << -1, 0;
  for (int i = 0; i < 200; ++i) {
    now.acceleration = arm.servo(now, wanted, 0.05);
    now = now.after(0.05);
    ASSERT_LE(now.acceleration.cwiseAbs().maxCoeff(), radians(120) + 1e-9);
    ASSERT_LE(now.velocity.cwiseAbs().maxCoeff(), radians(30) + 1e-9);
    ASSERT_GE(now.position[0], radians(-30) - 1e-9);
    ASSERT_GE(now.position[1], 0.5 - 1e-3);
  }
  EXPECT_NEAR(now.position[0], radians(-30), 1e-6);
  EXPECT_NEAR(now.position[1], 0.5, 1e-6);
}

}  // namespace
}  // namespace truekeel::marine
