#pragma once

#include <algorithm>
#include <functional>
#include <span>

namespace truekeel::marine {

/// Straight lines through (xs, ys), level beyond the ends. `xs` must not fall.
inline double interpolate(std::span<const double> xs, std::span<const double> ys, double x) {
  if (!(x > xs.front())) return ys.front();
  if (x >= xs.back()) return ys.back();
  const std::size_t i = std::ranges::upper_bound(xs, x) - xs.begin();
  return ys[i - 1] + (ys[i] - ys[i - 1]) * (x - xs[i - 1]) / (xs[i] - xs[i - 1]);
}

inline bool rises(std::span<const double> values) {
  return std::ranges::adjacent_find(values, std::greater_equal{}) == values.end();
}

}  // namespace truekeel::marine
