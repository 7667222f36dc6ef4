#include "truekeel/pilot/navigation/process.hpp"

#include <algorithm>
#include <utility>

#include "truekeel/core/rotation.hpp"
#include "truekeel/pilot/navigation/waves.hpp"

namespace truekeel::pilot::navigation {
namespace {

using marine::stacked;

/// How the disturbance wanders, as an acceleration per root second, and how long it lasts.
struct Restlessness {
  double linear, angular, memory;
  double least_gain = 0;  ///< Without a model, a smooth past says less about what comes next.
};
constexpr Restlessness with_hull{0.004, 0.05, 10};
constexpr Restlessness without_hull{0.07, 0.3, 0.7, 0.1};

constexpr double mean_disturbance_memory = 10;  // s
constexpr double current_wander = 0.0015;       // m/s per root second
constexpr double settling_time = 2;             // s
/// The shares of the applied wrench's changes, the drag and the Munk moment that are in doubt.
constexpr double applied_doubt = 0.07, drag_doubt = 0.06, munk_doubt = 0.08;
constexpr double first_drag_error = 0.15;
constexpr double heave_doubt = 10;
/// The axes of the states at::drag_error.
constexpr std::array drag_axes{0, 1, 2, 5};

Vec6 relative_to(const Vec6& nu, const Vec3& water_B) {
  return nu - stacked(water_B, Vec3::Zero());
}

Vec6 drag_errors(const Belief& belief) {
  Vec6 errors = Vec6::Zero();
  for (int i = 0; i < std::ssize(drag_axes); ++i)
    errors[drag_axes[i]] = std::clamp(belief.x[at::drag_error + i], -0.9, 5.0);
  return errors;
}

}  // namespace

Process::Process(const std::optional<Body>& body, const marine::Sensors& sensors)
    : longest_coast_(std::max(30.0, 3 / sensors.dvl.sampling.rate)),
      rate_is_measured_(sensors.gyro) {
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
  belief.add_variance(at::velocity, Vec3::Constant(square(0.5)));
  belief.add_variance(at::rate, Vec3::Constant(square(0.1)));
  belief.add_variance(at::force, (0.03 * inertia_.head<3>()).cwiseAbs2());
  belief.add_variance(at::moment, (0.3 * inertia_.tail<3>()).cwiseAbs2());
  belief.add_variance(at::current, Vec3(0.3, 0.3, 0.005).cwiseAbs2());
  belief.P.diagonal().segment<drag_axes.size()>(at::drag_error).array() += square(first_drag_error);
  start_waves(belief);
}

void Process::predict(Belief& belief, const Vec6& applied, double dt,
                      Transition& transition) const {
  transition.clear();
  add_noise(belief, applied, dt);
  move_body(belief, applied, dt, transition);
  follow_heading(belief, transition);
  fade_disturbance(belief, dt, transition);
  move_waves(belief, dt, transition);
  belief.applied = applied;
}

// The Munk moment is a difference of added masses, so it is badly known. Left in the model it would
// tie each error in pitch to the velocity and the current. It is taken out, and tracked as part of
// the disturbance.
Vec6 Process::unexplained(const Belief& belief, const Mat3& R_BW, const Vec6& nu_relative) const {
  Vec6 wrench = stacked(R_BW * belief.get(at::force), belief.get(at::moment));
  if (!hull_) return wrench;
  const Vec3 v = nu_relative.head<3>();
  wrench.tail<3>() += v.cross(hull_->added_mass().topLeftCorner<3, 3>() * v);
  return wrench + hull_->damping(nu_relative).cwiseProduct(drag_errors(belief));
}

Vec6 Process::disturbance(const Belief& belief) const {
  if (!hull_) return Vec6::Zero();
  const Mat3 R_BW = belief.R_WB.transpose();
  const Vec3 water_W = belief.get(at::current) + belief.get(at::wave_velocity);
  return unexplained(belief, R_BW, relative_to(belief.nu(), R_BW * water_W));
}

// Quadratic drag has no slope at rest, which would hide a current that is not yet known. So the
// slope is taken at the RMS speed, doubt included.
Vec6 Process::damping_slope(const Belief& belief, const Vec6& nu_relative) const {
  Vec6 mean_square = nu_relative.cwiseAbs2();
  mean_square.head<2>().array() += belief.P.diagonal().segment<2>(at::current).mean();
  const Vec6 slope = linear_damping_ + 2 * quadratic_damping_.cwiseProduct(mean_square.cwiseSqrt());
  return slope + slope.cwiseProduct(drag_errors(belief));
}

/// The variance that the disturbance gains because the model is not exact.
Vec6 Process::doubt_in_model(const Belief& belief, const Vec6& applied, double dt) const {
  const Vec6 relative = relative_to(belief.nu(), belief.R_WB.transpose() * belief.get(at::current));
  const double drag = hull_->damping(relative).head<3>().norm();
  const double munk =
      hull_->added_mass().diagonal().head<3>().mean() * relative.head<3>().squaredNorm();
  // The errors of a change that is spread over half a second add up, step after step.
  const double steps = 0.5 / std::max(dt, 0.01);
  return steps * (applied_doubt * (applied - belief.applied)).cwiseAbs2() +
         dt * stacked(Vec3::Constant(square(drag_doubt * drag) / 3),
                      Vec3::Constant(square(munk_doubt * munk)));
}

void Process::add_noise(Belief& belief, const Vec6& applied, double dt) const {
  const Restlessness& restless = hull_ ? with_hull : without_hull;
  const Vec6 wander = inertia_.cwiseProduct(
      stacked(Vec3::Constant(restless.linear), Vec3::Constant(restless.angular)));
  const Vec6 gain = belief.learned.noise_gain.cwiseMax(restless.least_gain);
  Vec6 variance = wander.cwiseAbs2().cwiseProduct(gain) * dt;
  if (hull_) variance += doubt_in_model(belief, applied, dt);
  if (!hull_ && belief.seconds_without(belief.dvl) > longest_coast_ / 10) {
    // Coasting, a smooth past is no promise. And a change of depth is to be put down to heave, not
    // to surge along a slight pitch.
    variance = variance.cwiseMax(wander.cwiseAbs2() * dt);
    variance[2] += heave_doubt * variance.head<2>().sum();
  }

  const Mat3 spread_W = belief.R_WB * variance.head<3>().cwiseSqrt().asDiagonal();
  belief.P.block<3, 3>(at::force, at::force) += spread_W * spread_W.transpose();
  belief.add_variance(at::moment, variance.tail<3>());
  belief.add_variance(at::position, Vec3::Constant(square(3e-4) * dt));
  // The first guesses at the current come from a drag that was linearised far from it, so they must
  // not be held on to.
  const double age = to_seconds(belief.time - belief.start_time);
  const double unsettled = belief.get(at::current).norm() * std::exp(-age / settling_time);
  belief.add_variance(at::current, Vec3(1, 1, 0) * square(current_wander + unsettled) * dt);
}

void Process::move_body(Belief& belief, const Vec6& applied, double dt,
                        Transition& transition) const {
  // The attitude and the water are taken at half time.
  const Vec6 nu = belief.nu();
  const Mat3 R_WB = belief.R_WB * rotation_exp(nu.tail<3>() * (dt / 2));
  const Mat3 R_BW = R_WB.transpose();
  const WaveEstimate wave = wave_of(belief);
  const marine::Flow flow{belief.get(at::current) + wave.velocity_W + dt / 2 * wave.acceleration_W,
                          wave.acceleration_W - dt / 2 * square(wave.frequency) * wave.velocity_W};
  const Vec6 relative = relative_to(nu, R_BW * flow.velocity_W);

  Vec6 wrench = unexplained(belief, R_BW, relative);
  if (hull_) {
    wrench += applied + hull_->wrench(R_WB, nu, flow);
  } else {
    wrench.head<3>() += R_BW * flow.acceleration_W;
    // With nothing to go on, a velocity is not held for ever.
    if (belief.seconds_without(belief.dvl) > longest_coast_)
      wrench.head<3>() -= 3 * nu.head<3>() / longest_coast_;
  }

  // Each axis relaxes exponentially under its own damping, so no hull is too stiff for the step.
  const Vec6 slope = damping_slope(belief, relative);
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
  // The depth gauge could teach more than the vertical bias, but a tilted DVL would mislead it.
  transition.add_block(at::position, at::dvl_scale, Vec2(-dt * R_WB.topRows<2>() * mean.head<3>()));
  transition.add_block(at::position, at::dvl_bias,
                       Eigen::Matrix2d(-dt * R_WB.topLeftCorner<2, 2>()));
  transition.add(at::position + 2, at::dvl_bias + 2, -dt * R_WB(2, 2));
  transition.add_block(at::turn, at::rate, Mat3(R_WB * reach.tail<3>().asDiagonal()));
  transition.add_block(at::turn, at::moment,
                       Mat3(dt / 2 * R_WB * response.bottomRightCorner<3, 3>()));
  transition.add_block(at::velocity, at::velocity, Mat6(-drag));
  transition.add_block(at::velocity, at::force, Block(response.leftCols<3>() * R_BW));
  transition.add_block(at::velocity, at::moment, response.rightCols<3>());
  transition.add_block(at::velocity, at::current, flow_drag);
  transition.add_block(at::velocity, at::wave_velocity, flow_drag);
  transition.add_block(at::velocity, at::wave_acceleration, Block(response * flow_inertia_ * R_BW));
  if (!hull_) return;
  const Vec6 damping = hull_->damping(relative);
  for (int i = 0; i < std::ssize(drag_axes); ++i)
    transition.add_block(at::velocity, at::drag_error + i,
                         Vec6(response.col(drag_axes[i]) * damping[drag_axes[i]]));
}

// Only a gyro knows the rate of turn well enough to reveal a compass's deviation. Without one, it
// is the compass's heading that is taken to follow the dynamics, which then say nothing about it.
void Process::follow_heading(Belief& belief, Transition& transition) const {
  const Vec3 before = std::exchange(belief.harmonics, harmonics_of(belief.R_WB));
  if (rate_is_measured_) return;
  const Vec3 change = before - belief.harmonics;
  belief.R_WB = rotation_exp(change.dot(belief.get(at::deviation)) * Vec3::UnitZ()) * belief.R_WB;
  transition.add_block(at::turn + 2, at::deviation, change.transpose());
}

// A disturbance fades towards its own long-term mean, which is the better guess during a long
// bridge. A lasting horizontal force is put down to the current instead.
void Process::fade_disturbance(Belief& belief, double dt, Transition& transition) const {
  auto wrench = belief.x.segment<6>(at::force);
  Vec6& mean = belief.learned.mean_disturbance;
  if (hull_) mean += (wrench - mean) * (dt / mean_disturbance_memory);
  mean.head<2>().setZero();
  const double fade = dt / (hull_ ? with_hull : without_hull).memory;
  wrench -= fade * (wrench - mean);
  for (int i = at::force; i < at::force + 6; ++i) transition.add(i, i, -fade);
}

}  // namespace truekeel::pilot::navigation
