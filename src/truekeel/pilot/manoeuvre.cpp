#include "truekeel/pilot/manoeuvre.hpp"

#include <algorithm>

#include "truekeel/core/random.hpp"

namespace truekeel::pilot {
namespace {

constexpr double slot_length = 12;
/// The first push of a cycle lasts this long. Each divides the slot.
constexpr std::array linear_paces{3.0, 1.5, 0.75};
constexpr std::array angular_paces{1.0, 0.6, 0.25};
constexpr std::array strengths{0.6, 1.0, 0.3};

class Manoeuvre final : public Controller {
 public:
  Manoeuvre(const Craft& craft, double size) : craft_(craft), size_(size) {}

  Vec6 wrench(const Situation& situation) override {
    const auto slot = static_cast<std::size_t>(situation.time / slot_length);
    // Counted so that each axis meets every pace and strength, and every partner.
    const std::size_t turn = slot % 3, round = slot / 3 % 3, lap = slot / 9;
    const double strength = strengths[(round + lap) % 3];
    Vec6 pushes = Vec6::Zero();
    const auto push = [&](std::size_t axis, double pace) {
      const auto i = static_cast<int>(axis);
      pushes[i] = strength * strongest(i, pace) * to_and_fro(situation.time / pace);
    };
    push(turn, linear_paces[round]);
    push(3 + (turn + lap) % 3, angular_paces[(round + turn) % 3]);
    // Were two axes always in the same phase, what one did to the tether would pass for the other's
    // own mass or drag.
    Random signs(slot, "manoeuvre");
    pushes.head<3>() *= signs.sign();
    pushes.tail<3>() *= signs.sign();
    return pushes + loose_hold(situation);
  }

  void reset() override {}

 private:
  /// +, -, -, +: a cycle ends where it began, at rest.
  static double to_and_fro(double paces) {
    return std::cos(pi / 2 * (std::floor(paces) + 0.5)) > 0 ? 1 : -1;
  }

  double strongest(int axis, double pace) const {
    const Vec6 strays{1.2, 1.2, 0.8, radians(25), radians(25), radians(60)};
    const double speed = size_ * strays[axis] / pace;
    const double drag = -craft_.model.hull.damping(speed * Vec6::Unit(axis))[axis];
    return std::min(craft_.scales.inertia[axis] * speed / pace + drag,
                    0.7 * craft_.scales.authority[axis]);
  }

  /// Angles are held harder, because a hull that moves tends to turn broadside.
  Vec6 loose_hold(const Situation& situation) const {
    const Vec6 stiffness{0.04, 0.04, 0.04, 0.15, 0.15, 0.15},
        damping{0.15, 0.15, 0.15, 0.4, 0.4, 0.4};
    return stiffness.cwiseProduct(craft_.scales.stiffness).cwiseProduct(situation.error) +
           damping.cwiseProduct(craft_.scales.damping).cwiseProduct(situation.error_rate);
  }

  const Craft& craft_;
  double size_;
};

}  // namespace

MakeController manoeuvre(double size) {
  return [size](const Craft& craft) { return std::make_unique<Manoeuvre>(craft, size); };
}

}  // namespace truekeel::pilot
