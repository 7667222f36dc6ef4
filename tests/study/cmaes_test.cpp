#include "truekeel/study/cmaes.hpp"

#include <cmath>

#include "support/support.hpp"
#include "truekeel/core/units.hpp"

namespace truekeel::study {
namespace {

Minimum minimise(double (*cost)(const Point&), std::size_t dimensions, int budget) {
  const auto costs = [&](const std::vector<Point>& points) {
    std::vector<double> scores;
    for (const Point& point : points) {
      for (const double x : point) EXPECT_TRUE(x >= 0 && x <= 1);
      scores.push_back(cost(point));
    }
    return scores;
  };
  return minimise_cmaes(costs, Point(dimensions, 0.4), 0.1, budget, 3);
}

double rosenbrock(const Point& unit) {
  double sum = 0;
  for (std::size_t i = 0; i + 1 < unit.size(); ++i) {
    const double x = 4 * unit[i] - 2;
    sum += 100 * square(4 * unit[i + 1] - 2 - x * x) + square(1 - x);
  }
  return sum;
}

TEST(Cmaes, FollowsRosenbrocksValleyWithinItsBudget) {
  const Minimum best = minimise(rosenbrock, 5, 4000);
  EXPECT_LT(best.cost, 1e-10);
  EXPECT_NEAR(best.point[4], 0.75, 1e-5);
  EXPECT_EQ(best.evaluations, 4000);
}

TEST(Cmaes, ReachesAFaceOfTheCubePastFailedPoints) {
  const auto cost = [](const Point& x) { return x[1] > 0.45 ? NAN : x[0] + square(x[1] - 0.3); };
  EXPECT_LT(minimise(cost, 2, 600).cost, 1e-5);
}

}  // namespace
}  // namespace truekeel::study
