#pragma once

#include <cmath>

#include "truekeel/core/random.hpp"
#include "truekeel/study/training.hpp"

namespace truekeel::study {

/// Two channels of sinusoids with random phases, a million times apart in size.
inline TrainingData waves(int runs, std::uint64_t seed) {
  Random random(seed);
  TrainingData data{2, std::vector<SampleRun>(runs)};
  for (SampleRun& run : data.training) {
    const double first = random.uniform(0, 7);
    const double second = random.uniform(0, 7);
    for (int i = 0; i < 60; ++i) {
      run.values.push_back(static_cast<float>(1e-3 * std::sin(first + 0.5 * i)));
      run.values.push_back(static_cast<float>(5e3 + 1e3 * std::sin(second + 0.8 * i)));
    }
  }
  return data;
}

}  // namespace truekeel::study
