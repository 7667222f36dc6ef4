#include "truekeel/study/cmaes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/core/units.hpp"

// Symbols and default rates are those of Hansen, "The CMA Evolution Strategy: A Tutorial".
namespace truekeel::study {
namespace {

class Strategy {
 public:
  Strategy(const Point& start, double spread)
      : n_(static_cast<int>(start.size())),
        mean_(Eigen::Map<const VecX>(start.data(), n_)),
        sigma_(spread),
        weights_(population() / 2),
        covariance_(MatX::Identity(n_, n_)),
        axes_(symmetric_eigen(covariance_)),
        path_sigma_(VecX::Zero(n_)),
        path_c_(VecX::Zero(n_)) {
    for (int i = 0; i < weights_.size(); ++i) {
      weights_(i) = std::log((population() + 1) / 2.0) - std::log(i + 1);
    }
    weights_ /= weights_.sum();
  }

  int population() const { return 4 + static_cast<int>(3 * std::log(n_)); }

  /// A step y, drawn from N(0, C).
  VecX draw(Random& random) const {
    VecX y = VecX::Zero(n_);
    for (int i = 0; i < n_; ++i) y += random.normal() * length(i) * axes_.vectors.col(i);
    return y;
  }

  /// m + sigma y, mirrored at the cube's faces.
  Point point(const VecX& y) const {
    Point x(n_);
    for (int i = 0; i < n_; ++i) x[i] = std::abs(std::remainder(mean_(i) + sigma_ * y(i), 2));
    return x;
  }

  /// `ranked` holds a generation's steps, the best first.
  void learn(const std::vector<VecX>& ranked) {
    const double n = n_;
    const double mu_eff = 1 / weights_.squaredNorm();
    const double c_sigma = (mu_eff + 2) / (n + mu_eff + 5);
    const double d_sigma = 1 + 2 * std::max(0.0, std::sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma;
    const double c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n);
    const double c_1 = 2 / (square(n + 1.3) + mu_eff);
    const double c_mu =
        std::min(1 - c_1, 2 * (mu_eff - 1.75 + 1 / mu_eff) / (square(n + 2) + mu_eff));
    const double expected_norm = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));

    VecX y_w = VecX::Zero(n_);
    for (int i = 0; i < weights_.size(); ++i) y_w += weights_(i) * ranked[i];
    mean_ += sigma_ * y_w;

    path_sigma_ =
        (1 - c_sigma) * path_sigma_ + std::sqrt(c_sigma * (2 - c_sigma) * mu_eff) * whitened(y_w);
    const double settled = std::sqrt(1 - std::pow(1 - c_sigma, 2 * ++generation_));
    const double h_sigma =
        path_sigma_.norm() / settled < (1.4 + 2 / (n + 1)) * expected_norm ? 1 : 0;
    path_c_ = (1 - c_c) * path_c_ + h_sigma * std::sqrt(c_c * (2 - c_c) * mu_eff) * y_w;

    covariance_ *= 1 + c_1 * (1 - h_sigma) * c_c * (2 - c_c) - c_1 - c_mu;
    add_outer_product(c_1, path_c_);
    for (int i = 0; i < weights_.size(); ++i) add_outer_product(c_mu * weights_(i), ranked[i]);
    axes_ = symmetric_eigen(covariance_);
    sigma_ *= std::exp(c_sigma / d_sigma * (path_sigma_.norm() / expected_norm - 1));
  }

 private:
  double length(int axis) const { return std::sqrt(std::max(axes_.values(axis), 1e-20)); }

  VecX whitened(const VecX& y) const {
    VecX z = VecX::Zero(n_);
    for (int i = 0; i < n_; ++i)
      z += axes_.vectors.col(i).dot(y) / length(i) * axes_.vectors.col(i);
    return z;
  }

  void add_outer_product(double weight, const VecX& y) {
    for (int i = 0; i < n_; ++i) covariance_.col(i) += weight * y(i) * y;
  }

  int n_;
  VecX mean_;
  double sigma_;
  VecX weights_;
  MatX covariance_;
  SymmetricEigen axes_;
  VecX path_sigma_;
  VecX path_c_;
  int generation_ = 0;
};

}  // namespace

Minimum minimise_cmaes(const std::function<std::vector<double>(const std::vector<Point>&)>& costs,
                       const Point& start, double spread, int budget, std::uint64_t seed) {
  Minimum best{start, INFINITY};
  const auto score = [&](const std::vector<Point>& points) {
    std::vector<double> scores = costs(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (std::isnan(scores[i])) scores[i] = INFINITY;
      if (scores[i] < best.cost) std::tie(best.point, best.cost) = std::tie(points[i], scores[i]);
    }
    best.evaluations += static_cast<int>(points.size());
    return scores;
  };
  score({start});
  if (start.empty()) return best;

  Random random(seed, "cmaes");
  Strategy strategy(start, spread);
  while (best.evaluations < budget) {
    std::vector<VecX> steps(std::min(strategy.population(), budget - best.evaluations));
    std::vector<Point> points;
    points.reserve(steps.size());
    for (VecX& step : steps) points.push_back(strategy.point(step = strategy.draw(random)));
    const std::vector<double> scores = score(points);
    if (best.evaluations == budget) break;
    std::vector<std::size_t> order(steps.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return scores[i]; });
    std::vector<VecX> ranked;
    ranked.reserve(order.size());
    for (const std::size_t i : order) ranked.push_back(steps[i]);
    strategy.learn(ranked);
  }
  return best;
}

}  // namespace truekeel::study
