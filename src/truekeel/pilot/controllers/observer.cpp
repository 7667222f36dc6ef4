#include "truekeel/pilot/controllers/load_forecast.hpp"

namespace truekeel::pilot {
namespace {

struct Gains {
  Feedback feedback{{0.4, 0.3, 0.6, 0.6}, {0.9, 0.6, 0.6, 0.7}};
  ForecastGains forecast{{0.3, 1}, 0.8};

  void declare(Fields& f) {
    feedback.declare(f);
    forecast.declare(f);
  }
};

/// PD feedback on top of the thrust that will be needed once the thrusters have responded.
class Observer final : public Controller {
 public:
  Observer(const Gains& gains, const Craft& craft)
      : law_(gains.feedback, craft.scales),
        forecast_(gains.forecast, craft),
        lead_(craft.model.propulsion.lag() + craft.model.propulsion.delay() + craft.period / 2) {}

  Vec6 wrench(const Situation& situation) override {
    forecast_.observe(situation);
    Reference soon;
    situation.guidance->preview({&lead_, 1}, {&soon, 1});
    return forecast_.needed(situation, soon, lead_, situation.error.tail<3>(), Vec6::Zero())
               .wrench +
           law_(situation.bounded_error(), situation.error_rate);
  }
  void reset() override { forecast_.reset(); }

 private:
  FeedbackLaw law_;
  LoadForecast forecast_;
  double lead_;
};

}  // namespace

ControllerKind observer_controller() { return controller_kind<Observer, Gains>("observer"); }

}  // namespace truekeel::pilot
