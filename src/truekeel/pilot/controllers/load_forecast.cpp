#include "truekeel/pilot/controllers/load_forecast.hpp"

namespace truekeel::pilot {

marine::Flow flow_ahead(const Estimate& estimate, double seconds, double wave_share) {
  const WaveEstimate& wave = estimate.wave;
  const double decay = wave.damping * wave.frequency;
  const double ringing = std::sqrt(std::max(square(wave.frequency) - square(decay), 1e-6));
  const double envelope = wave_share * std::exp(-decay * seconds);
  const double c = envelope * std::cos(ringing * seconds);
  const double s = envelope * std::sin(ringing * seconds) / ringing;
  return {estimate.current_W + (c + decay * s) * wave.velocity_W + s * wave.acceleration_W,
          (c - decay * s) * wave.acceleration_W - square(wave.frequency) * s * wave.velocity_W};
}

void ForecastGains::declare(Fields& f) {
  f.numbers(
      "observer", observer, "", searched(0, 20),
      "The disturbance observer's bandwidth over the axis's frequency: translation, rotation");
  f.number("wave_share", wave_share, "", searched(0, 3),
           "How much of the estimated wave load is opposed");
}

LoadForecast::LoadForecast(const ForecastGains& gains, const Craft& craft, const TwoGains& learning)
    : model_(craft.model),
      mass_(model_.mass_matrix(model_.stowed())),
      wave_share_(gains.wave_share),
      errors_(craft, by_axis(gains.observer).cwiseProduct(craft.scales.frequency),
              by_axis(learning)) {}

void LoadForecast::reset() {
  last_nu_.reset();
  errors_.reset();
}

// The model misses whatever changed the momentum beyond the wrenches that it knows.
void LoadForecast::observe(const Situation& situation) {
  const Estimate& estimate = situation.estimate;
  const Vec6 hull = model_.hull.wrench(estimate.R_WB, estimate.nu, flow_ahead(estimate, 0));
  if (last_nu_) {
    const Vec6 missed = mass_ * (estimate.nu - *last_nu_) / situation.dt - situation.applied -
                        (hull + last_hull_) / 2;
    const Course course = course_of(situation, situation.reference, situation.error.tail<3>());
    const Condition planned =
        condition(course, estimate.current_W, situation.arm, situation.tether);
    errors_.update(planned, missed, situation.dt, !is_off_course(situation));
  }
  last_nu_ = estimate.nu;
  last_hull_ = hull;
}

LoadForecast::Course LoadForecast::course_of(const Situation& situation, const Reference& reference,
                                             const Vec3& attitude_error) {
  const Mat3 R_WB = rotation_from_rpy(Vec3(0, 0, reference.yaw) - attitude_error);
  const Vec3 v_B = R_WB.transpose() * reference.v_W;
  const Vec3 down_B = R_WB.row(2);
  return {{situation.estimate.p_W + reference.p_W - situation.reference.p_W, R_WB,
           marine::stacked(v_B, reference.yaw_rate * down_B)},
          marine::stacked(R_WB.transpose() * reference.a_W - reference.yaw_rate * down_B.cross(v_B),
                          reference.yaw_acceleration * down_B)};
}

// Only the plan and the mean current go in. The waves, the measured motion and the feedback share
// their noise with the wrench that is missed, and would teach the filter nonsense.
Condition LoadForecast::condition(const Course& course, const Vec3& current_W, const Vec6& arm,
                                  const Vec6& tether) const {
  const auto& [p_W, R_WB, nu] = course.body;
  const Vec3 water_B = R_WB.transpose() * current_W;
  return {nu - marine::stacked(water_B, Vec3::Zero()),
          course.nu_dot + marine::stacked(nu.tail<3>().cross(water_B), Vec3::Zero()), arm, tether,
          mass_ * course.nu_dot - model_.hull.wrench(R_WB, nu, {current_W}) - arm - tether};
}

Need LoadForecast::needed(const Situation& situation, const Reference& reference, double ahead,
                          const Vec3& attitude_error, const Vec6& rate_error) const {
  const Vec3& current_W = situation.estimate.current_W;
  const marine::Flow flow = flow_ahead(situation.estimate, ahead, wave_share_);
  const Course course = course_of(situation, reference, attitude_error);
  marine::BodyState body = course.body;
  body.nu_B -= rate_error;
  const Vec6 arm = model_.arm_wrench(body.R_WB, body.nu_B, situation.joints->ahead(ahead), flow);
  const Vec6 tether = model_.tether_wrench(body, current_W, situation.time + ahead);
  const Vec6 relative =
      body.nu_B - marine::stacked(body.R_WB.transpose() * flow.velocity_W, Vec3::Zero());
  return {mass_ * course.nu_dot - model_.hull.wrench(body.R_WB, body.nu_B, flow) - arm - tether -
              errors_.predict(condition(course, current_W, arm, tether)),
          damping_slope(model_.hull, relative)};
}

}  // namespace truekeel::pilot
