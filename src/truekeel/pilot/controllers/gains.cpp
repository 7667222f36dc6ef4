#include "truekeel/pilot/controllers/gains.hpp"

namespace truekeel::pilot {

void Feedback::declare(Fields& f) {
  f.numbers("kp", kp, "", {0, 1e7},
            "Proportional gain of each of the six axes, in the law's own units, in place of "
            "'stiffness'");
  f.numbers("kd", kd, "", {0, 1e7}, "Derivative gains likewise, in place of 'damping'");
  f.require(kp.empty() || kp.size() == 6, "kp", "must hold 6 numbers, from surge to yaw");
  f.require(kd.empty() || kd.size() == 6, "kd", "must hold 6 numbers, from surge to yaw");
  f.require(kp.empty() || !f.given("stiffness"), "kp",
            "takes the place of 'stiffness', so it needs a file of gains without that");
  f.require(kd.empty() || !f.given("damping"), "kd",
            "takes the place of 'damping', so it needs a file of gains without that");
  if (kp.empty()) {
    f.numbers("stiffness", stiffness, "", searched(0, 100),
              "Proportional gain over the axis's scale: horizontal, vertical, tilt, heading");
  }
  if (kd.empty()) {
    f.numbers("damping", damping, "", searched(0, 100), "Derivative gain likewise");
  }
}

FeedbackLaw::FeedbackLaw(const Feedback& gains, const AxisScales& scales, const Vec6& slope) {
  const Vec6 stiffness = by_axis(gains.stiffness).cwiseProduct(scales.stiffness);
  const Vec6 damping = by_axis(gains.damping).cwiseProduct(scales.damping);
  for (int axis = 0; axis < 6; ++axis) {
    if (scales.authority(axis) == 0 || slope(axis) == 0) continue;
    kp(axis) = gains.kp.empty() ? stiffness(axis) / slope(axis) : gains.kp[axis];
    kd(axis) = gains.kd.empty() ? damping(axis) / slope(axis) : gains.kd[axis];
  }
}

Vec6 s_surface(const FeedbackLaw& law, const Situation& situation) {
  return (law(situation.error, situation.error_rate) / 2).array().tanh();
}

}  // namespace truekeel::pilot
