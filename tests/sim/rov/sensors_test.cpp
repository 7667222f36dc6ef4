#include "truekeel/sim/rov/sensors.hpp"

#include "support/support.hpp"
#include "truekeel/core/rotation.hpp"

namespace truekeel::sim::rov {
namespace {

template <class Sample>
struct Arrivals {
  std::vector<Sample> samples;
  std::vector<Nanos> ages;

  Arrivals(Sensors sensors, const SensedTruth& truth, double seconds) {
    for (Nanos now = 0; now < to_nanos(seconds); now += 50'000'000) {
      for (const pilot::Measurement& each : sensors.sample(now, truth)) {
        if (!std::holds_alternative<Sample>(each)) continue;
        samples.push_back(std::get<Sample>(each));
        ages.push_back(now - samples.back().time);
      }
    }
  }
};

TEST(Sensors, TheDvlKeepsItsRateDelayNoiseAndLeverArm) {
  marine::Sensors fitted;
  fitted.dvl.bias = fitted.dvl.scale = 0;
  fitted.dvl.r_B = {1, 0, 0};
  const Arrivals<pilot::DvlSample> dvl({fitted, {}, 1}, {.nu = {0.5, 0, 0, 0, 0, 0.2}}, 100);
  ASSERT_EQ(dvl.samples.size(), 500);
  EXPECT_EQ(dvl.ages, std::vector<Nanos>(500, 100'000'000));
  double squares = 0;
  for (const auto& sample : dvl.samples) squares += (sample.v_S - Vec3(0.5, 0.2, 0)).squaredNorm();
  EXPECT_NEAR(std::sqrt(squares / 1500), 0.01, 0.0006);
}

TEST(Sensors, AStillAccelerometerReadsUpwards) {
  marine::Sensors fitted;
  fitted.accelerometer.emplace().bias = 0;
  const SensedTruth nose_up{.R_WB = rotation_from_rpy({0, pi / 2, 0})};
  const Arrivals<pilot::AccelerometerSample> seen({fitted, {}, 1}, nose_up, 1);
  EXPECT_LT((seen.samples.back().f_B - Vec3(standard_gravity, 0, 0)).norm(), 0.15);
}

TEST(Sensors, OutliersAndDropoutsComeAtTheirShares) {
  marine::Sensors fitted;
  fitted.fixes = {.sampling = {20, 0}, .outliers = 0.1};
  const Arrivals<pilot::FixSample> fixes({fitted, {.dropouts = 0.25}, 2}, {}, 100);
  EXPECT_NEAR(fixes.samples.size(), 1500, 60);
  const auto is_wild = [](const pilot::FixSample& fix) { return fix.p_W.norm() > 1.3; };
  EXPECT_NEAR(std::ranges::count_if(fixes.samples, is_wild), 150, 40);
}

TEST(Sensors, ALostLockLooksAsTheScenarioSays) {
  using Track = pilot::DvlSample::Track;
  using LostLock = SensorFaults::LostLock;
  const auto during = [](LostLock style) {
    const SensedTruth truth{.nu = Vec6::Unit(0), .current_W = {0.4, 0, 0}};
    const SensorFaults faults{.lock_lost_at = {0}, .lost_lock = style};
    return Arrivals<pilot::DvlSample>({{}, faults, 3}, truth, 1).samples;
  };
  EXPECT_TRUE(during(LostLock::silent).empty());
  EXPECT_EQ(during(LostLock::flagged)[0].track, Track::lost);
  EXPECT_EQ(during(LostLock::zeros)[0].track, Track::bottom);
  EXPECT_EQ(during(LostLock::zeros)[0].v_S, Vec3::Zero());
  EXPECT_EQ(during(LostLock::water)[0].track, Track::water);
  EXPECT_NEAR(during(LostLock::water)[0].v_S.x(), 0.6, 0.05);
}

}  // namespace
}  // namespace truekeel::sim::rov
