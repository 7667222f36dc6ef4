#include "truekeel/study/statistics.hpp"

#include <cmath>

#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/core/units.hpp"
#include "truekeel/study/comparison.hpp"

namespace truekeel::study {
namespace {

TEST(Statistics, QuantilesMatchClosedFormsAndTables) {
  EXPECT_NEAR(student_quantile(0.975, 1), std::tan(pi * 0.475), 1e-9);
  EXPECT_NEAR(student_quantile(0.025, 2), -0.95 / std::sqrt(2 * 0.975 * 0.025), 1e-8);
  EXPECT_NEAR(student_quantile(0.975, 19), 2.093024, 1e-6);
  EXPECT_NEAR(student_quantile(0.975, 1e7), 1.959964, 1e-5);
  EXPECT_NEAR(chi_square_quantile(0.95, 2), -2 * std::log(0.05), 1e-9);
  EXPECT_NEAR(chi_square_quantile(0.95, 1), 3.841459, 1e-6);
  EXPECT_NEAR(chi_square_quantile(0.025, 100), 74.22193, 1e-4);
  EXPECT_NEAR(chi_square_quantile(0.5, 1e6), 1e6 - 2.0 / 3, 1e-2);
  EXPECT_EQ(quantile({4, 1, 2, 3}, 0.5), 2.5);
}

TEST(Statistics, SharesAndRatesHaveTheirTextbookIntervals) {
  const Interval share = share_interval(8, 10);
  EXPECT_NEAR(share.low, 0.4902, 1e-4);
  EXPECT_NEAR(share.high, 0.9433, 1e-4);
  EXPECT_NEAR(rate_interval(0, 2).high, -std::log(0.025) / 2, 1e-9);
  const Metrics stops{{"stops", 6, Metric::Kind::rate, 0.5}, {"stops", 2, Metric::Kind::rate, 3.5}};
  const Interval rate = pooled_interval(stops);
  EXPECT_EQ(rate.mean, 2.5);
  EXPECT_NEAR(rate.low, 4.7954 / 4, 1e-4);
  EXPECT_NEAR(rate.high, 18.3904 / 4, 1e-4);
}

TEST(Statistics, PairedRatesAreThoseOfThePooledCounts) {
  const auto run = [](double count, double hours) {
    return Outcome{{{"stops", count / hours, Metric::Kind::rate, hours}}};
  };
  const std::vector a{run(1, 0.1), run(0, 0.9)};
  const std::vector b{run(0, 0.1), run(2, 0.9)};
  const Paired paired = pair_up(a, b, "stops");
  EXPECT_NEAR(paired.ratio.mean, 0.5, 1e-12);
  EXPECT_NEAR(paired.difference.mean, -1, 1e-12);
}

TEST(Statistics, PairedIntervalsCoverTheTruthNineteenTimesInTwenty) {
  Random random(1);
  constexpr int trials = 300;
  int ratios = 0;
  int differences = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<Outcome> a;
    std::vector<Outcome> b;
    for (int seed = 0; seed < 6; ++seed) {
      const double luck = random.normal();
      a.push_back({{{"error", 5 + luck + random.normal(0, 0.3)}}});
      b.push_back({{{"error", 10 + luck + random.normal(0, 0.3)}}});
    }
    const Paired paired = pair_up(a, b, "error");
    ratios += static_cast<int>(paired.ratio.low < 0.5 && 0.5 < paired.ratio.high);
    differences += static_cast<int>(paired.difference.low < -5 && -5 < paired.difference.high);
  }
  EXPECT_NEAR(ratios, 0.95 * trials, 11);
  EXPECT_NEAR(differences, 0.95 * trials, 11);
}

}  // namespace
}  // namespace truekeel::study
