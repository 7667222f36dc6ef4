#include "truekeel/report/series.hpp"

#include <algorithm>
#include <cmath>

namespace truekeel::report {

Series over_time(const Stream& stream, std::string_view channel, std::string name, double scale,
                 Series::Style style) {
  Series series{std::move(name), stream.seconds(), stream.column(channel), style};
  for (double& y : series.y) y *= scale;
  return series;
}

void PeakKeeper::Stretch::absorb(const Stretch& later) {
  if (std::isnan(low.y) || later.low.y < low.y) low = later.low;
  if (std::isnan(high.y) || later.high.y > high.y) high = later.high;
}

void PeakKeeper::add(double x, double y) {
  const Stretch sample{{x, y}, {x, y}};
  if (room_in_last_ > 0) {
    stretches_.back().absorb(sample);
    --room_in_last_;
    return;
  }
  if (stretches_.size() >= most_stretches_ && stretches_.size() % 2 == 0) {
    for (std::size_t i = 0; i < stretches_.size() / 2; ++i) {
      stretches_[i] = stretches_[2 * i];
      stretches_[i].absorb(stretches_[2 * i + 1]);
    }
    stretches_.resize(stretches_.size() / 2);
    stretch_length_ *= 2;
  }
  stretches_.push_back(sample);
  room_in_last_ = stretch_length_ - 1;
}

Series PeakKeeper::series(std::string name, Series::Style style) const {
  Series result{std::move(name), {}, {}, style};
  for (const Stretch& stretch : stretches_) {
    const auto [first, second] = std::minmax(
        stretch.low, stretch.high, [](const Sample& a, const Sample& b) { return a.x < b.x; });
    result.x.push_back(first.x);
    result.y.push_back(first.y);
    if (second.x == first.x && !(second.y > first.y)) continue;
    result.x.push_back(second.x);
    result.y.push_back(second.y);
  }
  return result;
}

}  // namespace truekeel::report
