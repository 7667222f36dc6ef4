#pragma once

#include <functional>

#include "truekeel/pilot/navigation/filter.hpp"

// The filter over a whole log, whose samples are already filed under their steps.
namespace truekeel::pilot::navigation {

/// A log's steps, made on demand.
struct Steps {
  std::size_t count;
  std::function<Step(std::size_t index)> at;
};

using OnEstimate = std::function<void(std::size_t step, const Estimate& estimate)>;

/// Gives each step's estimate from the samples up to it, first to last. Returns the last belief.
Belief filter_all(const Filter& filter, const Steps& steps, const Vec2& start_W,
                  const OnEstimate& on_estimate);

/// Gives each step's estimate from all the samples, last to first. Returns the last belief.
Belief smooth_all(const Filter& filter, const Steps& steps, const Vec2& start_W,
                  const OnEstimate& on_estimate);

}  // namespace truekeel::pilot::navigation
