#include "truekeel/pilot/controllers/gains.hpp"

namespace truekeel::pilot {
namespace {

struct Gains {
  Feedback feedback{{0.6, 0.3, 0.8, 0.8}, {0.9, 0.5, 0.5, 0.8}};
  FourGains force{1, 0.9, 0.7, 0.5};

  void declare(Fields& f) {
    feedback.declare(f);
    f.numbers("force", force, "", searched(0.01, 10),
              "The wrench at S = 1 over the most that the thrusters give");
  }
};

/// The paper's baseline: the wrench is the sigmoid (36) times a force.
class SSurface final : public Controller {
 public:
  SSurface(const Gains& gains, const Craft& craft)
      : force_(by_axis(gains.force).cwiseProduct(craft.scales.authority)),
        law_(gains.feedback, craft.scales, force_ / 2) {}

  Vec6 wrench(const Situation& situation) override {
    return force_.cwiseProduct(s_surface(law_, situation));
  }
  void reset() override {}

 private:
  Vec6 force_;
  FeedbackLaw law_;
};

}  // namespace

ControllerKind s_surface_controller() { return controller_kind<SSurface, Gains>("s-surface"); }

}  // namespace truekeel::pilot
