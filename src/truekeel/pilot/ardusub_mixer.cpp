#include "truekeel/pilot/ardusub_mixer.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"

namespace truekeel::pilot {
namespace {

enum Channel : std::uint8_t { pitch, roll, throttle, yaw, forward, lateral };
constexpr double neutral_us = 1500, span_us = 400;

/// One row for each motor of VECTORED_6DOF. VECTORED has the first six, without pitch.
constexpr std::array<std::array<double, 6>, 8> factors{{{0, 0, 0, 1, -1, 1},
                                                        {0, 0, 0, -1, -1, -1},
                                                        {0, 0, 0, -1, 1, 1},
                                                        {0, 0, 0, 1, 1, -1},
                                                        {-1, 1, -1, 0, 0, 0},
                                                        {-1, -1, -1, 0, 0, 0},
                                                        {1, 1, -1, 0, 0, 0},
                                                        {1, -1, -1, 0, 0, 0}}};

double factor(int motor_count, int motor, int channel) {
  return motor_count == 6 && channel == pitch ? 0 : factors[motor][channel];
}

/// Whether a positive output pushes along the thruster's direction (1) or against it (-1).
double polarity_of(const marine::ThrustMatrix& matrix, int motor) {
  const int count = static_cast<int>(matrix.cols());
  const Vec6 wrench = matrix.col(motor);
  const std::array on_channel{wrench[4], wrench[3], -wrench[2], wrench[5], wrench[0], wrench[1]};
  for (const double polarity : {1, -1}) {
    bool fits = true;
    for (int channel = 0; channel < 6; ++channel) {
      const double wanted = factor(count, motor, channel);
      fits = fits && (wanted == 0 || polarity * wanted * on_channel[channel] > 0);
    }
    if (fits) return polarity;
  }
  throw InputError("the vehicle's thruster " + std::to_string(motor + 1) +
                   " does not sit where ArduSub's motor of that number does on the " +
                   (count == 8 ? "VECTORED_6DOF" : "VECTORED") + " frame");
}

}  // namespace

ArduSubMixer::ArduSubMixer(const marine::Vehicle& vehicle) : curve_(vehicle.thruster) {
  const int count = static_cast<int>(vehicle.thrusters.size());
  if (count != 6 && count != 8)
    throw InputError("ArduSub's vectored frames have 6 or 8 thrusters, and the vehicle has " +
                     std::to_string(count));
  const marine::Propulsion propulsion(vehicle.thruster, vehicle.thrusters);
  polarity_.resize(count);
  size_.resize(count);
  for (int motor = 0; motor < count; ++motor) {
    polarity_[motor] = polarity_of(propulsion.matrix(), motor);
    size_[motor] = vehicle.thrusters[motor].scale;
  }
  thrusts_per_wrench_ = pseudo_inverse(propulsion.matrix()).transpose();
  strongest_ = std::max(propulsion.highest().maxCoeff(), -propulsion.lowest().minCoeff());

  quartets_.push_back({0, {1, 1, 1, 1}});
  if (count == 8) quartets_.push_back({4, {1, -1, -1, 1}});
  for (Quartet& quartet : quartets_) {
    const Eigen::Vector4d thrusts =
        quartet.unreachable.cwiseProduct(polarity_.segment<4>(quartet.first));
    const Vec6 wrench = propulsion.matrix().middleCols<4>(quartet.first) * thrusts;
    quartet.internal =
        thrusts - thrusts_per_wrench_.middleCols<4>(quartet.first).transpose() * wrench;
  }
}

double ArduSubMixer::output_for(int motor, double thrust) const {
  return polarity_[motor] * curve_.command_for(thrust / size_[motor]);
}

// The curve is not straight, so the outputs for the wanted thrusts are in general out of the
// mixer's reach. Some amount of internal thrust brings them within it, and bisection finds that.
void ArduSubMixer::make_reachable(const Quartet& quartet, const marine::Thrusts& thrusts,
                                  MotorOutputs& outputs) const {
  struct Trial {
    double amount;
    Eigen::Vector4d outputs;
    double excess;
  };
  const auto attempt = [&](double amount) {
    Trial trial{amount};
    for (int i = 0; i < 4; ++i) {
      const int motor = quartet.first + i;
      trial.outputs[i] = output_for(motor, thrusts[motor] + amount * quartet.internal[i]);
    }
    trial.excess = trial.outputs.dot(quartet.unreachable);
    return trial;
  };
  Trial low = attempt(-strongest_);
  Trial high = attempt(strongest_);
  for (int halving = 0; halving < 12; ++halving) {
    const Trial middle = attempt((low.amount + high.amount) / 2);
    (middle.excess < 0 ? low : high) = middle;
  }
  // The bracket may hold a dead band, across which only that motor's output moves.
  const double gap = high.excess - low.excess;
  const double share = gap > 0 ? std::clamp(-low.excess / gap, 0.0, 1.0) : 0;
  outputs.segment<4>(quartet.first) = low.outputs + share * (high.outputs - low.outputs);
}

RcChannels ArduSubMixer::channels(const Vec6& wrench) const {
  if (!wrench.allFinite() || wrench.isZero(0)) return neutral_channels;
  const int count = motor_count();
  marine::Thrusts thrusts(count);
  MotorOutputs outputs(count);
  for (int motor = 0; motor < count; ++motor) {
    thrusts[motor] = thrusts_per_wrench_.col(motor).dot(wrench);
    outputs[motor] = output_for(motor, thrusts[motor]);
  }
  for (const Quartet& quartet : quartets_) make_reachable(quartet, thrusts, outputs);

  // The table's columns are at right angles, so each channel is a mean over its motors.
  RcChannels channels = neutral_channels;
  for (int channel = 0; channel < 6; ++channel) {
    double sum = 0;
    double motors = 0;
    for (int motor = 0; motor < count; ++motor) {
      sum += factor(count, motor, channel) * outputs[motor];
      motors += std::abs(factor(count, motor, channel));
    }
    if (motors > 0) channels[channel] += std::lround(span_us * std::clamp(sum / motors, -1.0, 1.0));
  }
  return channels;
}

MotorOutputs ArduSubMixer::mix(const RcChannels& channels) const {
  const int count = motor_count();
  std::array<double, 6> axes{};
  for (int channel = 0; channel < 6; ++channel)
    axes[channel] = std::clamp((channels[channel] - neutral_us) / span_us, -1.0, 1.0);
  MotorOutputs outputs = MotorOutputs::Zero(count);
  for (int motor = 0; motor < count; ++motor)
    for (int channel = 0; channel < 6; ++channel)
      outputs[motor] += factor(count, motor, channel) * axes[channel];

  if (count == 8) {
    // The horizontal and the vertical motors are each scaled to fit.
    for (const int first : {0, 4}) {
      auto group = outputs.segment<4>(first);
      group /= std::max(1.0, group.cwiseAbs().maxCoeff());
    }
    return outputs;
  }
  // With MOT_FV_CPLNG_K at its default of 1, throttle takes surge away from the trailing pair.
  const double limit = 1 - std::abs(axes[throttle]);
  const double withheld = axes[forward] - std::clamp(axes[forward], -limit, limit);
  for (int motor = 0; motor < 4; ++motor)
    if (factors[motor][forward] * withheld > 0) outputs[motor] -= std::abs(withheld);
  return outputs.cwiseMax(-1).cwiseMin(1);
}

marine::Thrusts ArduSubMixer::thrusts_of(const MotorOutputs& outputs) const {
  marine::Thrusts thrusts(motor_count());
  for (int motor = 0; motor < motor_count(); ++motor)
    thrusts[motor] = size_[motor] * curve_.thrust_at(polarity_[motor] * outputs[motor]);
  return thrusts;
}

double motor_output(double pwm_us, double direction) {
  if (pwm_us < 800 || pwm_us > 2200) return 0;
  return direction * std::clamp((pwm_us - neutral_us) / span_us, -1.0, 1.0);
}

}  // namespace truekeel::pilot
