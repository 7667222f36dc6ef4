#include "truekeel/pilot/navigation/process.hpp"

#include <algorithm>

#include "truekeel/core/rotation.hpp"

namespace truekeel::pilot::navigation {
namespace {

using marine::stacked;

/// How the disturbance wanders, as an acceleration per root second, and how long it lasts.
struct Restlessness {
  double linear, angular, memory;
};
constexpr Restlessness with_hull{0.01, 0.05, 5};
constexpr Restlessness without_hull{0.1, 0.3, 2};

constexpr double mean_disturbance_memory = 10;  // s
constexpr double model_error = 0.1;             // Of each change in the applied wrench.
constexpr double current_wander = 0.003;        // m/s per root second
constexpr double wave_memory = 8;               // s
constexpr double learning_rate = 0.1;
constexpr double size_weight = 0.3;
constexpr double least_gain = 0.1;
constexpr double first_wave_speed = 0.03;
constexpr double least_wave_speed = 0.002, first_wave_frequency = 1.5;
constexpr double longest_coast = 10;  // s

void add_variance(Belief& belief, int start, const Vec3& variance) {
  belief.P.diagonal().segment<3>(start) += variance;
}

void move_waves(Belief& belief, double dt, Transition& transition) {
  // The exact step of u'' + 2 zeta w u' + w^2 u = 0.
  const double w = belief.learned.wave_frequency();
  const double decay = wave_damping * w;
  const double damped = w * std::sqrt(1 - square(wave_damping));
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

}  // namespace

Process::Process(const std::optional<Body>& body, bool current_is_measured)
    : current_is_measured_(current_is_measured) {
  if (!body) return;
  hull_.emplace(body->hull);
  Mat6 factor = body->mass;
  if (cholesky(factor)) cholesky_solve(factor, inverse_mass_);
  inertia_ = body->mass.diagonal();
  linear_damping_ = body->hull.linear_damping;
  quadratic_damping_ = body->hull.quadratic_damping;
  const Mat3 level = Mat3::Identity();
  for (int axis = 0; axis < 3; ++axis)
    flow_inertia_.col(axis) = hull_->wrench(level, Vec6::Zero(), {Vec3::Zero(), Vec3::Unit(axis)}) -
                              hull_->wrench(level, Vec6::Zero());
}

void Process::start(Belief& belief) const {
  const double wave_variance = square(first_wave_speed);
  const double acceleration_variance = square(first_wave_frequency) * wave_variance;
  belief.learned = {.wave_variance = Vec3::Constant(wave_variance),
                    .wave_acceleration_variance = 3 * acceleration_variance};
  add_variance(belief, at::velocity, Vec3::Constant(square(0.5)));
  add_variance(belief, at::rate, Vec3::Constant(square(0.1)));
  add_variance(belief, at::force, (0.03 * inertia_.head<3>()).cwiseAbs2());
  add_variance(belief, at::moment, (0.3 * inertia_.tail<3>()).cwiseAbs2());
  add_variance(belief, at::current, Vec3(0.3, 0.3, 0.005).cwiseAbs2());
  add_variance(belief, at::wave_velocity, Vec3::Constant(wave_variance));
  add_variance(belief, at::wave_acceleration, Vec3::Constant(acceleration_variance));
}

void Process::predict(Belief& belief, const Vec6& applied, double dt,
                      Transition& transition) const {
  transition.clear();
  add_noise(belief, applied, dt);
  move_body(belief, applied, dt, transition);
  fade_disturbance(belief, dt, transition);
  move_waves(belief, dt, transition);
  belief.applied = applied;
}

Vec6 Process::hull_wrench(const Mat3& R_WB, const Vec6& nu, const marine::Flow& flow) const {
  if (hull_) return hull_->wrench(R_WB, nu, flow);
  return flow_inertia_ * (R_WB.transpose() * flow.acceleration_W);
}

Vec6 Process::wave_load(const Belief& belief) const {
  const Vec3 current_W = belief.get(at::current);
  const marine::Flow with_waves{current_W + belief.get(at::wave_velocity),
                                belief.get(at::wave_acceleration)};
  return hull_wrench(belief.R_WB, belief.nu(), with_waves) -
         hull_wrench(belief.R_WB, belief.nu(), {current_W, Vec3::Zero()});
}

// Quadratic drag has no slope at rest, which would hide a current that is not yet known. So the
// slope is taken at the RMS speed, doubt included.
Vec6 Process::damping_slope(const Belief& belief, const Vec6& nu_relative) const {
  Vec6 mean_square = nu_relative.cwiseAbs2();
  mean_square.head<2>().array() += belief.P.diagonal().segment<2>(at::current).mean() / 4;
  return linear_damping_ + 2 * quadratic_damping_.cwiseProduct(mean_square.cwiseSqrt());
}

void Process::add_noise(Belief& belief, const Vec6& applied, double dt) const {
  const Restlessness& restless = hull_ ? with_hull : without_hull;
  const Vec6 wander = inertia_.cwiseProduct(
      stacked(Vec3::Constant(restless.linear), Vec3::Constant(restless.angular)));
  Vec6 variance = wander.cwiseAbs2().cwiseProduct(belief.learned.noise_gain) * dt;
  // The errors of a change that is spread over half a second add up, step after step.
  if (hull_)
    variance += (model_error * (applied - belief.applied)).cwiseAbs2() * (0.5 / std::max(dt, 0.01));

  const Mat3 spread_W = belief.R_WB * variance.head<3>().cwiseSqrt().asDiagonal();
  belief.P.block<3, 3>(at::force, at::force) += spread_W * spread_W.transpose();
  add_variance(belief, at::moment, variance.tail<3>());
  add_variance(belief, at::position, Vec3::Constant(square(3e-4) * dt));
  add_variance(belief, at::current, Vec3(1, 1, 0) * square(current_wander) * dt);
  const double w = belief.learned.wave_frequency();
  add_variance(belief, at::wave_acceleration,
               4 * wave_damping * w * w * w * dt * belief.learned.wave_variance);
}

void Process::move_body(Belief& belief, const Vec6& applied, double dt,
                        Transition& transition) const {
  const Vec6 nu = belief.nu();
  const Mat3 R_WB = belief.R_WB * rotation_exp(nu.tail<3>() * (dt / 2));  // At half time.
  const Mat3 R_BW = R_WB.transpose();
  const Vec3 wave_acceleration_W = belief.get(at::wave_acceleration);
  const Vec3 wave_velocity_W = belief.get(at::wave_velocity) + wave_acceleration_W * (dt / 2);
  const marine::Flow flow{
      belief.get(at::current) + wave_velocity_W,
      wave_acceleration_W - square(belief.learned.wave_frequency()) * (dt / 2) * wave_velocity_W};
  Vec6 wrench =
      hull_wrench(R_WB, nu, flow) + stacked(R_BW * belief.get(at::force), belief.get(at::moment));
  if (hull_) wrench += applied;
  // With nothing to go on, a velocity is not held for ever.
  if (!hull_ && belief.seconds_without(belief.dvl) > longest_coast)
    wrench.head<3>() -= nu.head<3>() / longest_coast;

  // Each axis relaxes exponentially under its own damping, so no hull is too stiff for the step.
  const Vec6 slope = damping_slope(belief, nu - stacked(R_BW * flow.velocity_W, Vec3::Zero()));
  const Vec6 stiffness = (inverse_mass_.diagonal().cwiseProduct(slope) * dt).array() + 1e-12;
  const Vec6 reach = stiffness.unaryExpr([&](double k) { return -std::expm1(-k) / k * dt; });
  const Mat6 response = reach.asDiagonal() * inverse_mass_;
  const Vec6 change = response * wrench;
  const Vec6 mean = nu + change / 2;

  belief.nu_dot = change / dt;
  belief.x.segment<6>(at::velocity) += change;
  belief.x.segment<3>(at::position) += R_WB * mean.head<3>() * dt;
  belief.R_WB = belief.R_WB * rotation_exp(mean.tail<3>() * dt);

  using Block = Eigen::Matrix<double, 6, 3>;
  const Mat6 drag = response * slope.asDiagonal();
  const Block flow_drag = drag.leftCols<3>() * R_BW;
  transition.add_block(at::position, at::turn, Mat3(-dt * skew(R_WB * mean.head<3>())));
  transition.add_block(at::position, at::velocity, Mat3(R_WB * reach.head<3>().asDiagonal()));
  transition.add_block(at::turn, at::rate, Mat3(R_WB * reach.tail<3>().asDiagonal()));
  transition.add_block(at::velocity, at::velocity, Mat6(-drag));
  transition.add_block(at::velocity, at::force, Block(response.leftCols<3>() * R_BW));
  transition.add_block(at::velocity, at::moment, response.rightCols<3>());
  transition.add_block(at::velocity, at::current, flow_drag);
  transition.add_block(at::velocity, at::wave_velocity, flow_drag);
  transition.add_block(at::velocity, at::wave_acceleration, Block(response * flow_inertia_ * R_BW));
}

// A disturbance fades towards its own long-term mean, which is the better guess during a long
// bridge. With no current meter, a lasting horizontal force is put down to the current instead.
void Process::fade_disturbance(Belief& belief, double dt, Transition& transition) const {
  auto disturbance = belief.x.segment<6>(at::force);
  Vec6& mean = belief.learned.mean_disturbance;
  if (hull_) mean += (disturbance - mean) * (dt / mean_disturbance_memory);
  if (!current_is_measured_) mean.head<2>().setZero();
  const double fade = dt / (hull_ ? with_hull : without_hull).memory;
  disturbance -= fade * (disturbance - mean);
  for (int i = at::force; i < at::force + 6; ++i) transition.add(i, i, -fade);
}

// A filter that trusts its model too much is surprised often, and the same way twice running.
void learn_from_surprise(Learned& learned, int axis, double surprise) {
  const double clipped = std::clamp(surprise, -3.0, 3.0);
  const double evidence =
      clipped * learned.last_surprise[axis] + size_weight * (square(clipped) - 1);
  double& gain = learned.noise_gain[axis];
  gain = std::clamp(gain * std::exp(learning_rate * evidence), least_gain, 1e4);
  learned.last_surprise[axis] = clipped;
}

// Expectation-maximisation, on line: each variance follows its state's expected square.
void learn_waves(Belief& belief, double dt) {
  const auto expected_square = [&](int start) -> Vec3 {
    return belief.get(start).cwiseAbs2() + belief.P.diagonal().segment<3>(start);
  };
  Learned& learned = belief.learned;
  const double share = std::min(dt / wave_memory, 1.0);
  learned.wave_variance += share * (expected_square(at::wave_velocity) - learned.wave_variance);
  learned.wave_variance = learned.wave_variance.cwiseMax(square(least_wave_speed)).cwiseMin(4);
  learned.wave_acceleration_variance +=
      share * (expected_square(at::wave_acceleration).sum() - learned.wave_acceleration_variance);
}

}  // namespace truekeel::pilot::navigation
