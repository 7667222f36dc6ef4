#pragma once

#include <array>
#include <string>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/time.hpp"

namespace truekeel::live {

/// Watches the operator fly. A push on surge, sway, heave or yaw must speed the vehicle up that
/// way, or a thruster is wired backwards or the DVL is not mounted as declared.
class SignCheck {
 public:
  /// `push` is the thrust as a share of each axis's most. `nu` is measured, and NaN if unknown.
  void watch(Nanos now, const Vec6& push, const Vec6& nu);

  /// Empty unless an axis has answered the wrong way.
  std::string objection() const;
  /// The axes that have not yet been seen to answer; empty if there are none.
  std::string unconfirmed() const;

 private:
  struct Axis {
    int index;
    double sign = 0;  ///< Of the push under way.
    Nanos since = 0;
    Vec6 nu_before = Vec6::Zero();
    bool is_judged = false;
    int score = 0;
  };

  std::array<Axis, 4> axes_{{{0}, {1}, {2}, {5}}};
};

}  // namespace truekeel::live
