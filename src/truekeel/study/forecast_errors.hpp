#pragma once

#include <array>

#include "truekeel/core/table.hpp"
#include "truekeel/guard/forecast.hpp"
#include "truekeel/guard/guard.hpp"

namespace truekeel::study {

/// The mean absolute errors of a guard's forecast and of holding the last sample, by channel.
class ForecastErrors {
 public:
  /// Counts the present tick of the forecast at `watch`. Null if that has no score yet.
  const nn::Residual* add(const guard::Guard& guard, std::size_t watch);

  /// The network's over hold-last's.
  double ratio(std::string_view channel) const;
  /// "network" and "hold_last", each by channel.
  Value json() const;
  Table table(std::string title) const;

 private:
  std::array<double, 6> network_{};
  std::array<double, 6> hold_last_{};
  double count_ = 0;
};

}  // namespace truekeel::study
