#include <algorithm>
#include <cmath>

#include "support/support.hpp"
#include "truekeel/report/series.hpp"

namespace truekeel::report {
namespace {

TEST(PeakKeeper, KeepsSingleSampleSpikesInOrder) {
  PeakKeeper keeper(100);
  for (int i = 0; i < 100003; ++i) keeper.add(i, i == 777 ? 9 : i == 100002 ? -9 : std::sin(i));
  const Series kept = keeper.series("");
  EXPECT_LE(kept.x.size(), 100U);
  EXPECT_TRUE(std::ranges::is_sorted(kept.x));
  EXPECT_EQ(kept.x[std::ranges::max_element(kept.y) - kept.y.begin()], 777);
  EXPECT_EQ(kept.y.back(), -9);
}

TEST(Page, AnHoursSeriesIsThinnedAndKeepsItsPeak) {
  Series series{"tension"};
  for (int i = 0; i < 360000; ++i) {
    series.x.push_back(i * 0.01);
    series.y.push_back(i == 123457 ? 98765.4 : std::sin(i));
  }
  Page page;
  const std::size_t empty_size = html(page).size();
  page.add(Plot{"", "", {series}});
  const std::string text = html(page);
  EXPECT_LT(text.size() - empty_size, 150'000U);
  EXPECT_NE(text.find("98765.4"), std::string::npos);
}

TEST(Page, MarkupStaysText) {
  const std::string evil = "</script><img src=x>";
  Page page{evil, evil, {{evil, evil, evil, evil}}, {}, evil};
  page.add(Heading{evil});
  page.add(Table{evil, {evil}, {{evil}}});
  page.add(Plot{.title = evil, .series = {{evil}}, .x_marks = {{evil}}});
  page.add(Replay{.title = evil, .events = {{evil}}});
  EXPECT_EQ(html(page).find("<img src=x"), std::string::npos);
}

}  // namespace
}  // namespace truekeel::report
