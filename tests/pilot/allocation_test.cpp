#include "truekeel/pilot/allocation.hpp"

#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/marine/vehicle.hpp"

namespace truekeel::pilot {
namespace {

marine::Propulsion propulsion(const char* vehicle) {
  return marine::Model(files::load<marine::Vehicle>(vehicle)).propulsion;
}

Vec6 random_wrench(Random& random, double force, Axes axes) {
  Vec6 wrench;
  for (int i = 0; i < 6; ++i) wrench(i) = axes[i] ? random.normal(0, i < 3 ? force : force / 4) : 0;
  return wrench;
}

TEST(Allocation, NamesTheAxesThatItCannotControl) {
  EXPECT_EQ(Allocator(propulsion("sy-ii")).controlled(), Axes("110111"));
  EXPECT_EQ(Allocator(propulsion("bluerov2")).controlled(), Axes("101111"));
  EXPECT_EQ(Allocator(propulsion("bluerov2-heavy")).controlled(), Axes("111111"));

  const Allocation roll = Allocator(propulsion("sy-ii")).allocate(5 * Vec6::Unit(3));
  EXPECT_TRUE(roll.thrusts.isZero());
  EXPECT_EQ(roll.shortfall, 5 * Vec6::Unit(3));
  EXPECT_FALSE(roll.saturated);
}

TEST(Allocation, IsThePseudoInverseWithinTheLimits) {
  const marine::Propulsion thrusters = propulsion("bluerov2-heavy");
  const Allocator allocator(thrusters);
  EXPECT_LT((MatX(allocator.mixing()) - pseudo_inverse(thrusters.matrix())).norm(), 1e-7);
}

TEST(Allocation, ReachesWhatTheLayoutAllows) {
  const Allocator allocator(propulsion("sy-ii"));
  EXPECT_NEAR(allocator.reach(Vec6::Unit(0)), 300, 1e-6);
  EXPECT_NEAR(allocator.reach(Vec6::Unit(4)), 2 * 0.3 * 150, 1e-6);
  // The pseudo-inverse alone stops at 152.5: the main pair must go on after the lateral pair.
  EXPECT_NEAR(allocator.reach(Vec6::Unit(5)), 2 * (0.25 + 0.3) * 150, 1e-6);
  EXPECT_TRUE(std::isinf(allocator.reach(Vec6::Zero())));
}

TEST(Allocation, OversizedDemandsKeepTheirDirection) {
  Random random(1);
  for (const char* vehicle : {"sy-ii", "bluerov2", "bluerov2-heavy"}) {
    const marine::Propulsion thrusters = propulsion(vehicle);
    const Allocator allocator(thrusters);
    for (int trial = 0; trial < 200; ++trial) {
      const Vec6 demand = random_wrench(random, 2000, allocator.controlled());
      const Allocation result = allocator.allocate(demand);
      Vec6 given = thrusters.wrench(thrusters.settled(result.thrusts));
      EXPECT_LT((given - result.wrench).norm(), 2 * thrusters.dead_band().sum());
      for (int i = 0; i < 6; ++i) given(i) = allocator.controlled()[i] ? result.wrench(i) : 0;
      EXPECT_NEAR(given.normalized().dot(demand.normalized()), 1, 1e-9);
      EXPECT_TRUE(result.saturated);
      EXPECT_LT((result.wrench + result.shortfall - demand).norm(), 1e-9);
      EXPECT_NEAR(std::min((thrusters.highest() - result.thrusts).minCoeff(),
                           (result.thrusts - thrusters.lowest()).minCoeff()),
                  0, 1e-9);
    }
  }
}

TEST(Allocation, ServesPriorityFirst) {
  const Allocator allocator(propulsion("sy-ii"), {{"yaw", "pitch"}});
  const Allocation result = allocator.allocate({5000, 0, 5000, 0, 30, 40});
  EXPECT_NEAR(result.wrench(5), 40, 1e-6);
  EXPECT_NEAR(result.wrench(4), 30, 1e-6);
  EXPECT_NEAR(result.wrench(2), 200, 1e-6);
  EXPECT_NEAR(result.wrench(0), 200, 1e-6);
  EXPECT_TRUE(test::refuses([] { validate(AllocationSettings{{"up"}}); }, {"priority", "heave"}));
}

TEST(Allocation, GoesOnWithoutAnyOneOfEightThrusters) {
  Random random(2);
  Allocator allocator(propulsion("bluerov2-heavy"));
  for (int lost = 0; lost < 8; ++lost) {
    EXPECT_EQ(test::allocations_in([&] { allocator.set_working(lost, false); }), 0);
    const Vec6 demand = random_wrench(random, 3, Axes().set());
    const Allocation result = allocator.allocate(demand);
    EXPECT_EQ(result.thrusts(lost), 0);
    EXPECT_LT((result.wrench - demand).norm(), 1e-7);
    allocator.set_working(lost, true);
  }
}

TEST(Allocation, KeepsDepthBeforePitchWhenAVerticalThrusterFails) {
  Allocator allocator(propulsion("sy-ii"));
  allocator.set_working(4, false);
  EXPECT_EQ(allocator.controlled(), Axes("100111"));
  const Allocation result = allocator.allocate(10 * Vec6::Unit(2));
  EXPECT_NEAR(result.wrench(2), 10, 1e-9);
  EXPECT_NEAR(result.shortfall(4), -3, 1e-9);
}

TEST(Allocation, GivesNothingForNonsenseOrWithoutThrusters) {
  Allocator allocator(propulsion("sy-ii"));
  EXPECT_TRUE(allocator.allocate(Vec6::Constant(NAN)).thrusts.isZero());
  EXPECT_TRUE(allocator.allocate(Vec6::Constant(INFINITY)).thrusts.isZero());
  for (int i = 0; i < 6; ++i) allocator.set_working(i, false);
  EXPECT_TRUE(allocator.allocate(Vec6::Ones()).thrusts.isZero());
}

}  // namespace
}  // namespace truekeel::pilot
