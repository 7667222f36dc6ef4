#include "truekeel/marine/sea.hpp"

#include "support/support.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::marine {
namespace {

TEST(Jonswap, HoldsTheSignificantHeightForEveryGamma) {
  for (const double gamma : {1.0, 2.0, 3.3, 7.0, 10.0}) {
    double m0 = 0;
    for (int i = 20; i < 2000; ++i) m0 += 0.005 * jonswap(0.005 * i, 2, 8, gamma);
    EXPECT_NEAR(4 * std::sqrt(m0), 2, 0.01) << gamma;
  }
}

TEST(Jonswap, HasThePublishedPeakAndWidths) {
  const double peak = 2 * pi / 8;
  EXPECT_NEAR(jonswap(peak, 2, 8, 1), 5.0 / 16 * 4 / peak * std::exp(-1.25), 1e-12);
  const auto enhancement = [&](double ratio) {
    return jonswap(ratio * peak, 2, 8, 3.3) / jonswap(ratio * peak, 2, 8, 1);
  };
  EXPECT_NEAR(enhancement(1) / enhancement(3), 3.3, 1e-9);
  EXPECT_NEAR(enhancement(0.93) / enhancement(3), std::pow(3.3, std::exp(-0.5)), 1e-9);
  EXPECT_NEAR(enhancement(1.09) / enhancement(3), std::pow(3.3, std::exp(-0.5)), 1e-9);
}

TEST(Water, ARegularWaveIsAirys) {
  const double frequency = 2 * pi / 7, k = wave_number(frequency, 12), time = 86000.3;
  EXPECT_NEAR(standard_gravity * k * std::tanh(k * 12), square(frequency), 1e-12);
  const Water water({.depth = 12,
                     .spectrum = Sea::Spectrum::regular,
                     .wave_height = 2,
                     .wave_period = 7,
                     .wave_heading = pi / 2},
                    0);
  const Vec3 p(3, 11, 5);
  const double phase = k * p.y() - frequency * time;
  const Flow flow = water.flow(p, time);
  EXPECT_NEAR(water.elevation(p, time), std::cos(phase), 1e-6);
  EXPECT_NEAR(flow.velocity_W.x(), 0, 1e-6);
  EXPECT_NEAR(flow.velocity_W.y(),
              frequency * std::cosh(7 * k) / std::sinh(12 * k) * std::cos(phase), 1e-6);
  EXPECT_NEAR(flow.velocity_W.z(),
              -frequency * std::sinh(7 * k) / std::sinh(12 * k) * std::sin(phase), 1e-6);
  EXPECT_NEAR(water.pressure_depth(p, time),
              5 + std::cosh(7 * k) / std::cosh(12 * k) * std::cos(phase), 1e-6);
}

TEST(Water, ARandomSeaHasItsHeightAndSpread) {
  const Water water({.wave_height = 1,
                     .wave_period = 6,
                     .wave_heading = 0,
                     .wave_spread = radians(30),
                     .wave_components = 64},
                    3);
  constexpr int count = 1500;
  double variance = 0;
  Vec3 speeds = Vec3::Zero();
  for (int i = 0; i < count; ++i) {
    variance += square(water.elevation(Vec3::Zero(), 7.7 * i)) / count;
    speeds += water.flow(Vec3::Zero(), 7.7 * i).velocity_W.cwiseAbs2();
  }
  EXPECT_NEAR(4 * std::sqrt(variance), 1, 0.04);
  // The mean of sin^2 for normal directions.
  EXPECT_NEAR(speeds.y() / speeds.z(), (1 - std::exp(-2 * square(radians(30)))) / 2, 0.08);
}

TEST(Water, AccelerationIsTheRateOfVelocity) {
  const Water water(files::load<Sea>("swell"), 5);
  const Vec3 p(4, -7, 1.5);
  const Vec3 rate = (water.flow(p, 9.005).velocity_W - water.flow(p, 8.995).velocity_W) / 0.01;
  EXPECT_GT(rate.norm(), 0.02);
  EXPECT_LT((water.flow(p, 9).acceleration_W - rate).norm(), 1e-4);
}

TEST(Water, TheCurrentFollowsItsHeadingAndProfile) {
  const Water water({.current = 2,
                     .current_heading = pi / 2,
                     .profile_depths = {10, 30},
                     .profile_shares = {1, 0.2}},
                    0);
  EXPECT_LT((water.flow({0, 0, 3}, 0).velocity_W - Vec3(0, 2, 0)).norm(), 1e-12);
  EXPECT_NEAR(water.current(20).y(), 1.2, 1e-12);
  EXPECT_NEAR(water.current(99).y(), 0.4, 1e-12);
}

TEST(Sea, RefusesAWaveThatWouldBreak) {
  EXPECT_TRUE(test::refuses([] { files::load<Sea>("tank", Value::table({{"wave_height", 3.3}})); },
                            {"wave_height", "breaking"}));
}

}  // namespace
}  // namespace truekeel::marine
