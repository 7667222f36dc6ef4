#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace truekeel::study {

using Point = std::vector<double>;

struct Minimum {
  Point point;
  double cost = 0;
  int evaluations = 0;
};

/// CMA-ES over the unit cube, from `start` with first steps of about `spread`. `costs` scores one
/// generation at a time, so that it can run them in parallel; a cost may be infinite. The result is
/// the best point scored, which is never worse than `start`, after at most `budget` evaluations.
Minimum minimise_cmaes(const std::function<std::vector<double>(const std::vector<Point>&)>& costs,
                       const Point& start, double spread, int budget, std::uint64_t seed);

}  // namespace truekeel::study
