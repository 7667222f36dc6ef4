#include "truekeel/study/tpe.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace truekeel::study {
namespace {

constexpr std::size_t random_starts = 8;
constexpr double good_share = 0.15;
constexpr std::size_t most_good = 25;
constexpr int candidates = 24;
constexpr double least_width = 0.02;

Point uniform_point(std::span<const int> choices, Random& random) {
  Point point;
  for (const int count : choices) {
    point.push_back(count > 0 ? static_cast<double>(random.index(count)) : random.uniform());
  }
  return point;
}

double normal_below(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

/// A mixture of a uniform prior and one kernel for each observation.
class Parzen {
 public:
  /// With `by_rank`, earlier observations weigh more.
  Parzen(std::span<const int> choices, std::span<const Observation> seen, bool by_rank)
      : choices_(choices) {
    const auto count = static_cast<double>(seen.size());
    prior_ = 1 / (count + 1);
    for (const Observation& each : seen) {
      const auto rank = static_cast<double>(kernels_.size());
      const double weight = by_rank ? 2 * (count - rank) / (count + 1) : 1;
      Kernel& kernel = kernels_.emplace_back(Kernel{each.point, {}, weight * prior_});
      for (std::size_t axis = 0; axis < choices.size(); ++axis) {
        kernel.widths.push_back(choices[axis] > 0 ? std::max(prior_, 0.1)
                                                  : width_at(each.point[axis], seen, axis));
      }
    }
  }

  Point draw(Random& random) const {
    Point point = uniform_point(choices_, random);
    double place = random.uniform();
    const auto kernel =
        std::ranges::find_if(kernels_, [&](const Kernel& k) { return (place -= k.weight) < 0; });
    if (kernel == kernels_.end()) return point;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      if (choices_[axis] > 0) {
        if (!random.chance(kernel->widths[axis])) point[axis] = kernel->centre[axis];
        continue;
      }
      do {
        point[axis] = random.normal(kernel->centre[axis], kernel->widths[axis]);
      } while (point[axis] < 0 || point[axis] > 1);
    }
    return point;
  }

  /// Relative to the uniform density.
  double density(const Point& point) const {
    double sum = prior_;
    for (const Kernel& kernel : kernels_) {
      double term = kernel.weight;
      for (std::size_t axis = 0; axis < point.size(); ++axis) {
        term *= axis_density(point[axis], kernel.centre[axis], kernel.widths[axis], choices_[axis]);
      }
      sum += term;
    }
    return sum;
  }

 private:
  struct Kernel {
    Point centre;
    Point widths;  ///< A normal's deviation, or the chance that a choice is drawn afresh.
    double weight;
  };

  /// The wider of the gaps to its neighbours, but never narrow while there are few observations.
  static double width_at(double x, std::span<const Observation> seen, std::size_t axis) {
    double below = x;
    double above = x;
    for (const Observation& other : seen) {
      const double y = other.point[axis];
      if (y < x && (below == x || y > below)) below = y;
      if (y > x && (above == x || y < above)) above = y;
    }
    const auto count = static_cast<double>(seen.size());
    return std::max({x - below, above - x, least_width, 1 / std::pow(count + 1, 1.5)});
  }

  static double axis_density(double x, double centre, double width, int choices) {
    if (choices > 0) return width + (x == centre ? (1 - width) * choices : 0);
    const double inside = normal_below((1 - centre) / width) - normal_below(-centre / width);
    const double z = (x - centre) / width;
    return std::exp(-z * z / 2) / (std::sqrt(2 * std::numbers::pi) * width * inside);
  }

  std::span<const int> choices_;
  double prior_;
  std::vector<Kernel> kernels_;
};

}  // namespace

Point propose_tpe(std::span<const int> choices, std::vector<Observation> seen, Random& random) {
  std::ranges::stable_sort(seen, {}, &Observation::cost);
  const auto scored = static_cast<double>(std::ranges::count_if(
      seen, [](const Observation& each) { return std::isfinite(each.cost); }));
  if (seen.size() < random_starts || scored == 0) return uniform_point(choices, random);

  const auto good_count =
      std::min(most_good, static_cast<std::size_t>(std::ceil(good_share * scored)));
  const Parzen good(choices, std::span(seen).first(good_count), true);
  const Parzen bad(choices, std::span(seen).subspan(good_count), false);
  Point best;
  double best_ratio = 0;
  for (int i = 0; i < candidates; ++i) {
    Point point = good.draw(random);
    const double ratio = good.density(point) / bad.density(point);
    if (ratio > best_ratio) {
      best_ratio = ratio;
      best = std::move(point);
    }
  }
  return best;
}

}  // namespace truekeel::study
