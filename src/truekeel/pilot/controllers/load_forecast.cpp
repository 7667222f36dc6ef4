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
  f.number("wave_share", wave_share, "", searched(0, 1.5),
           "How much of the estimated wave load is opposed");
}

LoadForecast::LoadForecast(const ForecastGains& gains, const Craft& craft)
    : model_(craft.model),
      mass_(model_.mass_matrix(model_.stowed())),
      bandwidth_(by_axis(gains.observer).cwiseProduct(craft.scales.frequency)),
      wave_share_(gains.wave_share) {}

void LoadForecast::reset() {
  last_nu_.reset();
  disturbance_.setZero();
}

// Whatever changed the momentum beyond the modelled wrenches, through a first-order lag.
void LoadForecast::observe(const Situation& situation) {
  const Estimate& estimate = situation.estimate;
  const Vec6 hull = model_.hull.wrench(estimate.R_WB, estimate.nu, flow_ahead(estimate, 0));
  Vec6 next = estimate.disturbance;
  if (last_nu_) {
    const Vec6 unexplained = mass_ * (estimate.nu - *last_nu_) / situation.dt - situation.applied -
                             (hull + last_hull_) / 2;
    const Vec6 share = 1 - (-situation.dt * bandwidth_).array().exp();
    next = disturbance_ + share.cwiseProduct(unexplained - disturbance_);
  }
  if (next.allFinite()) disturbance_ = next;
  last_nu_ = estimate.nu;
  last_hull_ = hull;
}

Vec6 LoadForecast::needed(const Situation& situation, const Reference& reference, double ahead,
                          const Vec3& attitude_error, const Vec6& rate_error) const {
  const Estimate& estimate = situation.estimate;
  marine::BodyState body;
  body.p_W = estimate.p_W + reference.p_W - situation.reference.p_W;
  body.R_WB = rotation_from_rpy(Vec3(0, 0, reference.yaw) - attitude_error);
  const Vec3 down_B = body.R_WB.row(2);
  body.nu_B = marine::stacked(body.R_WB.transpose() * reference.v_W, reference.yaw_rate * down_B) -
              rate_error;
  const Vec6 nu_dot = marine::stacked(
      body.R_WB.transpose() * reference.a_W - body.nu_B.tail<3>().cross(body.nu_B.head<3>()),
      reference.yaw_acceleration * down_B);
  const marine::Flow flow = flow_ahead(estimate, ahead, wave_share_);
  return mass_ * nu_dot - model_.hull.wrench(body.R_WB, body.nu_B, flow) -
         model_.arm_wrench(body.R_WB, body.nu_B, situation.joints->ahead(ahead), flow) -
         model_.tether_wrench(body, estimate.current_W, situation.time + ahead) - disturbance_;
}

}  // namespace truekeel::pilot
