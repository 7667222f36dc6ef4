#include "truekeel/study/identification/fitter.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/study/statistics.hpp"

namespace truekeel::study::identification {
namespace {

constexpr int most_iterations = 25;
/// A miss of this many standard deviations counts half.
constexpr double cauchy_width = 3;
/// In m, m/s or rad. It keeps a log without noise from dividing by zero.
constexpr double least_noise = 1e-3;

MatX part_of(const MatX& matrix, const Indices& indices) {
  MatX part(indices.size(), indices.size());
  for (int i = 0; i < part.rows(); ++i) {
    for (int k = 0; k < part.cols(); ++k) part(i, k) = matrix(indices[i], indices[k]);
  }
  return part;
}

VecX part_of(const VecX& vector, const Indices& indices) {
  VecX part(indices.size());
  for (int i = 0; i < part.size(); ++i) part[i] = vector[indices[i]];
  return part;
}

/// The belief in the starting values keeps every curvature positive definite.
MatX solved(MatX curvature, MatX right) {
  if (!cholesky(curvature)) throw Diverged("the fit's curvature is not finite");
  cholesky_solve(curvature, right);
  return right;
}

}  // namespace

Fitter::Fitter(const Unknowns& unknowns, Pieces pieces, VecX values, const Context& context)
    : unknowns_(unknowns),
      pieces_(std::move(pieces)),
      values_(std::move(values)),
      context_(context) {}

std::vector<Replayed> Fitter::replay(const VecX& values) const {
  const Guess guess = unknowns_.guess(values);
  std::vector<Replayed> replays(pieces_.size());
  try {
    parallel_for(
        pieces_.size(), [&](std::size_t i) { replays[i] = follow(*pieces_[i], guess); }, context_);
  } catch (const Diverged&) {
    return {};
  }
  return replays;
}

void Fitter::estimate_noise(const std::vector<Replayed>& replays) {
  std::array<std::vector<double>, channels.size()> sizes;
  rms_speed_.setZero();
  for (const Replayed& replayed : replays) {
    for (const Miss& miss : replayed.misses) sizes[miss.channel].push_back(std::abs(miss.error));
    rms_speed_ += replayed.mean_square_speed / replays.size();
  }
  rms_speed_ = rms_speed_.cwiseSqrt();
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    // Nine in ten normal errors are under 1.645 deviations. The median would see only the axes at
    // rest.
    noise_[i] =
        sizes[i].empty() ? 1 : std::max(least_noise, quantile(std::move(sizes[i]), 0.9) / 1.645);
  }
}

double Fitter::cost(const std::vector<Replayed>& replays, const VecX& values) const {
  const VecX offset = values - unknowns_.start();
  double sum = offset.dot(unknowns_.precision().lazyProduct(offset)) / 2;
  for (const Replayed& replayed : replays) {
    for (const Miss& miss : replayed.misses) {
      sum += square(cauchy_width) / 2 *
             std::log1p(square(miss.error / noise_[miss.channel] / cauchy_width));
    }
  }
  return replays.empty() ? INFINITY : sum;
}

Fitter::Quadratic Fitter::linearise(const Piece& piece, const Replayed& base,
                                    const Indices& free) const {
  const int rows = static_cast<int>(base.misses.size()), count = unknowns_.count();
  VecX weights(rows), errors(rows);
  for (int row = 0; row < rows; ++row) {
    const Miss& miss = base.misses[row];
    weights[row] = 1 / std::hypot(noise_[miss.channel], miss.error / cauchy_width);
    errors[row] = weights[row] * miss.error;
  }
  MatX jacobian = MatX::Zero(rows, count);
  Guess guess = unknowns_.guess(values_);
  for (const int i : free) {
    if (unknowns_[i].dive.value_or(piece.dive) != piece.dive) continue;
    const double step = 1e-3 * unknowns_[i].spread;
    unknowns_[i].in(guess) = values_[i] + step;
    const std::vector<Miss> moved = follow(piece, guess).misses;
    unknowns_[i].in(guess) = values_[i];
    for (int row = 0; row < rows; ++row)
      jacobian(row, i) = weights[row] * (moved[row].error - base.misses[row].error) / step;
  }
  Quadratic result{MatX(count, count), VecX(count)};
  multiply_atb(jacobian, jacobian, result.curvature);
  multiply_atb(jacobian, errors, result.gradient);
  return result;
}

Fitter::Quadratic Fitter::total() const {
  Quadratic sum{unknowns_.precision(),
                unknowns_.precision().lazyProduct(values_ - unknowns_.start())};
  for (const Quadratic& part : parts_) {
    sum.curvature += part.curvature;
    sum.gradient += part.gradient;
  }
  return sum;
}

/// An unknown that the step would take out of bounds stops there, and the rest are solved again.
VecX Fitter::stepped(const Quadratic& sum, const Indices& free, double damping) const {
  MatX curvature = sum.curvature;
  curvature.diagonal() += damping * (curvature - unknowns_.precision()).diagonal();
  Indices moving = free;
  VecX bounded = values_;
  for (;;) {
    const VecX gradient = sum.gradient + curvature.lazyProduct(bounded - values_);
    const MatX step = solved(part_of(curvature, moving), part_of(gradient, moving));
    VecX result = bounded;
    Indices inside;
    for (int k = 0; k < step.rows(); ++k) {
      const int i = moving[k];
      result[i] -= step(k, 0);
      const double allowed = std::clamp(result[i], unknowns_[i].lowest, unknowns_[i].highest);
      if (allowed == result[i]) {
        inside.push_back(i);
      } else {
        bounded[i] = allowed;
      }
    }
    if (inside.size() == moving.size()) return result;
    moving = std::move(inside);
  }
}

void Fitter::solve(const Indices& free) {
  std::vector<Replayed> replays = replay(values_);
  if (replays.empty()) throw Diverged("the vehicle's model cannot follow the logs");
  parts_.resize(pieces_.size());
  double damping = 1e-4;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    estimate_noise(replays);
    parallel_for(
        pieces_.size(),
        [&](std::size_t i) { parts_[i] = linearise(*pieces_[i], replays[i], free); }, context_,
        "Fitting");
    const Quadratic sum = total();
    const double before = cost(replays, values_);
    double after = before;
    while (damping < 100) {
      const VecX trial = stepped(sum, free, damping);
      std::vector<Replayed> tried = replay(trial);
      after = cost(tried, trial);
      if (after < before) {
        values_ = trial;
        replays = std::move(tried);
        break;
      }
      damping *= 10;
    }
    damping /= 10;
    if (!(after < 0.998 * before)) return;
  }
  context_.warn("the fit was still improving when it stopped; run it again from the fitted file");
}

VecX Fitter::half_widths(const Indices& free) const {
  const auto size = static_cast<int>(free.size());
  const auto pieces = static_cast<double>(parts_.size());
  const MatX curvature = part_of(total().curvature, free);
  VecX sum = VecX::Zero(size), squares = sum;
  for (const Quadratic& part : parts_) {
    const VecX shift =
        solved(curvature - part_of(part.curvature, free), part_of(part.gradient, free));
    sum += shift;
    squares += shift.cwiseAbs2();
  }
  const VecX jackknife = (pieces - 1) / pieces * (squares - sum.cwiseAbs2() / pieces);
  // Where the logs say nothing, leaving some out changes nothing, and the curvature alone tells.
  const VecX least = solved(curvature, MatX::Identity(size, size)).diagonal();
  return student_quantile(0.975, pieces - 1) * jackknife.cwiseMax(least).cwiseSqrt();
}

}  // namespace truekeel::study::identification
