#pragma once

#include <cstddef>
#include <string_view>

#include "truekeel/core/trace.hpp"
#include "truekeel/report/page.hpp"

namespace truekeel::report {

/// One channel, times `scale`, against seconds on the stream's clock.
Series over_time(const Stream& stream, std::string_view channel, std::string name, double scale = 1,
                 Series::Style style = Series::Style::line);

/// A line of any length in bounded memory. Beyond `most_points`, each stretch keeps its lowest and
/// highest sample.
class PeakKeeper {
 public:
  explicit PeakKeeper(std::size_t most_points = 12000) : most_stretches_(most_points / 2) {}

  void add(double x, double y);
  Series series(std::string name, Series::Style style = Series::Style::line) const;

 private:
  struct Sample {
    double x;
    double y;
  };
  struct Stretch {
    Sample low;
    Sample high;
    void absorb(const Stretch& later);
  };

  std::size_t most_stretches_;
  std::size_t stretch_length_ = 1;
  std::size_t room_in_last_ = 0;
  std::vector<Stretch> stretches_;
};

}  // namespace truekeel::report
