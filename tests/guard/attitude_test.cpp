#include "rig.hpp"

namespace truekeel::guard {
namespace {

double error_deg(const Rig& rig, const Motion& motion) {
  const Vec3 up = rotation_from_rpy(motion(to_seconds(rig.now))).row(2);
  return degrees(std::asin(up.cross(rig.guard.observation().up).norm()));
}

const Motion rocking = [](double t) {
  return Vec3(0.3 + 0.2 * std::sin(3 * t), -0.2 + 0.2 * std::sin(2 * t), 0.7 * t);
};

TEST(Attitude, StartsOnASlopeInMotionUnderAnyGravity) {
  for (const double gravity : {9.81, 3.71, 1.62}) {
    Model model = test_model();
    model.vehicle.gravity = gravity;
    Rig rig(model, "none");
    rig.tamper = [&](ImuSample& sample) {
      sample.accel += Vec3(0.3, 0.2, 0.5) * gravity * std::sin(23 * to_seconds(sample.stamp));
    };
    rig.run(rocking, 1.05);
    ASSERT_TRUE(rig.guard.observation().settled);
    EXPECT_LT(error_deg(rig, rocking), 3) << gravity;
    rig.run(rocking, 10);
    EXPECT_LT(error_deg(rig, rocking), 0.5) << gravity;
  }
}

TEST(Attitude, LearnsTheGyrosBias) {
  Rig rig;
  rig.tamper = [](ImuSample& sample) { sample.gyro.x() += 0.02; };
  rig.run(held(10), 120);
  EXPECT_LT(error_deg(rig, held(10)), 0.3);  // Unlearnt, it would be 0.02 rad/s x 3 s = 3.4 deg.
}

TEST(Attitude, RoughnessIsTheMeanVibration) {
  Rig rig;
  rig.tamper = [](ImuSample& sample) { sample.accel.z() += sample.stamp % (20 * ms) ? 2 : -2; };
  rig.run(held(0), 10);
  EXPECT_NEAR(rig.guard.observation().roughness, 2, 0.05);
}

TEST(Vehicle, TipAnglesFollowTheGeometryAndTheArm) {
  Vehicle vehicle{.wheelbase = 0.512, .track = 0.5708, .mass = 50, .centre_of_mass = {0, 0, 0.189}};
  EXPECT_NEAR(degrees(vehicle.limits().left), 56.5, 0.05);
  EXPECT_NEAR(degrees(vehicle.limits().front), 53.6, 0.05);

  // 10 kg at 0.5 m swings from ahead to the left: the whole moves 0.1 m back and 0.1 m left.
  vehicle.arm = {{.joint = "base", .mass = 0},
                 {.joint = "hand", .origin = {0.5, 0, 0}, .mass = 10}};
  const std::array swung{pi / 2, 0.0};
  EXPECT_NEAR(vehicle.limits(swung).left, std::atan2(0.2854 - 0.1, 0.189), 1e-9);
  EXPECT_NEAR(vehicle.limits(swung).front, std::atan2(0.256 + 0.1, 0.189), 1e-9);

  const double loss = vehicle.limits().left - vehicle.limits(swung).left;
  vehicle.tip_angles = {0.7, 0.7, 0.7, 0.7};
  EXPECT_NEAR(vehicle.limits(swung).left, 0.7 - loss, 1e-9);
}

TEST(Vehicle, RefusesAnImpossibleOrPartialGeometry) {
  Vehicle vehicle = test_model().vehicle;
  vehicle.centre_of_mass.y() = 0.3;
  EXPECT_TRUE(test::refuses([&] { validate(vehicle); }, {"centre_of_mass", "between the wheels"}));
  EXPECT_TRUE(test::refuses([] { validate(Vehicle{.wheelbase = 1}); }, {"track"}));
}

}  // namespace
}  // namespace truekeel::guard
