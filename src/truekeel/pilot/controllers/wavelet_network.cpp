#include "truekeel/pilot/controllers/wavelet_network.hpp"

#include <cmath>

namespace truekeel::pilot {

Wavelet wavelet(double u) {
  const double bell = std::exp(-u * u);
  return {(1 - u * u) * bell, -2 * u * (2 - u * u) * bell};
}

WaveletNetwork::Parameters WaveletNetwork::first_parameters() {
  Parameters first;
  first.weights.setZero();
  first.dilations.setConstant(first_dilation);
  first.centres.setZero();
  first.recurrence.setZero();
  for (int corner = 0; corner < 8; ++corner) {
    for (int l = 0; l < 3; ++l) first.centres(corner, l) = (corner >> l & 1) != 0 ? 0.5 : -0.5;
  }
  return first;
}

double WaveletNetwork::output(const Inputs& inputs) {
  inputs_ = inputs;
  remembered_ = wavelets_;
  offsets_ = parameters.recurrence * remembered_ - parameters.centres;  // (29)
  for (int l = 0; l < 3; ++l) {
    offsets_.col(l) += std::tanh(inputs(l + 1) / 2);
    for (int k = 0; k < rules; ++k) {
      const Wavelet unit = wavelet(parameters.dilations(k, l) * offsets_(k, l));
      wavelets_(k, l) = unit.value;
      slopes_(k, l) = unit.slope;
    }
  }
  firing_ = wavelets_.rowwise().prod() / 3;                    // (30)
  return parameters.weights.lazyProduct(inputs).dot(firing_);  // (31), (32)
}

WaveletNetwork::Parameters WaveletNetwork::firing_gradient() const {
  PerWavelet by_argument;
  for (int l = 0; l < 3; ++l) {
    by_argument.col(l) =
        slopes_.col(l) * wavelets_.col((l + 1) % 3) * wavelets_.col((l + 2) % 3) / 3;
  }
  const PerWavelet by_offset = by_argument * parameters.dilations;
  return {decltype(Parameters::weights)::Zero(), by_argument * offsets_, -by_offset,
          by_offset * remembered_};
}

WaveletNetwork::Parameters WaveletNetwork::gradient() const {
  const PerWavelet rule_weights = parameters.weights.lazyProduct(inputs_).eval().replicate<1, 3>();
  const Parameters firing = firing_gradient();
  return {firing_.lazyProduct(inputs_.transpose()), firing.dilations * rule_weights,
          firing.centres * rule_weights, firing.recurrence * rule_weights};
}

void WaveletNetwork::learn(double s, const LearningRates& rates, double dt) {
  const Parameters first = first_parameters();
  const Parameters slope = gradient();
  const double leak = rates.leakage * std::abs(s);
  auto& [a, d, c, w] = parameters;
  a += dt * rates.weights * (s * slope.weights - leak * a);
  d += dt * rates.dilations * (s * slope.dilations - leak * (d - first.dilations));
  c += dt * rates.centres * (s * slope.centres - leak * (c - first.centres));
  w += dt * rates.recurrence * (s * slope.recurrence - leak * w);
  // The wavelet's steepest slope is 1.38, so the recurrence's gain stays under 1.38 x 1 x 0.5.
  a = a.cwiseMax(-10).cwiseMin(10);
  d = d.max(0.3).min(1);
  c = c.max(-1).min(1);
  w = w.max(-0.5).min(0.5);
}

void WaveletNetwork::learn_as_printed(double s, const LearningRates& rates, double dt) {
  const Parameters slope = gradient();
  const Parameters firing = firing_gradient();
  const double leak = rates.leakage * std::abs(s);
  auto& [a, d, c, w] = parameters;
  const PerWavelet correction = firing.dilations * d + firing.centres * c + firing.recurrence * w;
  const Eigen::Matrix<double, rules, 1> corrected = firing_ - correction.matrix().rowwise().sum();
  a += dt * rates.weights *
       (s * corrected.lazyProduct(inputs_.transpose()) - leak * inputs_.squaredNorm() * a);
  d += dt * rates.dilations * (s * slope.dilations - leak * d);
  c += dt * rates.centres * (s * slope.centres - leak * c);
  w += dt * rates.recurrence * (s * slope.recurrence - leak * w);
}

}  // namespace truekeel::pilot
