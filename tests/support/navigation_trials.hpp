#pragma once

#include "dive.hpp"

// What the navigator's tests and its benchmark both measure.
namespace truekeel::test {

class Mean {
 public:
  void add(double value) {
    sum_ += value;
    ++count_;
  }
  double value() const { return sum_ / count_; }
  double root() const { return std::sqrt(value()); }

 private:
  double sum_ = 0;
  int count_ = 0;
};

/// Squared errors from 10 s on. The normalised ones average 3 if the covariance is honest.
struct Accuracy {
  Mean position, velocity, current, normalised_position, normalised_velocity;

  pilot::Calibration add(const Dive& dive, std::uint64_t seed,
                         std::optional<std::uint64_t> noise_seed = {}) {
    const auto watch = [&](const auto& truth, const pilot::Estimate& estimate) {
      if (estimate.time < 10 * nanos_per_second) return;
      const Vec3 miss = estimate.p_W - truth.p_W;
      const Vec3 slip = (estimate.nu - truth.nu).template head<3>();
      position.add(miss.squaredNorm());
      velocity.add(slip.squaredNorm());
      current.add((estimate.current_W - truth.current_W).squaredNorm());
      normalised_position.add(miss.dot(estimate.p_covariance.inverse() * miss));
      normalised_velocity.add(slip.dot(estimate.v_covariance.inverse() * slip));
    };
    return dive.navigate(seed, watch, noise_seed);
  }
};

/// The squared horizontal error gained over each loss of lock, and what holding the last velocity
/// would have gained, in the world's axes or in the body's.
struct Bridging {
  Mean ours, held_in_world, held_in_body;

  void add(const Dive& dive, std::uint64_t seed) {
    std::vector<pilot::Estimate> estimates;
    dive.navigate(seed, [&](const auto&, const auto& estimate) { estimates.push_back(estimate); });
    for (const double from : dive.faults.lock_lost_at) {
      const std::size_t first = std::lround(from / Dive::period);
      const std::size_t last = first + std::lround(dive.faults.lock_lost_for / Dive::period);
      const Vec3 moved = dive.moments[last].truth().p_W - dive.moments[first].truth().p_W;
      const auto miss = [&](const Vec3& guess) { return (guess - moved).head<2>().squaredNorm(); };
      const Vec3 v_B = estimates[first].nu.head<3>();
      Vec3 steered = Vec3::Zero();
      for (std::size_t i = first; i < last; ++i) steered += estimates[i].R_WB * v_B * Dive::period;
      ours.add(miss(estimates[last].p_W - estimates[first].p_W));
      held_in_world.add(miss(estimates[first].R_WB * v_B * dive.faults.lock_lost_for));
      held_in_body.add(miss(steered));
    }
  }
};

}  // namespace truekeel::test
