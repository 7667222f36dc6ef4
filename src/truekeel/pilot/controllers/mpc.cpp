#include <algorithm>

#include "truekeel/pilot/controllers/axis_motion.hpp"
#include "truekeel/pilot/controllers/horizon_problem.hpp"
#include "truekeel/pilot/controllers/load_forecast.hpp"

// Model-predictive control. The full model gives the thrust needed along the previewed path, arm
// motion and waves. About that, each axis is a mass with the damping of its present speed, behind
// the thrusters' delay and lag. The plan minimises, in units of the axis's authority,
//
//   integral of (stiffness x)^2 + (damping x')^2 + (effort (u - needed))^2 + r (u' / frequency)^2
//
// for a deviation x from the reference and a demand u, within every thruster's limits. In waves of
// RMS speed w, r = 1 + (yielding w)^2. Its axes are the body's as they lie now, and do not turn.
namespace truekeel::pilot {
namespace {

constexpr int moves = HorizonProblem::moves;
// Matters only at the thrusters' limits. The axes do not know that a wrong attitude costs drag, so
// they would give it up too readily.
constexpr double attitude_priority = 10;
// In m. A goal further off presses the plan so hard on the limits that it swings along them.
constexpr double farthest_goal = 0.3;
/// The thrusters' delay comes first, then one span for each move.
template <class T>
using PerSpan = std::array<T, moves + 1>;

struct Gains {
  FourGains stiffness{1.5, 1.5, 1.5, 1.5};
  TwoGains damping{1.3, 0.5};
  double effort = 0.3;
  double integral = 0.06;
  ForecastGains forecast{{0.1, 1.5}, 1};
  TwoGains learning{1, 1};
  double horizon = 6;
  double yielding = 5;

  void declare(Fields& f) {
    f.numbers("stiffness", stiffness, "", searched(0.001, 100),
              "Weight on the error, over the axis's scale: horizontal, vertical, tilt, heading");
    f.numbers("damping", damping, "", searched(0, 100),
              "Weight on the error's rate likewise: translation, rotation");
    f.number("effort", effort, "", searched(0.01, 100),
             "Weight on thrust beyond what the model needs; its rate of change has weight 1");
    f.number("integral", integral, "", searched(0, 1),
             "How fast a lasting error moves the aim, over the axis's frequency");
    forecast.declare(f);
    f.numbers("learning", learning, "", searched(0, 100),
              "How fast it learns the errors in drag, added mass, thrusters, arm and tether: "
              "translation, rotation");
    f.number("horizon", horizon, "s", searched(1, 30), "How far the plan looks ahead");
    f.number(
        "yielding", yielding, "s/m", searched(0, 1000),
        "Spares the thrusters in waves: times their speed, it adds weight to changes of thrust");
  }
};

// The first move lasts one period, and each of the others is longer by the same factor.
PerSpan<double> span_durations(double delay, double period, double horizon) {
  double low = 1;
  double high = 4;
  for (int i = 0; i < 40; ++i) {
    const double growth = (low + high) / 2;
    (period * (std::pow(growth, moves) - 1) / (growth - 1) < horizon ? low : high) = growth;
  }
  PerSpan<double> durations{delay};
  for (int k = 0; k < moves; ++k) durations[k + 1] = period * std::pow(low, k);
  return durations;
}

/// One span as the model foresees it, in the plan's axes.
struct Outlook {
  Vec6 load;  ///< The thrust that keeps the deviation's rate at zero.
  Vec6 drag;
  Vec6 inertia;
};

class Mpc final : public Controller {
 public:
  Mpc(const Gains& gains, const Craft& craft)
      : craft_(craft),
        gains_(gains),
        forecast_(gains.forecast, craft, gains.learning),
        fallback_({{0.2, 0.2, 0.3, 0.3}, {0.7, 0.7, 0.7, 0.7}}, craft.scales),
        durations_(span_durations(craft.model.propulsion.delay(), craft.period, gains.horizon)) {
    double start = 0;
    for (int k = 0; k <= moves; ++k) {
      middles_[k] = start + durations_[k] / 2;
      start += durations_[k];
    }
  }

  Vec6 wrench(const Situation& situation) override {
    forecast_.observe(situation);
    move_aim(situation);
    look_ahead(situation);
    for (int axis = 0; axis < 6; ++axis) {
      if (craft_.allocator.controlled()[axis]) pose_axis(situation, axis);
    }
    HorizonProblem::Plan plan;
    outcome_ = problem_.solve(craft_.allocator, plan);
    if (outcome_ == HorizonProblem::Outcome::failed) {
      return fallback_(situation.bounded_error(), situation.error_rate);
    }
    return attitude_first(turned(plan.row(0), problem_.turns[0].inverse()));
  }

  void reset() override {
    forecast_.reset();
    problem_.multipliers.setZero();
    aim_.setZero();
    outcome_ = HorizonProblem::Outcome::free;
  }

 private:
  // An unfinished plan may be beyond the limits, and allocation would cut its moments with its
  // force.
  Vec6 attitude_first(Vec6 wrench) const {
    if (outcome_ != HorizonProblem::Outcome::unfinished) return wrench;
    for (int i = 0; i < 30 && craft_.allocator.reach(wrench) < 0.98; ++i) wrench.head<3>() *= 0.95;
    return wrench;
  }

  // Integral action against what no observer sees, such as the thrusters' dead band.
  void move_aim(const Situation& situation) {
    constexpr double farthest = 0.05;  // m or rad
    if (outcome_ != HorizonProblem::Outcome::free) return;
    for (int axis = 0; axis < 6; ++axis) {
      if (!(std::abs(situation.error(axis)) < farthest)) continue;
      const double rate = gains_.integral * craft_.scales.frequency(axis);
      aim_(axis) =
          std::clamp(aim_(axis) + rate * situation.error(axis) * situation.dt, -farthest, farthest);
    }
  }

  // The model is evaluated along a guess in which today's errors fade, except on passive axes
  // and while the thrusters cannot keep up.
  void look_ahead(const Situation& situation) {
    const bool swept = outcome_ != HorizonProblem::Outcome::free && is_off_course(situation);
    PerSpan<Reference> references;
    situation.guidance->preview(middles_, references);
    for (int k = 0; k <= moves; ++k) {
      const double fade = std::exp(-middles_[k]);
      Vec3 attitude_error = situation.error.tail<3>();
      for (int axis = 3; axis < 6; ++axis) {
        if (craft_.allocator.controlled()[axis]) attitude_error(axis - 3) *= fade;
      }
      const double angle =
          references[k].yaw - situation.reference.yaw + situation.error(5) - attitude_error.z();
      const Turn turn(angle);
      Vec6 rate_error = fade * situation.error_rate;
      if (swept) rate_error.head<3>() = situation.error_rate.head<3>();
      const Need need = forecast_.needed(situation, references[k], middles_[k], attitude_error,
                                         turned(rate_error, turn.inverse()));
      const Vec6 drag = turned_diagonal(need.drag, turn);
      outlook_[k] = {turned(need.wrench, turn) + drag.cwiseProduct(rate_error), drag,
                     turned_diagonal(craft_.scales.inertia, turn)};
      // The hull turns on while the thrust lags.
      const Turn late(angle + references[k].yaw_rate * craft_.model.propulsion.lag());
      if (k > 0) {
        problem_.turns[k - 1] = late;
      } else {
        pending_ = turned(situation.pending, late);
        demanded_ = turned(situation.demanded, late);
      }
    }
  }

  void pose_axis(const Situation& situation, int axis) {
    const AxisScales& scales = craft_.scales;
    const double unit = (axis < 3 ? 1 : attitude_priority) / std::max(scales.authority(axis), 1e-3);
    const double stiffness = unit * by_axis(gains_.stiffness)(axis) * scales.stiffness(axis);
    const double damping = unit * by_axis(gains_.damping)(axis) * scales.damping(axis);
    const auto span_of = [&](int k) {
      return Span(durations_[k], outlook_[k].inertia(axis), outlook_[k].drag(axis),
                  craft_.model.propulsion.lag());
    };

    // Weighted position and velocity after each move: with no demand, and per unit of each move.
    Eigen::Matrix<double, 2 * moves, 1> drift;
    Eigen::Matrix<double, 2 * moves, moves> response = decltype(response)::Zero();
    std::array<Motion, moves> pulses{};
    Motion motion{-situation.bounded_error(farthest_goal)(axis) - aim_(axis),
                  -situation.error_rate(axis), situation.thrust(axis)};
    motion = span_of(0).after(motion, pending_(axis), outlook_[0].load(axis));
    for (int k = 0; k < moves; ++k) {
      const Span span = span_of(k + 1);
      const double weight = std::sqrt(durations_[k + 1]);
      const auto weighted = [&](const Motion& m) {
        return Vec2(weight * stiffness * m.position, weight * damping * m.velocity);
      };
      motion = span.after(motion, 0, outlook_[k + 1].load(axis));
      drift.segment<2>(2 * k) = weighted(motion);
      for (int j = 0; j <= k; ++j) {
        pulses[j] = span.after(pulses[j], j == k ? 1 : 0, 0);
        response.block<2, 1>(2 * k, j) = weighted(pulses[j]);
      }
    }
    for (int k = 0; k < moves; ++k) {
      problem_.gradient(k, axis) = response.col(k).dot(drift);
      for (int j = 0; j <= k; ++j) {
        problem_.hessian[axis](k, j) = response.col(k).dot(response.col(j));
      }
    }
    charge_for_thrust(axis, unit, situation.wave_factor(gains_.yielding));
  }

  void charge_for_thrust(int axis, double unit, double reluctance) {
    HorizonProblem::Matrix& hessian = problem_.hessian[axis];
    for (int k = 0; k < moves; ++k) {
      const double effort = square(unit * gains_.effort) * durations_[k + 1];
      const double gap = k == 0 ? craft_.period : middles_[k + 1] - middles_[k];
      const double change = reluctance * square(unit / craft_.scales.frequency(axis)) / gap;
      hessian(k, k) += effort + change;
      problem_.gradient(k, axis) -= effort * outlook_[k + 1].load(axis);
      if (k == 0) {
        problem_.gradient(k, axis) -= change * demanded_(axis);
      } else {
        hessian(k - 1, k - 1) += change;
        hessian(k, k - 1) -= change;
      }
    }
  }

  const Craft& craft_;
  Gains gains_;
  LoadForecast forecast_;
  FeedbackLaw fallback_;  ///< Gentle, and needs no model: for when the solver fails.
  PerSpan<double> durations_;
  PerSpan<double> middles_{};
  PerSpan<Outlook> outlook_;
  Vec6 pending_ = Vec6::Zero();
  Vec6 demanded_ = Vec6::Zero();
  HorizonProblem problem_;
  HorizonProblem::Outcome outcome_ = HorizonProblem::Outcome::free;
  Vec6 aim_ = Vec6::Zero();
};

}  // namespace

ControllerKind mpc_controller() { return controller_kind<Mpc, Gains>("mpc"); }

}  // namespace truekeel::pilot
