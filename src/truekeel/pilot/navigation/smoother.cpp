#include "truekeel/pilot/navigation/smoother.hpp"

#include <algorithm>
#include <ranges>

namespace truekeel::pilot::navigation {
namespace {

/// A covariance for each step of a long dive would fill the memory. So one belief is kept for each
/// stretch, and the way back works each stretch out again.
constexpr std::size_t stretch_length = 256;

/// What later samples say of the state, in Bryson and Frazier's form, which inverts no covariance:
/// the smoothed belief is x + P pull, with covariance P - P weight P.
struct Hindsight {
  State pull = State::Zero();
  Covariance weight = Covariance::Zero();

  void undo(const Update& update) {
    const auto& [H, gain, innovation, variance] = update;
    pull += (innovation / variance - gain.dot(pull)) * H;
    State weighted = State::Zero();
    for (int j = 0; j < state_size; ++j) weighted += gain[j] * weight.col(j);
    // (I - K H)' W (I - K H) + H' H / S  =  W + H' u' + u H
    const State u = (gain.dot(weighted) + 1 / variance) / 2 * H - weighted;
    for (int j = 0; j < state_size; ++j) {
      if (H[j] == 0) continue;
      weight.col(j) += H[j] * u;
      weight.row(j) += H[j] * u.transpose();
    }
  }

  void undo(const Transition& transition) {
    const State later = pull;
    for (const auto& [row, column, value] : transition.terms()) pull[column] += value * later[row];
    for (int side = 0; side < 2; ++side) {
      const Covariance before = weight.transpose();
      weight = before;
      for (const auto& [row, column, value] : transition.terms())
        weight.col(column) += value * before.col(row);
    }
  }

  /// Of the covariance, only what an estimate shows.
  void correct(Belief& belief) const {
    State error;
    multiply(belief.P, pull, error);
    belief.correct(error);

    constexpr int shown = at::rate;
    Eigen::Matrix<double, state_size, shown> weighted;
    Eigen::Matrix<double, shown, shown> shrink;
    multiply(weight, belief.P.leftCols<shown>(), weighted);
    multiply_atb(belief.P.leftCols<shown>(), weighted, shrink);
    belief.P.topLeftCorner<shown, shown>() -= shrink;
  }
};

}  // namespace

Belief filter_all(const Filter& filter, const Steps& steps, const Vec2& start_W,
                  const OnEstimate& on_estimate) {
  Belief belief;
  filter.start(belief, start_W);
  for (std::size_t i = 0; i < steps.count; ++i) {
    filter.advance(belief, steps.at(i));
    on_estimate(i, filter.estimate(belief));
  }
  return belief;
}

Belief smooth_all(const Filter& filter, const Steps& steps, const Vec2& start_W,
                  const OnEstimate& on_estimate) {
  Belief last;
  filter.start(last, start_W);
  std::vector<Belief> before_stretch;
  for (std::size_t i = 0; i < steps.count; ++i) {
    if (i % stretch_length == 0) before_stretch.push_back(last);
    filter.advance(last, steps.at(i));
  }

  Hindsight hindsight;
  std::vector<Belief> beliefs(stretch_length);
  std::vector<Tape> tapes(stretch_length);
  for (; !before_stretch.empty(); before_stretch.pop_back()) {
    const std::size_t first = (before_stretch.size() - 1) * stretch_length;
    const std::size_t count = std::min(stretch_length, steps.count - first);
    for (std::size_t i = 0; i < count; ++i) {
      beliefs[i] = i == 0 ? before_stretch.back() : beliefs[i - 1];
      tapes[i].transitions.clear();
      tapes[i].updates.clear();
      filter.advance(beliefs[i], steps.at(first + i), &tapes[i]);
    }
    for (std::size_t i = count; i-- > 0;) {
      hindsight.correct(beliefs[i]);
      on_estimate(first + i, filter.estimate(beliefs[i]));
      for (const Update& update : std::views::reverse(tapes[i].updates)) hindsight.undo(update);
      for (const Transition& transition : std::views::reverse(tapes[i].transitions))
        hindsight.undo(transition);
    }
  }
  return last;
}

}  // namespace truekeel::pilot::navigation
