#include <algorithm>

#include "truekeel/pilot/controllers/horizon_problem.hpp"
#include "truekeel/pilot/controllers/load_forecast.hpp"

// Model-predictive control. The full model gives the thrust needed along the previewed path, arm
// motion and waves. About that, each axis is a mass with the damping of its present speed, behind
// the thrusters' delay and lag. The plan minimises, in units of the axis's authority,
//
//   integral of (stiffness x)^2 + (damping x')^2 + (effort (u - needed))^2 + (u' / frequency)^2
//
// for a deviation x from the reference and a demand u, within every thruster's limits.
namespace truekeel::pilot {
namespace {

constexpr int moves = HorizonProblem::moves;
/// The thrusters' delay comes first, then one span for each move.
template <class T>
using PerSpan = std::array<T, moves + 1>;

struct Gains {
  FourGains stiffness{1, 0.8, 1, 1};
  TwoGains damping{0.5, 0.5};
  double effort = 0.3;
  double integral = 0.05;
  ForecastGains forecast;
  double horizon = 2.5;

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
    f.number("horizon", horizon, "s", {1, 20}, "How far the plan looks ahead");
  }
};

/// Of one axis. Forces are per unit mass.
struct Motion {
  double position = 0;
  double velocity = 0;
  double thrust = 0;
};

/// The exact step of x'' = thrust - load - drag x' and thrust' = (demand - thrust) / lag.
class Span {
 public:
  Span() = default;
  Span(double duration, double drag, double lag) {
    const double b = 1 / std::max(lag, 1e-4);
    double a = std::max(drag, 1e-3);
    if (std::abs(a - b) < 1e-3) a = b + 1e-3;
    coast_ = std::exp(-a * duration);
    linger_ = std::exp(-b * duration);
    glide_ = (1 - coast_) / a;
    push_ = (duration - glide_) / a;
    late_velocity_ = (linger_ - coast_) / (a - b);
    late_position_ = ((1 - linger_) / b - glide_) / (a - b);
  }

  Motion after(const Motion& m, double demand, double load) const {
    const double excess = m.thrust - demand;
    return {m.position + glide_ * m.velocity + push_ * (demand - load) + late_position_ * excess,
            coast_ * m.velocity + glide_ * (demand - load) + late_velocity_ * excess,
            demand + linger_ * excess};
  }

 private:
  double coast_ = 1, linger_ = 1, glide_ = 0, push_ = 0, late_velocity_ = 0, late_position_ = 0;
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

class Mpc final : public Controller {
 public:
  Mpc(const Gains& gains, const Craft& craft)
      : craft_(craft),
        gains_(gains),
        forecast_(gains.forecast, craft),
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
    const Estimate& estimate = situation.estimate;
    Vec6 relative = estimate.nu;
    relative.head<3>() -= estimate.R_WB.transpose() * flow_ahead(estimate, 0).velocity_W;
    const Vec6 drag = damping_slope(craft_.model.hull, relative);
    for (int axis = 0; axis < 6; ++axis) {
      if (craft_.allocator.controlled()[axis]) pose_axis(situation, axis, drag(axis));
    }
    HorizonProblem::Plan plan;
    outcome_ = problem_.solve(craft_.allocator, plan);
    if (outcome_ != HorizonProblem::Outcome::failed) return plan.row(0);
    return fallback_(situation.bounded_error(), situation.error_rate);
  }

  void reset() override {
    forecast_.reset();
    aim_.setZero();
    outcome_ = HorizonProblem::Outcome::free;
  }

 private:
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

  // The model is evaluated along a guess in which today's errors fade, except on passive axes.
  void look_ahead(const Situation& situation) {
    PerSpan<Reference> references;
    situation.guidance->preview(middles_, references);
    for (int k = 0; k <= moves; ++k) {
      const double fade = std::exp(-middles_[k]);
      Vec3 attitude_error = situation.error.tail<3>();
      for (int axis = 3; axis < 6; ++axis) {
        if (craft_.allocator.controlled()[axis]) attitude_error(axis - 3) *= fade;
      }
      guessed_rate_error_[k] = fade * situation.error_rate;
      needed_[k] = forecast_.needed(situation, references[k], middles_[k], attitude_error,
                                    guessed_rate_error_[k]);
    }
  }

  void pose_axis(const Situation& situation, int axis, double drag) {
    const AxisScales& scales = craft_.scales;
    const double mass = scales.inertia(axis);
    const double unit = scales.authority(axis) > 0 ? 1 / scales.authority(axis) : 1;
    const double stiffness = unit * by_axis(gains_.stiffness)(axis) * scales.stiffness(axis);
    const double damping = unit * by_axis(gains_.damping)(axis) * scales.damping(axis);
    PerSpan<Span> spans;
    PerSpan<double> loads;
    for (int k = 0; k <= moves; ++k) {
      spans[k] = Span(durations_[k], drag / mass, craft_.model.propulsion.lag());
      loads[k] = needed_[k](axis) + drag * guessed_rate_error_[k](axis);
    }

    // Weighted position and velocity after each move: with no demand, and per unit of each move.
    Eigen::Matrix<double, 2 * moves, 1> drift;
    Eigen::Matrix<double, 2 * moves, moves> response = decltype(response)::Zero();
    std::array<Motion, moves> pulses{};
    Motion motion{-situation.bounded_error()(axis) - aim_(axis), -situation.error_rate(axis),
                  situation.thrust(axis) / mass};
    motion = spans[0].after(motion, situation.pending(axis) / mass, loads[0] / mass);
    for (int k = 0; k < moves; ++k) {
      const double weight = std::sqrt(durations_[k + 1]);
      const auto weighted = [&](const Motion& m) {
        return Vec2(weight * stiffness * m.position, weight * damping * m.velocity);
      };
      motion = spans[k + 1].after(motion, 0, loads[k + 1] / mass);
      drift.segment<2>(2 * k) = weighted(motion);
      for (int j = 0; j <= k; ++j) {
        pulses[j] = spans[k + 1].after(pulses[j], j == k ? 1 / mass : 0, 0);
        response.block<2, 1>(2 * k, j) = weighted(pulses[j]);
      }
    }

    HorizonProblem::Matrix& hessian = problem_.hessian[axis];
    auto gradient = problem_.gradient.col(axis);
    for (int k = 0; k < moves; ++k) {
      for (int j = 0; j <= k; ++j) hessian(k, j) = response.col(k).dot(response.col(j));
      const double effort = square(unit * gains_.effort) * durations_[k + 1];
      const double gap = k == 0 ? craft_.period : middles_[k + 1] - middles_[k];
      const double change = square(unit / scales.frequency(axis)) / gap;
      hessian(k, k) += effort + change;
      gradient(k) = response.col(k).dot(drift) - effort * loads[k + 1];
      if (k == 0) {
        gradient(k) -= change * situation.demanded(axis);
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
  PerSpan<Vec6> needed_;
  PerSpan<Vec6> guessed_rate_error_;
  HorizonProblem problem_;
  HorizonProblem::Outcome outcome_ = HorizonProblem::Outcome::free;
  Vec6 aim_ = Vec6::Zero();
};

}  // namespace

ControllerKind mpc_controller() { return controller_kind<Mpc, Gains>("mpc"); }

}  // namespace truekeel::pilot
