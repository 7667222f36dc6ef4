#include "truekeel/live/ardusub/sign_check.hpp"

#include <algorithm>

#include "truekeel/core/text.hpp"
#include "truekeel/pilot/allocation.hpp"

namespace truekeel::live {
namespace {

constexpr double least_push = 0.08, least_answer = 0.05;
constexpr Nanos push_length = 800'000'000;

/// 1 if the vehicle answered the right way, -1 if the wrong way, and 0 if it is not clear.
int verdict(int axis, const Vec6& push, const Vec6& change) {
  const double along = std::copysign(1.0, push[axis]) * change[axis];
  if (axis < 2 && std::abs(push[1 - axis]) < least_push / 2) {
    const double across = std::abs(change[1 - axis]);
    if (across > least_answer && across > 0.8 * std::abs(along)) return -1;
  }
  if (along > least_answer) return 1;
  return along < -least_answer ? -1 : 0;
}

}  // namespace

void SignCheck::watch(Nanos now, const Vec6& push, const Vec6& nu) {
  for (Axis& axis : axes_) {
    const double share = push[axis.index];
    const double sign = std::abs(share) > least_push ? std::copysign(1.0, share) : 0;
    if (sign != axis.sign) axis = {axis.index, sign, now, nu, false, axis.score};
    if (sign == 0 || axis.is_judged || now - axis.since < push_length) continue;
    axis.is_judged = true;
    axis.score = std::clamp(axis.score + verdict(axis.index, push, nu - axis.nu_before), -1, 2);
  }
}

std::string SignCheck::objection() const {
  for (const Axis& axis : axes_)
    if (axis.score < 0)
      return std::string(pilot::axis_names[axis.index]) +
             " answers the wrong way; check the thrusters' directions and the DVL's mounting";
  return {};
}

std::string SignCheck::unconfirmed() const {
  std::vector<std::string> names;
  for (const Axis& axis : axes_)
    if (axis.score <= 0) names.emplace_back(pilot::axis_names[axis.index]);
  return join(names);
}

}  // namespace truekeel::live
