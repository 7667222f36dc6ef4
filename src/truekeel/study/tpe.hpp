#pragma once

#include <span>
#include <vector>

#include "truekeel/core/random.hpp"
#include "truekeel/study/cmaes.hpp"

namespace truekeel::study {

struct Observation {
  Point point;
  double cost = 0;  ///< Infinite for a point that failed or is still being scored.
};

/// The next point to score, by the tree-structured Parzen estimator (Bergstra et al., 2011), with
/// kernels over all axes at once. An axis whose `choices` is 0 runs over [0, 1]; any other takes
/// the unordered values 0 to choices - 1.
Point propose_tpe(std::span<const int> choices, std::vector<Observation> seen, Random& random);

}  // namespace truekeel::study
