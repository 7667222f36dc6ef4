#include "truekeel/study/calibration.hpp"

#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/guard/replay.hpp"
#include "truekeel/study/driving.hpp"
#include "truekeel/study/score_record.hpp"

namespace truekeel::study {
namespace {

/// At 10 Hz, so that hours are cheap.
guard::Model slow_model() {
  guard::Model model;
  model.settings.rate = 10;
  return model;
}

/// `sample(t)` gives the roll, the yaw rate and the vertical shake.
Trace run_of(double seconds, double rate, const std::function<Vec3(double)>& sample) {
  Trace run;
  Stream& imu = run.add("imu", {{"wx"}, {"wy"}, {"wz"}, {"ax"}, {"ay"}, {"az"}});
  double last_roll = sample(0).x();
  for (int i = 0; i < seconds * rate; ++i) {
    const Vec3 now = sample(i / rate);
    imu.append(to_nanos(i / rate), {(now.x() - last_roll) * rate, 0, now.y(), 1e-3 * (i % 2),
                                    9.8 * std::sin(now.x()), 9.8 * std::cos(now.x()) + now.z()});
    last_roll = now.x();
  }
  return run;
}

struct YawRate : guard::Copyable<YawRate> {
  guard::Score update(const guard::Observation& now) override { return {now.imu.gyro.z()}; }
};

// Exponential scores of mean m pass x at 36000 exp(-x / m) an hour.
TEST(Calibration, MeetsTheBudgetOnAKnownDistributionWithLittleOrMuchDriving) {
  SKIP_WHEN_SANITIZED();
  for (const auto& [hours, budget] : {std::pair(0.2, 2.0), std::pair(0.5, 60.0)}) {
    std::vector<double> rates;
    for (int seed = 0; seed < 9; ++seed) {
      Random random(seed);
      const std::array runs{run_of(hours * 3600, 10, [&](double) {
        return Vec3(0, -0.05 * std::log(1 - random.uniform()), 0);
      })};
      const double level = calibrate_detector(slow_model(), YawRate(), "yaw", runs, {budget}).base;
      rates.push_back(36000 * std::exp(-level / 0.05));
    }
    std::ranges::sort(rates);
    EXPECT_LT(rates[5], budget) << hours;
    EXPECT_GT(rates[4], budget / 8) << hours;
  }
}

TEST(Calibration, NoBudgetLoosensALimitPastThePhysicalOne) {
  guard::Model model = slow_model();
  model.vehicle.tip_angles = {0.5, 0.5, 0.5, 0.5};
  const std::array steep{
      run_of(300, 10, [](double t) { return Vec3(0.55 * std::sin(t / 5), 0, 0); })};
  const Calibrated combined = calibrate(model, steep, 0, {0.01}).front();
  EXPECT_LE(model.combined.front().at(100), 0);
  EXPECT_LE(model.threshold("tilt").at(100), 0.5);
  EXPECT_TRUE(combined.at_ceiling);
  EXPECT_GT(combined.stops, 10);

  const std::array flat{run_of(360, 10, [](double) { return Vec3::Zero(); })};
  EXPECT_NEAR(calibrate(model, flat, 0, {}).front().upper_per_h, -std::log(0.05) / 0.1, 0.1);
}

TEST(Calibration, AnExtraMemberGetsOnlyTheStopsThatTheMarginLeaves) {
  guard::Model alone = slow_model();
  alone.vehicle.tip_angles = {0.6, 0.8, 0.8, 0.8};
  guard::Model joined = alone;
  // The margin fears the leans to the left, and tilt the larger ones to the right.
  const std::array leans{run_of(1200, 10, [](double t) {
    const int lean = static_cast<int>(t / 30);
    const double size = lean % 2 == 0 ? 0.53 + 0.001 * lean : -0.48 - 0.001 * lean;
    return Vec3(size * square(std::sin(pi * t / 30)), 0, 0);
  })};
  const int allowed = 6;  // In a third of an hour, at 30 an hour and 80% confidence.
  EXPECT_GT(calibrate(alone, leans, 0, {30}).front().stops, allowed / 2);
  EXPECT_LE(calibrate(joined, leans, 0, {30}, {"tilt"}).front().stops, allowed);
  ASSERT_EQ(joined.combined.size(), 2);
  EXPECT_EQ(joined.combined[0].base, alone.combined[0].base);
  EXPECT_GT(joined.combined[1].base, joined.threshold("tilt").base);
}

TEST(Calibration, TheTerrainThresholdIsTighterOnSmoothGround) {
  guard::Model model = slow_model();
  model.forecaster = nn::Model::random({.window = 2, .horizon = 1, .units = 4}, 6, 0);
  Random random;
  std::vector<Trace> runs;
  for (const double rough : {0.2, 1.0}) {
    runs.push_back(run_of(900, 10, [&](double) {
      return Vec3(0, rough * random.uniform(-0.9, 0.9), rough * random.normal(0, 3));
    }));
  }
  calibrate(model, runs, 0, {20});
  const guard::Threshold& fixed = model.threshold("forecast");
  const guard::Threshold& following = model.threshold("terrain-forecast");
  EXPECT_EQ(fixed.per_roughness, 0);
  EXPECT_LT(following.at(0.5), 0.85 * fixed.base);
  EXPECT_GT(following.at(2.4), 0.9 * fixed.base);
}

TEST(ScoreRecord, CountsOneStopForPeaksThatAreClose) {
  ScoreRecord record;
  for (int i = 0; i < 300; ++i) record.add(0.1, i == 50 ? 3 : i == 80 ? 2 : i == 200 ? 1 : 0, 0);
  EXPECT_EQ(record.peaks(0), (std::vector{3.0, 1.0}));
  EXPECT_EQ(ScoreRecord::stops_in(record.alarms({"", 0.5})), 2);
}

TEST(Driving, LeavesOutCarryingButNotRoughGround) {
  Random random;
  const Trace run = run_of(60, 100, [&](double t) {
    const bool carried = t > 10 && t < 20;
    const double sway = carried || t > 40 ? 0.2 * std::sin(pi * t) : 0;
    return Vec3(sway, 0, carried ? std::sin(12 * t) : random.normal(0, 1));
  });
  std::vector<LeftOut> left_out;
  const std::vector<Trace> kept = driving_in(run, 0, {}, left_out);
  ASSERT_EQ(left_out.size(), 1);
  EXPECT_EQ(left_out[0].why, "carried");
  EXPECT_LT(to_seconds(left_out[0].from), 11);
  EXPECT_GT(to_seconds(left_out[0].until), 20);
  EXPECT_NEAR(total_duration(kept), 47, 1.5);
}

TEST(Driving, LeavesOutAFrozenImuButRefusesAWeakGyro) {
  Random random;
  const Trace onto_slope = run_of(60, 100, [&](double t) {
    return Vec3(0.35 * std::clamp(t - 40, 0.0, 1.0), random.normal(0, 0.002), random.normal(0, 1));
  });
  std::vector<LeftOut> left_out;

  Trace frozen = onto_slope;
  for (std::size_t row = 2000; row < 2600; ++row) {
    std::ranges::copy(std::array{0., 0., 0., 0., 3., 9.3}, &frozen.find("imu")->values[6 * row]);
  }
  driving_in(frozen, 0, {}, left_out);
  ASSERT_EQ(left_out.size(), 1);
  EXPECT_EQ(left_out[0].why, "IMU frozen");

  Trace weak = onto_slope;
  for (std::size_t row = 0; row < 6000; ++row) weak.find("imu")->values[6 * row] *= radians(1);
  EXPECT_TRUE(test::refuses([&] { driving_in(weak, 0, {}, left_out); }, {"--units", "top_speed"}));
}

TEST(Driving, LevellingTurnsAnyGravityUp) {
  for (const Vec3& gravity : {Vec3(0, 0, -9.8), Vec3(0, 9.8, 0), Vec3(-6, 7, 1)}) {
    EXPECT_TRUE((levelling(gravity) * gravity.normalized()).isApprox(Vec3::UnitZ()));
  }
  EXPECT_TRUE(levelling({4.1, 0.2, 8.9}).isIdentity());
}

}  // namespace
}  // namespace truekeel::study
