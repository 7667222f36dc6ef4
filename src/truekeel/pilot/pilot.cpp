#include "truekeel/pilot/pilot.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/pilot/controllers/load_forecast.hpp"
#include "truekeel/pilot/thrust_model.hpp"

namespace truekeel::pilot {
namespace {

using marine::Thrusts;

// The wrench fades from the last one sent to the controller's over this time.
constexpr double takeover_time = 1;
// After a longer gap, the reference and what the controller learns move on by only this much.
constexpr double most_periods_per_step = 4;
constexpr double wave_memory = 10;  // s

// A controller that plans within the limits is never cut short, yet may have nothing left to give.
bool at_a_limit(const Thrusts& thrusts, const Allocator& allocator) {
  return (thrusts.array() > 0.98 * allocator.highest().array()).any() ||
         (thrusts.array() < 0.98 * allocator.lowest().array()).any();
}

// Speed through the water tilts a hull, and where no thruster rights it, only slowing down does.
double pace_for(const Vec3& rpy, const Allocator& allocator) {
  constexpr double slows_from = radians(10), crawls_from = radians(20), crawl = 0.1;
  const double tilt = std::max(allocator.controlled()[3] ? 0 : std::abs(rpy.x()),
                               allocator.controlled()[4] ? 0 : std::abs(rpy.y()));
  return std::clamp((crawls_from - tilt) / (crawls_from - slows_from), crawl, 1.0);
}

PilotSettings checked(const PilotSettings& settings) {
  validate(settings);
  return settings;
}

}  // namespace

void PilotSettings::declare(Fields& f) {
  f.number("rate", rate, "Hz", {5, 200}, "Control steps per second");
  f.table("controller", controller, "The control law and its gains");
  f.table("navigator", navigator, "The filter that estimates the vehicle's state");
  f.table("allocation", allocation, "How a wrench is shared among the thrusters");
  f.table("limits", limits, "What the reference may not exceed");
  f.table("path", path, "Where to go");
  f.table("arm_cycle", arm_cycle, "The arm's planned motion; without it the arm stays stowed");
}

std::string_view status_name(Status status) {
  constexpr std::array names{"starting", "released", "flying", "bridging", "lost", "fault"};
  return names.at(static_cast<std::size_t>(status));
}

struct Pilot::Parts {
  Parts(const PilotSettings& settings, const marine::Vehicle& model, double water_density,
        const MakeController& make_controller)
      : craft(model, water_density, 1 / settings.rate, settings.allocation),
        navigator(settings.navigator, model, water_density),
        guidance(settings.limits, settings.path),
        joints(model.arm, settings.arm_cycle),
        thrusters(craft.model.propulsion, craft.period),
        controller(make_controller ? make_controller(craft) : settings.controller.make(craft)) {
    if (!controller) throw InputError("the caller's function made no controller");
  }

  void reset(const Vec2& start_W) {
    navigator.reset(start_W);
    guidance.restart();
    joints.reset();
    thrusters.reset();
    for (int i = 0; i < count(); ++i) craft.allocator.set_working(i, true);
    dead.reset();
    situation = {.reference = guidance.reference(), .guidance = &guidance, .joints = &joints};
    last_step.reset();
    engaged = guidance.has_path();
    hold_wanted = false;
    early_nudge.setZero();
    stand_by(Status::starting);
  }

  int count() const { return craft.model.propulsion.count(); }

  void send(Thrusts thrusts) {
    for (int i = 0; i < count(); ++i) {
      if (dead[i]) thrusts(i) = 0;
    }
    thrusters.demand(thrusts);
    situation.demanded = craft.model.propulsion.wrench(thrusts);
  }

  void stand_by(Status status) {
    output = {.status = status, .thrusts = Thrusts::Zero(count())};
    send(output.thrusts);
  }

  void navigate(Nanos now, double elapsed) {
    const Estimate& before = navigator.estimate();
    situation.applied = thrusters.advance(elapsed);
    if (before.status != NavigationStatus::starting) {
      const marine::BodyState body{before.p_W, before.R_WB, before.nu};
      situation.applied +=
          craft.model.tether_wrench(body, before.current_W, situation.time) +
          craft.model.arm_wrench(body.R_WB, body.nu_B, joints.ahead(situation.dt / 2),
                                 flow_ahead(before, situation.dt / 2));
    }
    situation.estimate = navigator.step(now, situation.applied);
    situation.wave_speed = std::sqrt(std::lerp(square(situation.wave_speed),
                                               situation.estimate.wave.velocity_W.squaredNorm(),
                                               situation.dt / wave_memory));
    situation.thrust = thrusters.wrench();
    situation.pending = thrusters.pending();
  }

  void guide(bool taking_over) {
    if (taking_over) {
      controller->reset();
      situation.shortfall.setZero();
    } else {
      guidance.advance(situation.dt, pace_for(situation.estimate.rpy, craft.allocator));
    }
    if (taking_over || (hold_wanted && takeover >= 1)) {
      takeover = 0;
      takeover_from = situation.demanded;
    }
    if (hold_wanted) {
      guidance.hold(situation.estimate);
      guidance.nudge(early_nudge.head<3>(), early_nudge.w());
    }
    hold_wanted = false;
    situation.reference = guidance.reference();
  }

  void compare() {
    const Estimate& estimate = situation.estimate;
    const Reference& reference = situation.reference;
    const Mat3 R_BW = estimate.R_WB.transpose();
    const Vec3 v_B = R_BW * reference.v_W;
    situation.error = marine::stacked(
        R_BW * (reference.p_W - estimate.p_W),
        {-estimate.rpy.x(), -estimate.rpy.y(), wrap_angle(reference.yaw - estimate.rpy.z())});
    situation.error_rate = marine::stacked(v_B, reference.yaw_rate * R_BW.col(2)) - estimate.nu;
    const marine::BodyState body{estimate.p_W, estimate.R_WB, marine::stacked(v_B, Vec3::Zero())};
    situation.tether = craft.model.tether_wrench(body, estimate.current_W, situation.time);
    situation.arm =
        craft.model.arm_wrench(body.R_WB, body.nu_B, joints.ahead(0), {estimate.current_W});
  }

  void control(Status status) {
    const Vec6 asked = controller->wrench(situation);
    if (!std::isfinite(asked.squaredNorm())) return stand_by(Status::fault);
    takeover = std::min(1.0, takeover + situation.dt / takeover_time);
    const Allocation allocation =
        craft.allocator.allocate(takeover * asked + (1 - takeover) * takeover_from);
    output = {status, allocation.wrench, allocation.thrusts, allocation.shortfall,
              allocation.saturated || at_a_limit(allocation.thrusts, craft.allocator)};
    situation.shortfall = allocation.shortfall;
    send(output.thrusts);
  }

  Status status_now() const {
    const NavigationStatus navigation = situation.estimate.status;
    if (navigation == NavigationStatus::starting) return Status::starting;
    if (!engaged) return Status::released;
    if (navigation == NavigationStatus::lost) return Status::lost;
    return navigation == NavigationStatus::bridging ? Status::bridging : Status::flying;
  }

  void step(Nanos now) {
    if (last_step == now && output.status != Status::fault) return;
    if (last_step && now <= *last_step) return stand_by(Status::fault);
    // The difference is taken unsigned, since two wild stamps may be further apart than 2^63.
    const auto gap =
        static_cast<std::uint64_t>(now) - static_cast<std::uint64_t>(last_step.value_or(now));
    const double elapsed = static_cast<double>(gap) / 1e9;
    situation.dt =
        last_step ? std::min(elapsed, most_periods_per_step * craft.period) : craft.period;
    last_step = now;

    navigate(now, elapsed);
    const Status status = status_now();
    const bool in_control = status == Status::flying || status == Status::bridging;
    const bool taking_over = in_control && !output.in_control();
    const double flown = in_control && !taking_over ? situation.dt : 0;
    situation.time += flown;
    joints.advance(now, flown);
    if (!in_control) return stand_by(status);
    guide(taking_over);
    compare();
    control(status);
  }

  Craft craft;
  Navigator navigator;
  Guidance guidance;
  ArmForecast joints;
  ThrustModel thrusters;
  std::unique_ptr<Controller> controller;

  Situation situation;
  Output output;
  std::optional<Nanos> last_step;
  std::bitset<marine::max_thrusters> dead;
  bool engaged = false;
  bool hold_wanted = false;
  Place early_nudge = Place::Zero();  ///< Asked between hold_here and the step that acts on it.
  double takeover = 1;
  Vec6 takeover_from = Vec6::Zero();
};

Pilot::Pilot(const PilotSettings& settings, const marine::Vehicle& model, double water_density,
             const MakeController& make_controller)
    : parts_(std::make_unique<Parts>(checked(settings), model, water_density, make_controller)) {
  reset();
}

Pilot::Pilot(Pilot&&) noexcept = default;
Pilot& Pilot::operator=(Pilot&&) noexcept = default;
Pilot::~Pilot() = default;

void Pilot::push(const Measurement& measurement) {
  if (const auto* sample = std::get_if<JointSample>(&measurement)) {
    parts_->joints.push(*sample);
  } else {
    parts_->navigator.push(measurement);
  }
}

const Output& Pilot::step(Nanos now) {
  parts_->step(now);
  return parts_->output;
}

void Pilot::reset(const Vec2& start_W) { parts_->reset(start_W); }

void Pilot::hold_here() {
  parts_->engaged = parts_->hold_wanted = true;
  parts_->early_nudge.setZero();
}

void Pilot::nudge(const Vec3& forward_right_down, double turn) {
  if (parts_->hold_wanted) {
    parts_->early_nudge +=
        Place(forward_right_down.x(), forward_right_down.y(), forward_right_down.z(), turn);
  } else if (parts_->engaged) {
    parts_->guidance.nudge(forward_right_down, turn);
  }
}

void Pilot::release() { parts_->engaged = parts_->hold_wanted = false; }

void Pilot::sent(const Thrusts& thrusts) {
  if (thrusts.size() != parts_->count() || !thrusts.allFinite()) return;
  const marine::Propulsion& propulsion = parts_->craft.model.propulsion;
  parts_->send(thrusts.cwiseMax(propulsion.lowest()).cwiseMin(propulsion.highest()));
}

void Pilot::set_thruster_working(int thruster, bool working) {
  if (thruster < 0 || thruster >= parts_->count()) return;
  parts_->dead[thruster] = !working;
  parts_->craft.allocator.set_working(thruster, working);
}

const Output& Pilot::output() const { return parts_->output; }
const Estimate& Pilot::estimate() const { return parts_->navigator.estimate(); }
const Situation& Pilot::situation() const { return parts_->situation; }
const Craft& Pilot::craft() const { return parts_->craft; }
marine::JointState Pilot::arm_reference(double ahead) const {
  return parts_->joints.planned(ahead);
}

}  // namespace truekeel::pilot
