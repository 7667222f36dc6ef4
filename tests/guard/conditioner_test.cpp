#include "rig.hpp"

namespace truekeel::guard {
namespace {

using Ticks = std::vector<Conditioner::Tick>;

std::vector<ImuSample> sine(double rate, double frequency, double seconds, Nanos start = 0) {
  std::vector<ImuSample> samples;
  for (int i = 0; i < seconds * rate; ++i) {
    const double value = 0.5 * std::sin(2 * pi * frequency * i / rate);
    samples.push_back({start + to_nanos(i / rate), {value, 0, 0}, {0, 0, 9.8}});
  }
  return samples;
}

Ticks through(Conditioner& conditioner, const std::vector<ImuSample>& samples) {
  Ticks ticks;
  for (const ImuSample& sample : samples) {
    conditioner.push(sample);
    while (const auto tick = conditioner.pop()) ticks.push_back(*tick);
  }
  return ticks;
}

Ticks through(const std::vector<ImuSample>& samples) {
  Conditioner conditioner({});
  return through(conditioner, samples);
}

double gain(double rate, double frequency) {
  const Ticks ticks = through(sine(rate, frequency, 3));
  double power = 0;
  for (std::size_t i = 100; i < 200; ++i) power += square(ticks[i].sample.gyro.x()) / 100;
  return std::sqrt(2 * power) / 0.5;
}

TEST(Conditioner, PassesAStreamAtItsOwnRateUnchanged) {
  const auto samples = sine(100, 17, 2, 1432235497988949113);
  const Ticks ticks = through(samples);
  ASSERT_EQ(ticks.size(), samples.size());
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    EXPECT_EQ(ticks[i].sample.stamp, samples[i].stamp);
    EXPECT_EQ(ticks[i].sample.gyro, samples[i].gyro);
    EXPECT_EQ(ticks[i].first, i == 0);
  }
}

TEST(Conditioner, KeepsTheSignalAndRemovesWhatWouldAlias) {
  for (const double rate : {200.0, 333.0, 1000.0}) {
    EXPECT_NEAR(gain(rate, 5), 1, 0.01) << rate;
    EXPECT_LT(gain(rate, 95), 0.02) << rate;
  }
  // Butterworth's own figure, 1 / sqrt(1 + (f / 35)^8), where the input is too fast to warp it.
  EXPECT_NEAR(gain(4000, 45), 1 / std::sqrt(1 + std::pow(45.0 / 35, 8)), 0.005);
}

TEST(Conditioner, InterpolatesASlowJitteredStream) {
  Random random;
  std::vector<ImuSample> samples;
  for (int i = 0; i < 90; ++i) {
    const double t = i / 30.0 + random.uniform(-0.004, 0.004);
    samples.push_back({to_nanos(t), {t, 0, 0}});
  }
  const Ticks ticks = through(samples);
  EXPECT_NEAR(ticks.size(), 297, 2);
  for (const auto& tick : ticks) {
    EXPECT_NEAR(tick.sample.gyro.x(), to_seconds(tick.sample.stamp), 2e-6);
  }
}

TEST(Conditioner, SpreadsBurstsBackOverTheirHoles) {
  const auto even = sine(100, 2, 6);
  for (const Nanos spacing : {Nanos{0}, Nanos{20'000}}) {
    auto bursty = even;
    for (std::size_t i = 100; i < bursty.size(); ++i) {
      bursty[i].stamp = even[i / 10 * 10 + 9].stamp - (9 - static_cast<Nanos>(i % 10)) * spacing;
    }
    const Ticks ticks = through(bursty);
    ASSERT_NEAR(ticks.size(), even.size(), 2);
    for (std::size_t i = 0; i + 2 < even.size(); ++i) {
      ASSERT_NEAR(ticks[i].sample.gyro.x(), even[i].gyro.x(), 0.04) << i;
    }
  }
}

TEST(Conditioner, CountsDuplicatesAndStartsAfreshAfterAJump) {
  auto samples = sine(100, 2, 1);
  samples.insert(samples.begin() + 50, 3, samples[49]);
  for (const Nanos start : {2400 * ms, -900 * ms}) {
    std::ranges::copy(sine(100, 2, 1, start), std::back_inserter(samples));
  }
  Conditioner conditioner({});
  const Ticks ticks = through(conditioner, samples);
  EXPECT_EQ(conditioner.counts().duplicates, 3);
  EXPECT_EQ(conditioner.counts().gaps, 2);
  ASSERT_EQ(ticks.size(), 300);
  EXPECT_TRUE(ticks[100].first && ticks[200].first);
  EXPECT_EQ(ticks[200].sample.stamp, -900 * ms);
}

TEST(Conditioner, DropsALoneWildSampleButKeepsAStep) {
  auto samples = sine(100, 0, 1);
  samples[0].accel.y() = 900;
  samples[20].gyro.y() = 30;
  for (std::size_t i = 60; i < samples.size(); ++i) samples[i].gyro.y() = 5;
  Conditioner conditioner({});
  const Ticks ticks = through(conditioner, samples);
  EXPECT_EQ(conditioner.counts().wild, 2);
  ASSERT_EQ(ticks.size(), 99);
  for (const auto& tick : ticks) {
    EXPECT_EQ(tick.sample.gyro.y(), tick.sample.stamp < 600 * ms ? 0 : 5);
    EXPECT_EQ(tick.sample.accel.y(), 0);
  }
}

}  // namespace
}  // namespace truekeel::guard
