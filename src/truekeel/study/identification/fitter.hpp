#pragma once

#include "truekeel/study/batch.hpp"
#include "truekeel/study/identification/unknowns.hpp"

namespace truekeel::study::identification {

using Pieces = std::vector<const Piece*>;
using Indices = std::vector<int>;

/// Levenberg-Marquardt on the replays' misses, each channel in its own noise, with Cauchy's weights
/// against wild samples.
class Fitter {
 public:
  Fitter(const Unknowns& unknowns, Pieces pieces, VecX values, const Context& context);

  /// Moves the `free` unknowns, within their bounds, until the fit stops improving.
  void solve(const Indices& free);

  const VecX& values() const { return values_; }
  void set(int unknown, double value) { values_[unknown] = value; }
  /// Of each axis, by the model.
  const Vec6& rms_speed() const { return rms_speed_; }

  /// Of the 95% intervals, for some of the unknowns last solved for with the rest held. They come
  /// from leaving out one piece at a time, because neighbouring misses are far from independent.
  VecX half_widths(const Indices& free) const;

 private:
  /// The cost near `values_`, as gradient' step + step' curvature step / 2.
  struct Quadratic {
    MatX curvature;
    VecX gradient;
  };

  /// Empty if the model diverges.
  std::vector<Replayed> replay(const VecX& values) const;
  void estimate_noise(const std::vector<Replayed>& replays);
  double cost(const std::vector<Replayed>& replays, const VecX& values) const;
  Quadratic linearise(const Piece& piece, const Replayed& base, const Indices& free) const;
  Quadratic total() const;
  VecX stepped(const Quadratic& sum, const Indices& free, double damping) const;

  const Unknowns& unknowns_;
  Pieces pieces_;
  VecX values_;
  const Context& context_;
  std::array<double, channels.size()> noise_{};
  Vec6 rms_speed_ = Vec6::Zero();
  std::vector<Quadratic> parts_;
};

}  // namespace truekeel::study::identification
