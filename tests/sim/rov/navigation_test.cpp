#include "support/navigation_trials.hpp"
#include "support/support.hpp"
#include "truekeel/pilot/navigation/smoother.hpp"

namespace truekeel::test {
namespace {

TEST(Navigation, HoldsFifteenCentimetresForAnHourOnFixesWithOutliers) {
  SKIP_WHEN_SANITIZED();
  Dive dive("sy-ii", "tide", 3600, 100);
  dive.vehicle.sensors.fixes.emplace();
  Accuracy accuracy;
  accuracy.add(dive, 100);
  EXPECT_LT(accuracy.position.root(), 0.15);
}

// The errors at the ends of independent runs: the sum of their normalised squares is chi-square
// with 3 x 40 degrees of freedom, whose central 99% runs from 83.9 to 163.6.
TEST(Navigation, StatedUncertaintyPassesAChiSquareTest) {
  SKIP_WHEN_SANITIZED();
  for (const char* vehicle : {"sy-ii", "bluerov2-heavy"}) {
    Dive dive(vehicle, "tide", 60, 101);
    for (const bool has_fixes : {false, true}) {
      if (has_fixes) dive.vehicle.sensors.fixes.emplace();
      double position = 0;
      Accuracy throughout;
      for (std::uint64_t seed = 100; seed < 140; ++seed) {
        double last = 0;
        dive.navigate(seed, [&](const auto& truth, const pilot::Estimate& estimate) {
          const Vec3 miss = estimate.p_W - truth.p_W;
          last = miss.dot(estimate.p_covariance.inverse() * miss);
        });
        position += last;
        if (seed < 104) throughout.add(dive, seed);
      }
      EXPECT_GT(position, 83.9) << vehicle << has_fixes;
      EXPECT_LT(position, 163.6) << vehicle << has_fixes;
      EXPECT_NEAR(throughout.normalised_velocity.value(), 3, 0.8) << vehicle << has_fixes;
    }
  }
}

TEST(Navigation, BridgesTenSecondsWithUnderHalfTheErrorOfHoldingTheVelocity) {
  SKIP_WHEN_SANITIZED();
  using LostLock = sim::rov::SensorFaults::LostLock;
  for (const char* vehicle : {"sy-ii", "bluerov2-heavy"}) {
    Dive dive(vehicle, "tide", 110, 102);
    for (const LostLock style :
         {LostLock::flagged, LostLock::zeros, LostLock::silent, LostLock::water}) {
      dive.faults = {.lock_lost_at = {20, 45, 70, 95}, .lost_lock = style};
      Bridging bridging;
      bridging.add(dive, 102);
      EXPECT_LT(bridging.ours.root(), 0.5 * bridging.held_in_world.root()) << vehicle;
      EXPECT_LT(bridging.ours.root(), 0.5 * bridging.held_in_body.root()) << vehicle;
    }
  }
}

TEST(Navigation, FindsTheCurrentWithoutAMeterAndShrugsOffBadSamples) {
  SKIP_WHEN_SANITIZED();
  Dive dive("bluerov2-heavy", "tide", 120, 103);
  ASSERT_FALSE(dive.vehicle.sensors.adcp);
  dive.faults = {.dropouts = 0.1, .dvl_outliers = 0.05};
  Accuracy accuracy;
  accuracy.add(dive, 103);
  EXPECT_LT(accuracy.current.root(), 0.1);  // Of 0.4 m/s.
  EXPECT_LT(accuracy.velocity.root(), 0.015);
}

TEST(Navigation, OneCalibrationDiveHalvesTheDrift) {
  SKIP_WHEN_SANITIZED();
  Dive first("sy-ii", "tank", 600, 104);
  Dive second("sy-ii", "tide", 200, 105);
  first.vehicle.sensors.fixes.emplace();
  Accuracy calibrating, plain, calibrated;
  for (std::uint64_t sensors = 104; sensors < 108; ++sensors) {
    second.navigation = {.calibration = calibrating.add(first, sensors)};
    calibrated.add(second, sensors, sensors + 1000);
    second.navigation = {.calibrate = false};
    plain.add(second, sensors, sensors + 1000);
  }
  EXPECT_LT(calibrated.position.root(), 0.5 * plain.position.root());
}

TEST(Navigation, SmoothingBeatsFilteringAndEndsWhereItDoes) {
  using namespace pilot::navigation;
  Dive dive("bluerov2-heavy", "swell", 15, 106);
  dive.vehicle.sensors = {.dvl = {.sampling = {5, 0}}};
  sim::rov::Sensors sensors(dive.vehicle.sensors, {.lock_lost_at = {8}, .lock_lost_for = 2}, 106);
  std::vector<Step> filed;
  for (std::size_t i = 0; i < dive.moments.size(); ++i) {
    Step& step = filed.emplace_back(Step{Dive::time_of(i)});
    for (const pilot::Measurement& sample : dive.sense(sensors, i)) step.add(sample);
  }

  const Filter filter({}, dive.vehicle.sensors, std::nullopt);
  const Steps steps{filed.size(), [&](std::size_t i) { return filed[i]; }};
  std::vector<pilot::Estimate> forward(filed.size());
  filter_all(filter, steps, Vec2::Zero(),
             [&](std::size_t i, const auto& each) { forward[i] = each; });
  Mean filtered, smoothed, normalised;
  smooth_all(filter, steps, Vec2::Zero(), [&](std::size_t i, const pilot::Estimate& each) {
    const Vec3 true_v = dive.moments[i].truth().nu.head<3>();
    const Vec3 slip = each.nu.head<3>() - true_v;
    filtered.add((forward[i].nu.head<3>() - true_v).squaredNorm());
    smoothed.add(slip.squaredNorm());
    normalised.add(slip.dot(each.v_covariance.inverse() * slip));
    EXPECT_LE(each.v_covariance.trace(), forward[i].v_covariance.trace() + 1e-12);
    if (i + 1 == filed.size()) {
      EXPECT_EQ(each.p_W, forward[i].p_W);
    }
  });
  EXPECT_LT(smoothed.root(), 0.7 * filtered.root());
  EXPECT_NEAR(normalised.value(), 3, 1.5);
}

}  // namespace
}  // namespace truekeel::test
