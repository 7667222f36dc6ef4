#pragma once

#include <array>
#include <vector>

#include "truekeel/pilot/controller.hpp"

namespace truekeel::pilot {

/// For surge and sway, heave, roll and pitch, and yaw.
using FourGains = std::array<double, 4>;
/// For translation and rotation.
using TwoGains = std::array<double, 2>;

inline Vec6 by_axis(const FourGains& g) { return {g[0], g[0], g[1], g[2], g[2], g[3]}; }
inline Vec6 by_axis(const TwoGains& g) { return {g[0], g[0], g[0], g[1], g[1], g[1]}; }

/// Proportional and derivative gains: multiples of the axes' own scales, or as a paper gives them.
struct Feedback {
  FourGains stiffness{};
  FourGains damping{};
  std::vector<double> kp;
  std::vector<double> kd;

  void declare(Fields& f);
};

/// kp e + kd e_dot
struct FeedbackLaw {
  /// `slope` is the wrench that the controller makes of one unit of the result, near zero.
  FeedbackLaw(const Feedback& gains, const AxisScales& scales, const Vec6& slope = Vec6::Ones());

  Vec6 operator()(const Vec6& error, const Vec6& error_rate) const {
    return kp.cwiseProduct(error) + kd.cwiseProduct(error_rate);
  }

  Vec6 kp = Vec6::Zero();
  Vec6 kd = Vec6::Zero();
};

/// The sigmoid (36), as tanh(x / 2) = 2 / (1 + exp(-x)) - 1, which cannot overflow.
Vec6 s_surface(const FeedbackLaw& law, const Situation& situation);

}  // namespace truekeel::pilot
