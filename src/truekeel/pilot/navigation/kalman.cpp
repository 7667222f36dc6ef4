#include "truekeel/pilot/navigation/kalman.hpp"

#include "truekeel/core/rotation.hpp"

namespace truekeel::pilot::navigation {
namespace {

/// Subtracts the outer products from the four columns that start at `first`, from the diagonal
/// down. A 4 x 4 tile stays in registers.
void shrink_columns(std::span<const State> shrinks, int first, Covariance& P) {
  for (int row = first; row < state_size; row += 4) {
    Eigen::Matrix4d tile = P.block<4, 4>(row, first);
    for (const State& shrink : shrinks)
      tile.noalias() -= shrink.segment<4>(row) * shrink.segment<4>(first).transpose();
    P.block<4, 4>(row, first) = tile;
    if (row != first) P.block<4, 4>(first, row) = tile.transpose();
  }
}

}  // namespace

void propagate(const Transition& transition, Covariance& P) {
  // With F = I + G and the rows of G past the moving states zero, only these columns change.
  Eigen::Matrix<double, state_size, moving_states> PFt = P.leftCols<moving_states>();
  for (const auto& [row, column, value] : transition.terms()) PFt.col(row) += value * P.col(column);
  const Eigen::Matrix<double, moving_states, state_size> FP = PFt.transpose();
  P.topRows<moving_states>() = FP;
  for (const auto& [row, column, value] : transition.terms())
    P.col(row).head<moving_states>() += value * FP.col(column);
  constexpr int constants = state_size - moving_states;
  P.bottomLeftCorner<constants, moving_states>() = PFt.bottomRows<constants>();
  // Rounding must not make the two triangles differ.
  for (int j = 0; j < moving_states; ++j)
    for (int i = j + 1; i < moving_states; ++i) P(j, i) = P(i, j);
}

Innovation Correction::weigh(const Observation& observation) const {
  const State& H = observation.H;
  double variance = 0;
  for (int i = 0; i < state_size; ++i)
    if (H[i] != 0) variance += H[i] * belief_.P.col(i).dot(H);
  for (int k = 0; k < count_; ++k) variance -= square(shrinks_[k].dot(H));
  return {observation.residual - H.dot(change_), std::max(variance, 0.0) + observation.variance};
}

Innovation Correction::fuse(const Observation& observation) {
  const State& H = observation.H;
  State PHt = State::Zero();
  for (int i = 0; i < state_size; ++i)
    if (H[i] != 0) PHt += H[i] * belief_.P.col(i);
  for (int k = 0; k < count_; ++k) PHt -= shrinks_[k].dot(H) * shrinks_[k];

  const Innovation innovation{observation.residual - H.dot(change_),
                              std::max(H.dot(PHt), 0.0) + observation.variance};
  change_ += (innovation.value / innovation.variance) * PHt;
  shrinks_[count_++] = (1 / std::sqrt(innovation.variance)) * PHt;
  if (tape_)
    tape_->updates.push_back({H, PHt / innovation.variance, innovation.value, innovation.variance});
  return innovation;
}

void Correction::apply() {
  if (count_ == 0) return;
  static_assert(state_size % 4 == 0);
  for (int first = 0; first < state_size; first += 4)
    shrink_columns(std::span(shrinks_).first(count_), first, belief_.P);
  belief_.x += change_;
  belief_.R_WB = rotation_exp(belief_.get(at::turn)) * belief_.R_WB;
  belief_.x.segment<3>(at::turn).setZero();
}

}  // namespace truekeel::pilot::navigation
