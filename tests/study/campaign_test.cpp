#include "truekeel/study/campaign.hpp"

#include "support/support.hpp"

namespace truekeel::study {
namespace {

TEST(Campaign, GridPointsThatShouldBeWholeAre) {
  const Campaign campaign{.vary = {{.key = "units", .range = {8, 64}, .steps = 4, .log = true}}};
  for (int i = 0; i < 4; ++i) EXPECT_EQ(campaign.values(i)[0].as_number(), 8 << i);
}

}  // namespace
}  // namespace truekeel::study
