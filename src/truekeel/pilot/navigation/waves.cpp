#include "truekeel/pilot/navigation/waves.hpp"

#include <algorithm>

#include "truekeel/core/units.hpp"

namespace truekeel::pilot::navigation {
namespace {

constexpr double zeta = 0.1;
constexpr double first_speed = 0.03, least_speed = 0.002, greatest_speed = 2;         // m/s
constexpr double first_frequency = 2, least_frequency = 0.5, greatest_frequency = 4;  // rad/s
constexpr double memory = 3;                                                          // s
constexpr double locking = 0.18;  // rad/s of frequency per radian of phase
// Under 1, so that the variance of a wave that never shows itself dies away.
constexpr double unseen_share = 0.95;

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
  belief.learned.predicted_wave = wave_of(belief);
}

// Each variance follows its state's expected square, as in expectation-maximisation. That is far
// too slow for the frequency of a weak wave, so a loop locks on to it: corrections that keep
// advancing the wave's phase raise it.
void learn_waves(Belief& belief, double dt) {
  const auto expected_square = [&](int start) -> Vec3 {
    return belief.get(start).cwiseAbs2() + unseen_share * belief.P.diagonal().segment<3>(start);
  };
  Vec3& variance = belief.learned.wave_variance;
  double& frequency = belief.learned.wave_frequency;
  const double share = std::min(dt / memory, 1.0);
  variance += share * (expected_square(at::wave_velocity) - variance);
  // Orbits are no taller than they are long, and two axes share their length. Without this floor a
  // horizontal wave is put down to the disturbance, while the gauge gives the vertical one away.
  variance.head<2>() = variance.head<2>().cwiseMax(variance.z() / 2);
  variance = variance.cwiseMax(square(least_speed)).cwiseMin(square(greatest_speed));

  const WaveEstimate& before = belief.learned.predicted_wave;
  const WaveEstimate after = wave_of(belief);
  const double power =
      before.velocity_W.squaredNorm() + before.acceleration_W.squaredNorm() / square(frequency);
  const double power_times_phase =
      (before.acceleration_W.dot(after.velocity_W) - before.velocity_W.dot(after.acceleration_W)) /
      frequency;
  double& mean_power = belief.learned.wave_power;
  mean_power = std::max(std::lerp(mean_power, power, share), power / 2);
  frequency =
      std::clamp(frequency + locking * power_times_phase / (mean_power + variance.sum() / 2),
                 least_frequency, greatest_frequency);
}

}  // namespace truekeel::pilot::navigation
