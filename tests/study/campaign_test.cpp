#include "truekeel/study/campaign.hpp"

#include "support/support.hpp"

namespace truekeel::study {
namespace {

TEST(Campaign, GridPointsThatShouldBeWholeAre) {
  const Campaign campaign{.vary = {{.key = "units", .range = {8, 64}, .steps = 4, .log = true}}};
  for (int i = 0; i < 4; ++i) EXPECT_EQ(campaign.values(i)[0].as_number(), 8 << i);
}

TEST(Campaign, ALevelWithoutAFailureIsNotCertainOfIt) {
  const Campaign campaign{.vary = {{.key = "speed", .range = {1, 2}, .steps = 2}}};
  const Scores prevented{Metric::Kind::share, {1, 1, 1, 0, 0, 0}, std::vector<double>(6, 1)};
  const Effect effect = effect_of(campaign, 0, prevented, 3);
  EXPECT_NEAR(effect.levels.at(0).interval.low, 0.4385, 1e-4);
  EXPECT_EQ(effect.explained, 1);
}

}  // namespace
}  // namespace truekeel::study
