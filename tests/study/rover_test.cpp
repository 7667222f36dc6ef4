#include <numeric>

#include "support/support.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/guard/learned.hpp"
#include "truekeel/guard/replay.hpp"
#include "truekeel/study/baselines.hpp"
#include "truekeel/study/rover_trials.hpp"
#include "truekeel/study/tip_learning.hpp"

namespace truekeel::study {
namespace {

/// Six seconds of a rover that rocks, and from the third on rolls at `rate`.
Trace rolling(double rate, std::uint64_t seed) {
  Random random(seed);
  Trace log;
  sim::rover::add_log_streams(log, {});
  for (int i = 0; i < 600; ++i) {
    const double t = i / 100.0;
    const double roll = 0.05 * std::sin(9 * t) + rate * std::max(t - 3, 0.0);
    const Vec3 gyro(0.45 * std::cos(9 * t) + (t > 3 ? rate : 0), 0, 0.2 * std::sin(20 * t));
    const auto noise = [&] {
      return Vec3(Vec3::NullaryExpr([&] { return random.normal(0, 0.002); }));
    };
    const Vec3 accel = standard_gravity * Vec3(0, std::sin(roll), std::cos(roll));
    sim::rover::append_to_log(log, {{to_nanos(t), gyro + noise(), accel + noise()}}, {0.5});
  }
  return log;
}

std::shared_ptr<guard::Model> asguard() {
  return std::make_shared<guard::Model>(
      guard::Model{.vehicle = files::load<sim::rover::Rover>("asguard").vehicle});
}

std::vector<double> scores(const std::shared_ptr<guard::Model>& model,
                           std::unique_ptr<guard::Detector> detector, const Trace& log) {
  guard::Guard guard(model, "none");
  guard.add(std::move(detector), {}, false);
  std::vector<double> all;
  guard.on_tick = [&](const guard::Guard& now) { all.push_back(now.watches()[0].score.value); };
  guard::replay(log, guard);
  return all;
}

TEST(Baselines, HoldLastIsItsDefinitionAndALinearForecastBeatsItOnASine) {
  const std::vector logs{rolling(0, 1), rolling(0, 2), rolling(0, 3)};
  const Trace unseen = rolling(0, 4);
  const std::vector<double> wz = unseen.at("imu").column("wz");
  double expected = 0;
  for (int step = 1; step <= 5; ++step) expected += std::abs(wz[195 + step] - wz[195]) / 5;
  EXPECT_NEAR(scores(asguard(), hold_last_detector(), unseen)[200], expected, 1e-9);
  EXPECT_LT(scores(asguard(), linear_detector(*asguard(), logs), unseen)[200], expected / 5);
}

TEST(TipLearning, TipsToTheRightTeachTipsToTheLeft) {
  const auto model = asguard();
  std::vector<Trace> driving;
  std::vector<Tip> tips;
  for (int i = 0; i < 6; ++i) {
    driving.push_back(rolling(0.02 * i, i));
    tips.push_back({rolling(0.4, 10 + i), 5.9, 4.8, false, "bank"});
  }
  const TipLearningSettings settings{.steps = 200, .rounds = 2};
  model->classifiers.emplace(guard::learned_name,
                             learn_last_saves({*model, driving, tips}, settings));
  EXPECT_GT(scores(model, guard::make_learned(*model), rolling(-0.4, 20))[470], 2);
  EXPECT_LT(scores(model, guard::make_learned(*model), rolling(-0.05, 21))[470], -2);
  EXPECT_TRUE(test::refuses([&] { learn_last_saves({*model, driving, tips, "bank"}, settings); },
                            {"needs both tips"}));

  const auto detector = guard::make_learned(*model);
  const guard::Observation reversing{.dt = 0.01, .settled = true, .speed = -0.3};
  EXPECT_EQ(test::allocations_in([&] { detector->update(reversing); }), 0);
  EXPECT_TRUE(std::isnan(detector->update(reversing).value));
}

TEST(RoverTrials, HazardsComeInEqualNumbersWhateverTheThreads) {
  SKIP_WHEN_SANITIZED();
  const auto model = asguard();
  model->thresholds = model->combined = {{"margin", radians(-6)}};
  const std::vector<Contender> field{{"none", guard::Guard(model, "none")},
                                     {"combined", guard::Guard(model)}};
  const auto tallies = [&](int jobs) {
    return run_trials({files::load<sim::rover::Rover>("asguard")}, field, {6, 0.01}, 0, {jobs})
        .tallies;
  };
  const std::vector<Tally> one = tallies(1);
  const int tips = std::accumulate(one[0].tips.begin(), one[0].tips.end(), 0);
  EXPECT_GE(tips, 6);
  EXPECT_EQ((tips + one[0].survivable) % 6, 0);
  EXPECT_EQ(one[0].prevented, (std::array<int, 6>{}));
  EXPECT_GT(one[1].prevented[0], 0);
  EXPECT_EQ(one[1].leads, tallies(3)[1].leads);
}

}  // namespace
}  // namespace truekeel::study
