#pragma once

#include <Eigen/Core>

// The recurrent wavelet network of one axis. Numbers in brackets are the paper's equations.
namespace truekeel::pilot {

struct Wavelet {
  double value;
  double slope;
};

/// (28)
Wavelet wavelet(double u);

/// The gains of (48).
struct LearningRates {
  double weights = 1.2;      ///< K_W4
  double dilations = 9.5;    ///< K_D
  double centres = 9.5;      ///< K_C
  double recurrence = 10.5;  ///< K_W2
  double leakage = 0.05;     ///< The paper's pi.
};

class WaveletNetwork {
 public:
  static constexpr int rules = 9;
  static constexpr double first_dilation = 0.6;
  /// A one, then the three inputs of the wavelets.
  using Inputs = Eigen::Vector4d;
  using PerWavelet = Eigen::Array<double, rules, 3>;

  struct Parameters {
    Eigen::Matrix<double, rules, 4> weights;  ///< A
    PerWavelet dilations;                     ///< D
    PerWavelet centres;                       ///< C
    PerWavelet recurrence;                    ///< W(2)
  };

  /// No weights or recurrence; centres on the corners of a cube and in its middle.
  static Parameters first_parameters();

  /// (29) to (32). Each wavelet remembers its output for the next call.
  double output(const Inputs& inputs);
  /// Of the last output, with the remembered outputs held constant: the paper's B, J and L, each
  /// times its rule's weight.
  Parameters gradient() const;

  /// One step of (48) after `output`, for the sigmoid `s`. Parameters leak towards their first
  /// values, and stay within bounds that keep the recurrence contractive.
  void learn(double s, const LearningRates& rates, double dt);
  /// The same as the paper prints it: leaking to zero, unbounded, and with the weights' correction.
  void learn_as_printed(double s, const LearningRates& rates, double dt);

  Parameters parameters = first_parameters();

 private:
  /// Of each rule's firing by its own wavelets' parameters; `weights` is left out.
  Parameters firing_gradient() const;

  Inputs inputs_ = Inputs::Zero();
  PerWavelet remembered_ = PerWavelet::Zero();
  PerWavelet offsets_ = PerWavelet::Zero();
  PerWavelet wavelets_ = PerWavelet::Zero();
  PerWavelet slopes_ = PerWavelet::Zero();
  Eigen::Matrix<double, rules, 1> firing_ = Eigen::Matrix<double, rules, 1>::Zero();
};

}  // namespace truekeel::pilot
