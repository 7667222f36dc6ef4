#include "truekeel/pilot/navigation/waves.hpp"

#include <algorithm>

#include "truekeel/core/units.hpp"

namespace truekeel::pilot::navigation {
namespace {

constexpr double zeta = 0.15;
constexpr double first_speed = 0.03, least_speed = 0.002, greatest_speed = 2;           // m/s
constexpr double first_frequency = 1.5, least_frequency = 0.5, greatest_frequency = 4;  // rad/s
constexpr double memory = 8;                                                            // s

}  // namespace

WaveEstimate wave_of(const Belief& belief) {
  return {belief.get(at::wave_velocity), belief.get(at::wave_acceleration),
          belief.learned.wave_frequency, zeta};
}

void start_waves(Belief& belief) {
  belief.learned.wave_variance.setConstant(square(first_speed));
  belief.learned.wave_frequency = first_frequency;
  belief.add_variance(at::wave_velocity, Vec3::Constant(square(first_speed)));
  belief.add_variance(at::wave_acceleration, Vec3::Constant(square(first_frequency * first_speed)));
}

void move_waves(Belief& belief, double dt, Transition& transition) {
  const double w = belief.learned.wave_frequency;
  const double decay = zeta * w;
  belief.add_variance(at::wave_acceleration, 4 * decay * w * w * dt * belief.learned.wave_variance);

  const double damped = w * std::sqrt(1 - square(zeta));
  const double fade = std::exp(-decay * dt);
  const double c = fade * std::cos(damped * dt);
  const double s = fade * std::sin(damped * dt) / damped;
  Eigen::Matrix2d change;
  change << c + decay * s - 1, s, -w * w * s, c - decay * s - 1;

  for (int axis = 0; axis < 3; ++axis) {
    const std::array states{at::wave_velocity + axis, at::wave_acceleration + axis};
    const Vec2 before(belief.x[states[0]], belief.x[states[1]]);
    for (int i = 0; i < 2; ++i) {
      belief.x[states[i]] += change.row(i).dot(before);
      for (int j = 0; j < 2; ++j) transition.add(states[i], states[j], change(i, j));
    }
  }
}

// Expectation-maximisation, on line: each variance follows its state's expected square, and the
// frequency is the ratio of acceleration to velocity.
void learn_waves(Belief& belief, double dt) {
  const auto expected_square = [&](int start) -> Vec3 {
    return belief.get(start).cwiseAbs2() + belief.P.diagonal().segment<3>(start);
  };
  Vec3& variance = belief.learned.wave_variance;
  double& frequency = belief.learned.wave_frequency;
  const double share = std::min(dt / memory, 1.0);
  const double acceleration_variance = std::lerp(
      square(frequency) * variance.sum(), expected_square(at::wave_acceleration).sum(), share);
  variance += share * (expected_square(at::wave_velocity) - variance);
  frequency = std::clamp(std::sqrt(acceleration_variance / variance.sum()), least_frequency,
                         greatest_frequency);
  variance = variance.cwiseMax(square(least_speed)).cwiseMin(square(greatest_speed));
}

}  // namespace truekeel::pilot::navigation
