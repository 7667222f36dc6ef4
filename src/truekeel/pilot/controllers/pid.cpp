#include "truekeel/pilot/controllers/gains.hpp"

namespace truekeel::pilot {
namespace {

struct Gains {
  Feedback feedback{{0.4, 0.3, 0.6, 0.6}, {1, 0.7, 0.6, 0.9}};
  FourGains integral{0.12, 0.06, 0.15, 0.15};
  bool feed_forward = false;

  void declare(Fields& f) {
    feedback.declare(f);
    f.numbers("integral", integral, "", searched(0, 100), "Integral gain likewise");
    f.flag("feed_forward", feed_forward, "Cancel the modelled tether and arm loads");
  }
};

/// The integral stops while the thrusters saturate or the goal is far, and never holds more than
/// they can give.
class Pid final : public Controller {
 public:
  Pid(const Gains& gains, const Craft& craft)
      : law_(gains.feedback, craft.scales),
        ki_(by_axis(gains.integral)
                .cwiseProduct(craft.scales.stiffness)
                .cwiseProduct(craft.scales.frequency)),
        most_(craft.scales.authority),
        feed_forward_(gains.feed_forward) {}

  Vec6 wrench(const Situation& situation) override {
    const Vec6 error = situation.bounded_error();
    for (int axis = 0; axis < 6; ++axis) {
      if (situation.may_adapt(axis)) integral_(axis) += ki_(axis) * error(axis) * situation.dt;
    }
    integral_ = integral_.cwiseMax(-most_).cwiseMin(most_);
    const Vec6 feedback = law_(error, situation.error_rate) + integral_;
    return feed_forward_ ? feedback + situation.feed_forward() : feedback;
  }
  void reset() override { integral_.setZero(); }

 private:
  FeedbackLaw law_;
  Vec6 ki_;
  Vec6 most_;
  bool feed_forward_;
  Vec6 integral_ = Vec6::Zero();
};

}  // namespace

ControllerKind pid_controller() { return controller_kind<Pid, Gains>("pid"); }

}  // namespace truekeel::pilot
