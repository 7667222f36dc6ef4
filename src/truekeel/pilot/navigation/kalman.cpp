#include "truekeel/pilot/navigation/kalman.hpp"

#include "truekeel/core/units.hpp"

namespace truekeel::pilot::navigation {
namespace {

/// Subtracts the outer products from the four columns that start at `first`, from the diagonal
/// down. A 4 x 4 tile stays in registers.
[[gnu::flatten]] void shrink_columns(std::span<const State> shrinks, int first, Covariance& P) {
  for (int row = first; row < state_size; row += 4) {
    Eigen::Matrix4d tile = P.block<4, 4>(row, first);
    for (const State& shrink : shrinks)
      tile.noalias() -= shrink.segment<4>(row) * shrink.segment<4>(first).transpose();
    P.block<4, 4>(row, first) = tile;
    if (row != first) P.block<4, 4>(first, row) = tile.transpose();
  }
}

/// Adds each term's multiple of a column of `from` to a column of `to`, over `Rows` rows from
/// `first`. A run of terms of one row is summed in registers.
template <int Rows, class From>
[[gnu::flatten]] void add_columns(std::span<const Transition::Term> terms, const From& from,
                                  int first, Covariance& to) {
  for (auto term = terms.begin(); term != terms.end();) {
    const int row = term->row;
    Eigen::Matrix<double, Rows, 1> sum = to.col(row).segment<Rows>(first);
    for (; term != terms.end() && term->row == row; ++term)
      sum += term->value * from.col(term->column).template segment<Rows>(first);
    to.col(row).segment<Rows>(first) = sum;
  }
}

}  // namespace

// With F = I + G and no terms past the moving states, only their rows and columns change.
void propagate(const Transition& transition, Covariance& P) {
  constexpr int half = state_size / 2;
  const Covariance before = P;
  for (const int first : {0, half}) add_columns<half>(transition.terms(), before, first, P);

  // P F' is now in the columns; its transpose is F P, to be multiplied by F' in turn.
  const Eigen::Matrix<double, moving_states, state_size> FP =
      P.leftCols<moving_states>().transpose();
  P.topRows<moving_states>() = FP;
  add_columns<moving_states>(transition.terms(), FP, 0, P);
  // Rounding must not make the two triangles differ.
  for (int j = 0; j < moving_states; ++j)
    for (int i = j + 1; i < moving_states; ++i) P(j, i) = P(i, j);
}

[[gnu::flatten]] Innovation Correction::weigh(const Observation& observation) const {
  const State& H = observation.H;
  double variance = 0;
  for (int i = 0; i < state_size; ++i)
    if (H[i] != 0) variance += H[i] * belief_.P.col(i).dot(H);
  for (int k = 0; k < count_; ++k) variance -= square(shrinks_[k].dot(H));
  return {observation.residual - H.dot(change_), std::max(variance, 0.0) + observation.variance};
}

[[gnu::flatten]] Innovation Correction::fuse(const Observation& observation) {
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
  belief_.correct(change_);
}

}  // namespace truekeel::pilot::navigation
