#include "truekeel/sim/rov/plant.hpp"

#include "support/support.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/sim/rov/holding.hpp"

namespace truekeel::sim::rov {
namespace {

using marine::stacked;
using marine::Thrusts;
using marine::Vehicle;

const Start deep{{0, 0, 50}};

/// Neutral, with no damping, and one instant thruster along each axis followed by three off-centre.
Vehicle ideal() {
  Vehicle vehicle{{.mass = 20, .inertia = {1, 2, 2.5}, .added_mass = {5, 30, 12, 0.4, 1, 2}},
                  {.lag = 0}};
  for (int i = 0; i < 6; ++i) {
    vehicle.thrusters.push_back({i < 3 ? Vec3::Zero() : Vec3(Vec3::Unit((i + 1) % 3)),
                                 Vec3::Unit(i < 3 ? i : (i + 2) % 3)});
  }
  return vehicle;
}

Vehicle untethered(const char* name) {
  return files::load<Vehicle>(name, Value::table({{"tether", "none"}}));
}

Thrusts thrusts_for(const Plant& plant, const Vec6& wrench) {
  return pseudo_inverse(plant.model().propulsion.matrix()).lazyProduct(wrench);
}

TEST(Plant, AddedMassOfAnySizeIsInertia) {
  for (const double ratio : {0.1, 1.0, 10.0, 100.0}) {
    Vehicle vehicle = ideal();
    vehicle.hull.added_mass.setConstant(20 * ratio);
    Plant plant(vehicle, {}, 0, deep);
    plant.step(Thrusts::Zero(6), 1);
    EXPECT_LT((plant.truth().body.p_W - deep.p_W).norm(), 1e-12) << "a neutral body stays put";
    plant.step(40 * Thrusts::Unit(6, 0), 1);
    EXPECT_NEAR(plant.truth().body.nu_B[0], 40 / (20 + 20 * ratio), 1e-12);

    vehicle.hull.linear_damping[0] = 10;
    Plant coasting(vehicle, {}, 0, deep);
    coasting.place({deep.p_W, Mat3::Identity(), Vec6::Unit(0)});
    coasting.step(Thrusts::Zero(6), 2);
    EXPECT_NEAR(coasting.truth().body.nu_B[0], std::exp(-20 / (20 + 20 * ratio)), 1e-8);
  }
}

/// Energy and impulse of the hull, the arm and the water, from their velocities alone.
struct Totals {
  double energy = 0;
  Vec6 impulse_W = Vec6::Zero();
  double joint_power = 0;
};

Totals totals(const Plant& plant, const Vehicle& vehicle) {
  const Truth& truth = plant.truth();
  const auto& [p_W, R_WB, nu] = truth.body;
  Vec6 momentum = plant.model().hull.mass() * nu;
  Totals sum{nu.dot(momentum) / 2};
  const marine::Posture posture = plant.model().arm->posture(truth.joints);
  for (std::size_t i = 0; i < vehicle.arm->links.size(); ++i) {
    const marine::Link& link = vehicle.arm->links[i];
    const marine::Posture::Part& part = posture.parts[i];
    const double water = 1025 * pi / 4 * square(link.diameter) * link.a;
    const Vec3 rate = nu.tail<3>() + part.rate;
    const Vec3 velocity =
        nu.head<3>() + nu.tail<3>().cross(part.centre.position) + part.centre.velocity;
    const Vec3 linear = (link.solid.mass + water) * velocity -
                        water * velocity.dot(part.rod_direction) * part.rod_direction;
    momentum += marine::wrench_of(linear, part.centre.position) +
                stacked(Vec3::Zero(), part.inertia * rate);
    sum.energy += (velocity.dot(linear) + rate.dot(part.inertia * rate)) / 2;
  }
  sum.impulse_W = marine::wrench_of(R_WB * momentum.head<3>(), p_W - deep.p_W) +
                  stacked(Vec3::Zero(), R_WB * momentum.tail<3>());
  sum.joint_power =
      plant.model().arm->efforts(posture, R_WB, nu, truth.nu_dot_B).dot(truth.joints.velocity);
  return sum;
}

TEST(Plant, InAnIdealFluidHullAndArmKeepEnergyAndImpulse) {
  Vehicle vehicle = ideal();
  vehicle.hull.centre_of_gravity = vehicle.hull.centre_of_buoyancy = {0.03, -0.02, 0.05};
  vehicle.hull.added_mass_coupling = {1,   2,   0.1, 0.5, 0.2,  1,    0.4, 0.1,
                                      0.9, 0.2, 0.3, 0.1, 0.05, 0.02, 0.1};
  vehicle.arm = files::load<marine::Arm>("sy-ii-arm");
  vehicle.arm->links[0].alpha = 0.7;
  for (marine::Link& link : vehicle.arm->links) {
    link.drag = 0;
    link.solid.volume = link.solid.mass / 1025;
  }
  Plant plant(vehicle, {}, 0, deep);
  plant.place({deep.p_W, rotation_from_rpy({0.3, 0.2, 1}), {0.5, -0.3, 0.2, 0.6, -0.4, 0.5}});
  const Totals first = totals(plant, vehicle);

  constexpr double dt = 0.004;
  double work = 0, power = 0;
  for (int i = 0; i < 750; ++i) {
    // Each joint turns by 0.2 (t - sin(2 t) / 2).
    const double t = i * dt;
    const marine::Joints ones = marine::Joints::Ones(2);
    plant.step(Thrusts::Zero(6),
               {plant.model().stowed() - 0.2 * (t - std::sin(2 * t) / 2) * ones,
                -0.2 * (1 - std::cos(2 * t)) * ones, -0.4 * std::sin(2 * t + dt) * ones},
               dt);
    // The acceleration is that of the step just ended, so its share of the power is half a step
    // old.
    const double next_power = totals(plant, vehicle).joint_power;
    work += dt * (power + next_power) / 2;
    power = next_power;
  }
  const Totals last = totals(plant, vehicle);
  EXPECT_GT(std::abs(work), 0.01 * first.energy);
  EXPECT_NEAR(last.energy - work, first.energy, 1e-4 * first.energy);
  EXPECT_LT((last.impulse_W - first.impulse_W).norm(), 1e-7 * first.impulse_W.norm());

  plant.step(Thrusts::Zero(6), 2);
  const Totals locked = totals(plant, vehicle);
  plant.step(Thrusts::Zero(6), 10);
  EXPECT_NEAR(totals(plant, vehicle).energy, locked.energy, 1e-5 * locked.energy);
  EXPECT_LT((totals(plant, vehicle).impulse_W - first.impulse_W).norm(),
            1e-4 * first.impulse_W.norm());
}

TEST(Plant, ATurnInACurrentIsTheStillWaterTurnPlusDrift) {
  const Vehicle vehicle = untethered("sy-ii");
  Plant still(vehicle, {}, 0, deep),
      drifting(vehicle, {.current = 0.5, .current_heading = 1}, 0, deep);
  const Vec3 current = drifting.water().current(50);
  drifting.place({deep.p_W, Mat3::Identity(), stacked(current, Vec3::Zero())});
  const Thrusts demand = thrusts_for(still, {80, 10, 20, 0, 5, 25});
  still.step(demand, 10);
  drifting.step(demand, 10);
  EXPECT_LT((drifting.truth().body.p_W - still.truth().body.p_W - 10 * current).norm(), 1e-5);
  EXPECT_LT((drifting.truth().body.R_WB - still.truth().body.R_WB).norm(), 1e-5);
}

TEST(Plant, EachAxisHasItsSignAtAnyHeading) {
  for (int axis = 0; axis < 6; ++axis) {
    Plant plant(ideal(), {}, 0, {deep.p_W, {0, 0, pi / 2}});
    plant.step(thrusts_for(plant, Vec6::Unit(axis)), 0.5);
    const marine::BodyState& body = plant.truth().body;
    const Vec6 moved =
        stacked(body.p_W - deep.p_W, rpy_from_rotation(body.R_WB) - Vec3(0, 0, pi / 2));
    // Facing east, forward is east and right is south.
    const Vec6 expected = axis == 0   ? Vec6(Vec6::Unit(1))
                          : axis == 1 ? Vec6(-Vec6::Unit(0))
                                      : Vec6(Vec6::Unit(axis));
    EXPECT_LT((moved.normalized() - expected).norm(), 1e-6) << axis;
  }
  Plant level(ideal(), {}, 0, deep);
  level.step(25 * Thrusts::Unit(6, 0), 0.1);
  EXPECT_LT((level.truth().specific_force() - Vec3(1, 0, -standard_gravity)).norm(), 1e-12);
}

TEST(Plant, PresetsRunAsPublishedAndConvergeAsTheStepHalves) {
  for (const char* name : {"sy-ii", "bluerov2", "bluerov2-heavy"}) {
    const auto end_with = [&](int steps) {
      Plant plant(untethered(name), {}, 0, deep);
      const Thrusts demand = plant.model().propulsion.highest().cwiseProduct(
          Thrusts::LinSpaced(plant.model().propulsion.count(), -0.1, 0.3));
      for (int i = 0; i < steps; ++i) plant.step(demand, 2.0 / steps);
      return plant.truth().body.position_of(Vec3::Ones());
    };
    const Vec3 fine = end_with(320);
    const double coarse_error = (end_with(40) - fine).norm();
    EXPECT_LT(coarse_error, 1e-3) << name;
    EXPECT_LT((end_with(80) - fine).norm(), coarse_error / 4) << name;
  }
}

TEST(Plant, BlueRov2HeavyReachesItsMeasuredTopSpeeds) {
  const Vec3 loads(85, 85, 120), measured(0.72, 0.63, 0.71);
  for (int axis = 0; axis < 3; ++axis) {
    Plant plant(untethered("bluerov2-heavy"), {}, 0, deep);
    const pilot::Allocator allocator(plant.model().propulsion);
    EXPECT_NEAR(allocator.reach(Vec6::Unit(axis)), loads[axis], 0.01 * loads[axis]);
    for (int i = 0; i < 150; ++i) {
      // The attitude is held, as the autopilot held it in the pool.
      const marine::BodyState& body = plant.truth().body;
      const Vec3 moment = -15 * rotation_log(body.R_WB) - 4 * body.nu_B.tail<3>();
      plant.step(allocator.allocate(stacked(loads[axis] * Vec3::Unit(axis), moment)).thrusts, 0.02);
    }
    RecordProperty("speed_" + std::to_string(axis), std::to_string(plant.truth().body.nu_B[axis]));
    EXPECT_NEAR(plant.truth().body.nu_B[axis], measured[axis], 0.05 * measured[axis]);
  }
}

TEST(Plant, ThrustIsDelayedLaggedAndLostOnFailure) {
  Vehicle vehicle = ideal();
  vehicle.thruster = {.dead_band = 3, .lag = 0.2, .delay = 0.07};
  Plant plant(vehicle, {}, 0, deep);
  const Thrusts demand = 500 * Thrusts::Unit(6, 0) + 2.9 * Thrusts::Unit(6, 1);
  plant.step(demand, 0.05);
  EXPECT_EQ(plant.truth().thrusts[0], 0);
  plant.step(demand, 0.22);
  EXPECT_NEAR(plant.truth().thrusts[0], 100 * (1 - std::exp(-1)), 1e-6);
  EXPECT_NEAR(plant.truth().body.nu_B[0], 100 * 0.2 * std::exp(-1) / 25, 1e-5);
  EXPECT_EQ(plant.truth().thrusts[1], 0);
  plant.fail_thruster(0);
  plant.step(demand, 0.3);
  EXPECT_EQ(plant.truth().thrusts[0], 0);
  EXPECT_THROW(plant.step(Thrusts::Constant(6, NAN), 0.05), Diverged);
}

TEST(Plant, FloatsAtTheSurfaceAndRestsOnTheBed) {
  Vehicle vehicle = untethered("bluerov2");
  Plant light(vehicle, {}, 0, {{0, 0, 0.3}});
  light.step(Thrusts::Zero(6), 20);
  EXPECT_NEAR(light.truth().body.p_W.z(), 0.254 * (0.5 - 2 / (10.5 * standard_gravity + 2)), 1e-3);
  vehicle.hull.net_buoyancy = -20;
  Plant heavy(vehicle, {.depth = 3}, 0, {{0, 0, 2}});
  heavy.step(Thrusts::Zero(6), 10);
  EXPECT_NEAR(heavy.truth().body.p_W.z(), 3 - 0.127, 0.01);
}

TEST(Plant, ACopyIsASnapshotAndAResetStartsAfresh) {
  Plant plant(files::load<Vehicle>("sy-ii"), files::load<marine::Sea>("swell"), 4);
  const Thrusts demand = Thrusts::LinSpaced(6, 10, 30);
  plant.step(demand, 1);
  Plant copy = plant;
  plant.step(demand, 1);
  copy.step(demand, 1);
  EXPECT_EQ(plant.truth().body.p_W, copy.truth().body.p_W);
  plant.reset({});
  plant.step(demand, 1);
  plant.step(demand, 1);
  EXPECT_EQ(plant.truth().tether_wrench_B, copy.truth().tether_wrench_B);
  EXPECT_LT(
      (plant.tether_points(9).back() - plant.truth().body.position_of({-0.3, 0, -0.25})).norm(),
      1e-9);
}

TEST(Plant, AnyTetherStopsTheVehicleAndThenCarriesItsThrust) {
  SKIP_WHEN_SANITIZED();
  for (const double stiffness : {3e3, 2e5, 3e7}) {
    for (const double length : {1.0, 10.0}) {
      Vehicle vehicle = untethered("bluerov2-heavy");
      vehicle.hull.net_buoyancy = 0;
      vehicle.tow_point = {-0.2, 0, 0};
      vehicle.tether = {.length = length,
                        .wet_weight = 0,
                        .stiffness = stiffness,
                        .top_W = {0.3 - length, 0, 50}};
      Plant plant(vehicle, {}, 0, deep);
      plant.step(thrusts_for(plant, 60 * Vec6::Unit(0)), 40);
      EXPECT_NEAR(plant.truth().tether_wrench_B[0], -60, 15)
          << stiffness << " N, " << length << " m";
      EXPECT_NEAR(plant.truth().body.p_W.x(), 0.5 + 60 * length / stiffness, 0.02);
      // The hull's 20 kg arrive at under 0.62 m/s.
      EXPECT_LT(plant.truth().peak_tension, 120 + 0.62 * std::sqrt(21 * stiffness / length));
    }
  }
}

TEST(Holding, WithoutATetherTheLimitIsTheTopSpeed) {
  Vehicle vehicle = untethered("sy-ii");
  vehicle.arm.reset();
  const Holding holding(vehicle, {.current = 0.5}, deep.p_W, 1);
  EXPECT_NEAR(holding.margin(0.5, 0), 1 - (27.65 * 0.5 + 90 * 0.25) / 300, 1e-6);
  EXPECT_NEAR(holding.limit(pi / 2), (std::sqrt(47.26 * 47.26 + 4 * 140 * 300) - 47.26) / 280,
              0.005);
  EXPECT_LE(holding.least_margin(), holding.margin(0.5, pi / 2));
}

TEST(Holding, ALongTetherTakesItsShare) {
  SKIP_WHEN_SANITIZED();
  const Holding tethered(files::load<Vehicle>("sy-ii"), {}, deep.p_W, 0);
  EXPECT_LT(tethered.limit(0), 0.9 * Holding(untethered("sy-ii"), {}, deep.p_W, 0).limit(0));
  EXPECT_LT(tethered.tether_force(0.5, pi / 2).y(), -10)
      << "a current from starboard pulls to port";
}

TEST(Holding, WavesTakeTheirShareNearTheSurface) {
  Vehicle vehicle = untethered("sy-ii");
  vehicle.arm.reset();
  vehicle.hull.net_buoyancy = 0;
  vehicle.hull.linear_damping = vehicle.hull.quadratic_damping = Vec6::Zero();
  const marine::Sea sea{.wave_height = 0.5, .wave_period = 4};
  const double frequency = pi / 2;
  const double acceleration =
      0.25 * square(frequency) * std::exp(-2 * square(frequency) / standard_gravity);
  // Heave is the worst, with 100 kg displaced and 110 added.
  EXPECT_NEAR(Holding(vehicle, sea, {0, 0, 2}, 0).margin(0, 0), 1 - 210 * acceleration / 300, 0.01);
  EXPECT_NEAR(Holding(vehicle, sea, {0, 0, 50}, 0).margin(0, 0), 1, 1e-3);
}

TEST(Holding, APassivePitchGivesWayBeforeTheThrustersDo) {
  Vehicle vehicle = untethered("bluerov2");
  vehicle.hull.centre_of_buoyancy.z() = -0.01;
  for (marine::Thruster& thruster : vehicle.thrusters) thruster.position.z() = 0;
  // At 30 degrees, the Munk moment balances the righting moment.
  const double righting = 0.01 * (10.5 * standard_gravity + 2);
  EXPECT_NEAR(Holding(vehicle, {}, deep.p_W, 0).limit(0),
              std::sqrt(righting / ((14.57 - 5.5) * std::cos(radians(30)))), 0.01);
}

}  // namespace
}  // namespace truekeel::sim::rov
