#include "truekeel/marine/catenary.hpp"

#include "truekeel/core/rotation.hpp"

namespace truekeel::marine {
namespace {

/// The x > 0 of sinh(x) = ratio x.
double solve_sinh(double ratio) {
  double x = ratio < 3 ? std::sqrt(6 * (ratio - 1)) : std::log(2 * ratio * std::log(4 * ratio));
  for (int i = 0; i < 4; ++i) {
    const double y = ratio * x, root = std::sqrt(1 + y * y);
    x -= (x - std::log(y + root)) / (1 - ratio / root);
  }
  return x;
}

}  // namespace

Catenary::Catenary(const Vec3& span, double length, const Vec3& load)
    : load_(load), length_(std::max({length, 1.002 * span.norm(), 1e-6})) {
  const double drop = span.dot(load);
  const Vec3 sideways = span - drop * load;
  const double least_width = 1e-6 * length_;
  const double width = std::max(sideways.norm(), least_width);
  across_ = width > least_width ? Vec3(sideways / width) : load.unitOrthogonal();
  const double x = solve_sinh(std::sqrt(square(length_) - square(drop)) / width);
  parameter_ = width / (2 * x);
  start_slope_ = std::sinh(x + std::atanh(drop / length_));
}

Vec3 Catenary::point(double share) const {
  const double here = slope(share);
  return parameter_ * ((std::asinh(start_slope_) - std::asinh(here)) * across_ +
                       (std::hypot(1, start_slope_) - std::hypot(1, here)) * load_);
}

}  // namespace truekeel::marine
