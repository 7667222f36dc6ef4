#pragma once

#include <cstdint>

#include "truekeel/pilot/controllers/gains.hpp"
#include "truekeel/pilot/controllers/wavelet_network.hpp"

// The S-surface based adaptive recurrent wavelet neural network controller. Numbers in brackets
// are the paper's equations; docs/rov-paper.md gives the reason for each departure from them.
namespace truekeel::pilot {

/// (47), and the last law of (48).
struct RobustTerm {
  enum class Form : std::uint8_t { smooth, printed, none };
  /// One, then the sizes of W(2), D, C and A.
  using Sigma = Eigen::Matrix<double, 5, 1>;

  Form form = Form::smooth;
  double bu = 0.1;
  double delta = 0.05;
  double rate = 0.01;  ///< K_Lambda
  Sigma lambda = Sigma::Zero();

  Vec6 output(const Vec6& s, const Sigma& sigma) const;
  void learn(const Vec6& s, const Sigma& sigma, double dt);
};

struct SarwnnGains {
  enum class Network : std::uint8_t { wavelet, printed, linear, none };

  Feedback feedback{{0.4, 0.3, 0.6, 0.6}, {0.9, 0.6, 0.6, 0.9}};
  TwoGains force{0.2, 0.25};
  double ks = 3.5;
  Network network = Network::wavelet;
  std::array<double, 2> input_units{0.3, 0.07};
  TwoGains weight_rate{4, 6};
  double yielding = 10;
  double shape_rate = 3.5;
  double recurrence_rate = 3.8;
  double leakage = 0.05;
  RobustTerm robust;
  bool feed_forward = true;

  void declare(Fields& f);
};

/// (39): wrench = feed-forward + force x (Ks S + network + robust term).
class Sarwnn final : public Controller {
 public:
  Sarwnn(const SarwnnGains& gains, const Craft& craft);

  Vec6 wrench(const Situation& situation) override;
  void reset() override;

  /// The Lyapunov function (49), with the parameters of `ideal` for the unknown best ones.
  double lyapunov(const Sarwnn& ideal) const;

 private:
  WaveletNetwork::Inputs inputs(const Situation& situation, const Vec6& feed_forward,
                                int axis) const;
  LearningRates rates(int axis) const;
  double network_output(const WaveletNetwork::Inputs& inputs, int axis, double dt);
  RobustTerm::Sigma sigma() const;

  const Craft& craft_;
  SarwnnGains gains_;
  Vec6 force_;
  FeedbackLaw law_;
  Vec6 s_ = Vec6::Zero();
  std::array<WaveletNetwork, 6> networks_;
  RobustTerm robust_;
};

}  // namespace truekeel::pilot
