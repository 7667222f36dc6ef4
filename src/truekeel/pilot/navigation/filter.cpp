#include "truekeel/pilot/navigation/filter.hpp"

#include <algorithm>

#include "truekeel/core/rotation.hpp"
#include "truekeel/marine/vehicle.hpp"
#include "truekeel/pilot/navigation/kalman.hpp"
#include "truekeel/pilot/navigation/waves.hpp"

namespace truekeel::pilot::navigation {
namespace {

constexpr double longest_prediction = 0.0625;  // s
/// A longer gap between steps is spent going nobody knows where, at about `roaming_speed`.
constexpr double longest_gap = 5, roaming_speed = 0.5;

Calibration data_sheet(const marine::Sensors& sensors) {
  return {.dvl_scale_sd = sensors.dvl.scale,
          .dvl_bias_sd = Vec3::Constant(sensors.dvl.bias),
          .deviation_sd = Vec3::Constant(sensors.compass.deviation / std::numbers::sqrt2)};
}

bool is_silent(const Belief& belief, const Gate& gate, const marine::Sampling& sampling) {
  return belief.seconds_without(gate) > sampling.delay + std::max(3.5 / sampling.rate, 1.0);
}

}  // namespace

Body body_of(const marine::Vehicle& vehicle, double water_density) {
  const marine::Model model(vehicle, water_density);
  return {vehicle.hull, model.mass_matrix(model.stowed())};
}

Filter::Filter(const NavigatorSettings& settings, const marine::Sensors& sensors,
               const std::optional<Body>& body)
    : settings_(settings),
      process_(settings.use_model ? body : std::nullopt, sensors),
      without_model_(std::nullopt, sensors),
      aiding_(sensors, process_.has_hull(), settings.trust_zeros),
      calibration_(settings.calibration.value_or(data_sheet(sensors))) {}

void Filter::start(Belief& belief, const Vec2& start_W) const {
  belief = Belief{.P = Covariance::Zero()};
  belief.x.head<2>() = start_W;
  belief.x[at::dvl_scale] = calibration_.dvl_scale;
  belief.x.segment<3>(at::dvl_bias) = calibration_.dvl_bias;
  belief.x.segment<3>(at::deviation) = calibration_.deviation;

  State sd = State::Zero();
  sd.segment<3>(at::position) << settings_.start_sd, settings_.start_sd, 10;
  sd.segment<3>(at::turn).setConstant(1);
  if (settings_.calibrate) {
    sd[at::dvl_scale] = calibration_.dvl_scale_sd;
    sd.segment<3>(at::dvl_bias) = calibration_.dvl_bias_sd;
    sd.segment<3>(at::deviation) = calibration_.deviation_sd;
  }
  sd.segment<3>(at::gyro_bias).setConstant(aiding_.gyro.bias);
  sd.segment<3>(at::accelerometer_bias).setConstant(aiding_.accelerometer.bias);
  belief.P.diagonal() = sd.cwiseAbs2();
  process_.start(belief);
}

// A vehicle that tumbles in a strong current, or a model that is far from the truth, can take the
// filter beyond what its linearisation holds.
bool Filter::has_model_run_wild(const Belief& belief) const {
  constexpr double fastest = 6, fastest_turn = 20;
  const auto is_within = [&](int start, double limit) { return belief.get(start).norm() < limit; };
  return process(belief).has_hull() &&
         !(is_within(at::velocity, fastest) && is_within(at::rate, fastest_turn) &&
           is_within(at::current, fastest) && is_within(at::wave_velocity, fastest));
}

/// Keeps the pose and the calibration, and forgets the motion.
void Filter::give_up_model(Belief& belief, Tape* tape) const {
  Transition forgetting;
  for (int i = at::velocity; i < state_size; ++i) {
    if (i >= moving_states && i < at::drag_error) continue;
    belief.x[i] = 0;
    belief.P.row(i).setZero();
    belief.P.col(i).setZero();
    forgetting.add(i, i, -1);
  }
  if (tape) tape->transitions.push_back(forgetting);
  belief.add_variance(at::position, Vec3::Ones());
  belief.add_variance(at::turn, Vec3::Ones());
  belief.learned = {};
  belief.model_failed_at = belief.time;
  without_model_.start(belief);
}

void Filter::advance(Belief& belief, const Step& step, Tape* tape) const {
  // The first attitude and the first depth are taken as they are, and nothing moves before then.
  if (!belief.compass.last_fused) {
    belief.time = belief.start_time = step.time;
    belief.applied = step.applied;
    if (!step.attitude) return;
    belief.R_WB = rotation_from_rpy(step.attitude->rpy);
    belief.harmonics = harmonics_of(belief.R_WB);
  }
  if (!belief.depth.last_fused && step.depth) belief.x[at::position + 2] = step.depth->depth;

  const double elapsed = to_seconds(step.time - belief.time);
  const double predicted = elapsed <= longest_gap ? elapsed : longest_prediction;
  const int count = static_cast<int>(std::ceil(predicted / longest_prediction));
  const double dt = count > 0 ? predicted / count : 0;
  Transition transition;
  for (int i = 0; i < count; ++i) {
    if (has_model_run_wild(belief)) give_up_model(belief, tape);
    process(belief).predict(belief, step.applied, dt, transition);
    propagate(transition, belief.P);
    if (tape) tape->transitions.push_back(transition);
  }
  const double skipped = std::min(elapsed - predicted, 1e4);
  belief.add_variance(at::position, Vec3::Constant(square(roaming_speed * skipped)));

  belief.time = step.time;
  aiding_.correct(belief, step, transition, dt, tape);
  if (belief.seconds_without(belief.dvl) < 1) learn_waves(belief, predicted);
  // One Newton step towards the nearest rotation, against rounding.
  belief.R_WB =
      belief.R_WB * (1.5 * Mat3::Identity() - 0.5 * belief.R_WB.transpose() * belief.R_WB);
}

NavigationStatus Filter::status(const Belief& belief) const {
  if (!belief.compass.last_fused || !belief.depth.last_fused) return NavigationStatus::starting;
  const bool is_recovering =
      belief.model_failed_at && belief.time - *belief.model_failed_at < nanos_per_second;
  if (has_model_run_wild(belief) || is_recovering ||
      is_silent(belief, belief.compass, aiding_.compass.sampling) ||
      is_silent(belief, belief.depth, aiding_.depth.sampling))
    return NavigationStatus::lost;
  if (belief.dvl.last_fused && !is_silent(belief, belief.dvl, aiding_.dvl.sampling))
    return NavigationStatus::good;
  return belief.seconds_without(belief.dvl) <= settings_.bridge_time ? NavigationStatus::bridging
                                                                     : NavigationStatus::lost;
}

Estimate Filter::estimate(const Belief& belief) const {
  return {
      .time = belief.time,
      .status = status(belief),
      .p_W = belief.get(at::position),
      .R_WB = belief.R_WB,
      .rpy = rpy_from_rotation(belief.R_WB),
      .nu = belief.nu(),
      .current_W = belief.get(at::current),
      .wave = wave_of(belief),
      .disturbance = process(belief).disturbance(belief),
      .p_covariance = belief.P.block<3, 3>(at::position, at::position),
      .v_covariance = belief.P.block<3, 3>(at::velocity, at::velocity),
      .attitude_sd = belief.P.diagonal().segment<3>(at::turn).cwiseMax(0).cwiseSqrt(),
      .seconds_without_lock = belief.seconds_without(belief.dvl),
  };
}

Calibration calibration_of(const Belief& belief) {
  const State sd = belief.P.diagonal().cwiseMax(0).cwiseSqrt();
  return {belief.x[at::dvl_scale], belief.get(at::dvl_bias),    belief.get(at::deviation),
          sd[at::dvl_scale],       sd.segment<3>(at::dvl_bias), sd.segment<3>(at::deviation)};
}

}  // namespace truekeel::pilot::navigation
