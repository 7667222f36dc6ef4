#include "truekeel/sim/rov/scorer.hpp"

#include <algorithm>

namespace truekeel::sim::rov {
namespace {

// Error falls about in proportion to variation at best, so at this power an excess never pays.
constexpr double excess_power = 3;

}  // namespace

Scorer::Scorer(const Scenario& scenario)
    : from_(to_nanos(scenario.scored_from)), scales_(scenario.cost) {
  if (scenario.holding) thrust_margin_ = scenario.holding_at_end().least_margin();
}

void Scorer::Spread::add(double value) {
  squares += square(value);
  count += 1;
  peak = std::max(peak, std::abs(value));
}

void Scorer::add(const Moment& moment) {
  const double change = last_demand_.size() == 0 ? 0 : (moment.demand - last_demand_).lpNorm<1>();
  last_demand_ = moment.demand;
  if (moment.time < from_) return;

  const Truth& truth = moment.plant.truth();
  const pilot::Estimate& estimate = moment.pilot.estimate();
  const pilot::Reference& reference = moment.pilot.situation().reference;
  const pilot::Craft& craft = moment.pilot.craft();
  const Vec3 rpy = rpy_from_rotation(truth.body.R_WB);
  const double yaw_error = wrap_angle(reference.yaw - estimate.rpy.z());
  final_error_ = (reference.p_W - truth.body.p_W).norm();
  tracking_.add((reference.p_W - estimate.p_W).norm());
  true_.add(final_error_);
  navigation_.add((estimate.p_W - truth.body.p_W).norm());
  depth_.add(reference.p_W.z() - estimate.p_W.z());
  true_depth_.add(reference.p_W.z() - truth.body.p_W.z());
  yaw_.add(yaw_error);
  true_yaw_.add(wrap_angle(reference.yaw - rpy.z()));
  pitch_.add(rpy.y());
  roll_.add(rpy.x());
  // A tilt that no thruster reaches is not the controller's doing.
  attitude_.add(std::hypot(craft.scales.authority(3) > 0 ? rpy.x() : 0,
                           craft.scales.authority(4) > 0 ? rpy.y() : 0, yaw_error));
  for (const double thrust : moment.demand) thrust_.add(thrust);
  variation_ += change;
  saturated_ += moment.pilot.output().saturated ? 1 : 0;
  uncontrolled_ += moment.pilot.output().in_control() ? 0 : 1;
  period_ = craft.period;
  total_thrust_ = craft.allocator.highest().sum();
  if (const auto& tether = moment.plant.model().tether) {
    peak_tension_ = truth.peak_tension;
    working_load_ = tether->working_load;
  }
}

Metrics Scorer::metrics() const {
  const double variation = variation_ / (tracking_.count * period_);
  const double error = tracking_.rms() / scales_.position + attitude_.rms() / scales_.attitude;
  const double cost =
      scales_.allowed_variation
          ? error * std::pow(std::max(1.0, variation / *scales_.allowed_variation), excess_power)
          : error + variation / (scales_.variation * total_thrust_);
  Metrics all{{"tracking_rms_m", tracking_.rms()},
              {"true_rms_m", true_.rms()},
              {"navigation_rms_m", navigation_.rms()},
              {"yaw_rms_rad", yaw_.rms()},
              {"pitch_rms_rad", pitch_.rms()},
              {"roll_rms_rad", roll_.rms()},
              {"command_variation_n_per_s", variation},
              {"thrust_rms_n", thrust_.rms()},
              {"cost", cost},
              {"tracking_peak_m", tracking_.peak},
              {"depth_peak_m", depth_.peak},
              {"true_depth_peak_m", true_depth_.peak},
              {"yaw_peak_rad", yaw_.peak},
              {"true_yaw_peak_rad", true_yaw_.peak},
              {"pitch_peak_rad", pitch_.peak},
              {"final_true_error_m", final_error_},
              {"saturated_s", saturated_ * period_},
              {"out_of_control_s", uncontrolled_ * period_}};
  if (thrust_margin_) all.push_back({"thrust_margin", *thrust_margin_});
  if (peak_tension_) all.push_back({"peak_tension_n", *peak_tension_});
  if (working_load_) all.push_back({"working_load_used", *peak_tension_ / *working_load_});
  return all;
}

}  // namespace truekeel::sim::rov
