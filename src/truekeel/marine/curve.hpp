#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "truekeel/core/linalg.hpp"

namespace truekeel::marine {

/// Straight lines through (xs, ys), level beyond the ends. `xs` must not fall.
inline double interpolate(std::span<const double> xs, std::span<const double> ys, double x) {
  if (!(x > xs.front())) return ys.front();
  if (x >= xs.back()) return ys.back();
  const std::size_t i = std::ranges::upper_bound(xs, x) - xs.begin();
  return ys[i - 1] + (ys[i] - ys[i - 1]) * (x - xs[i - 1]) / (xs[i] - xs[i - 1]);
}

/// The cubic from (p0, v0) to (p1, v1), read at a share `s` of its duration.
struct Hermite {
  Vec3 p0, v0, p1, v1;
  double duration;

  Vec3 position(double s) const {
    return p0 + s * s * (3 - 2 * s) * (p1 - p0) + duration * s * (1 - s) * ((1 - s) * v0 - s * v1);
  }
  Vec3 velocity(double s) const {
    return 6 * s * (1 - s) / duration * (p1 - p0) + (1 - s) * (1 - 3 * s) * v0 +
           s * (3 * s - 2) * v1;
  }
};

inline bool rises(std::span<const double> values) {
  return std::ranges::adjacent_find(values, std::greater_equal{}) == values.end();
}

}  // namespace truekeel::marine
