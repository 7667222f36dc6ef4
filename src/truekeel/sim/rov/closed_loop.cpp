#include "truekeel/sim/rov/closed_loop.hpp"

#include <algorithm>

#include "truekeel/core/cancellation.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/pilot/ardusub_mixer.hpp"
#include "truekeel/pilot/manoeuvre.hpp"
#include "truekeel/sim/rov/flight_recorder.hpp"
#include "truekeel/sim/rov/scorer.hpp"

namespace truekeel::sim::rov {
namespace {

constexpr double failure_report_delay = 1;
constexpr double wildest_estimate = 1e5;  // m

Start start_of(const Scenario& scenario) {
  const pilot::Place first = timetable(scenario.pilot.path, scenario.pilot.limits).at(0).place;
  if (!scenario.start) return {first.head<3>(), {0, 0, first.w()}};
  return {scenario.start->p_W, {0, 0, scenario.start->heading.value_or(first.w())}};
}

// Sensors see the plant only between its steps, so the fastest of them sets their length.
int steps_per_period(const marine::Sensors& sensors, double control_rate) {
  return static_cast<int>(std::ceil(sensors.extremes().rate / control_rate));
}

void add_warnings(Nanos end, double delay, Run& flown) {
  const auto warn = [&](const char* name, double most, double scale, const char* what,
                        const char* unit) {
    const Metric* found = find_metric(flown.metrics, name);
    const double value = found != nullptr ? scale * found->value : 0;
    if (value > most)
      flown.trace.events.push_back({end, "warning", what + rounded_text(value, 3) + unit});
  };
  if (delay > 1) {
    flown.trace.events.push_back(
        {end, "warning", "the hull's tilt slowed it by " + rounded_text(delay, 3) + " s"});
  }
  warn("tracking_peak_m", 0.5, 1, "the vehicle strayed from its path by ", " m");
  warn("yaw_peak_rad", 30, degrees(1), "the heading was off by up to ", " degrees");
  warn("pitch_peak_rad", 30, degrees(1), "the hull pitched by up to ", " degrees");
  warn("working_load_used", 100, 100, "the tether carried ", "% of its working load");
  warn("saturated_s", 5, 1, "a thruster was at its limit for ", " s");
  warn("out_of_control_s", 0, 1, "navigation was lost, and the thrusters off, for ", " s");
}

class Flight {
 public:
  Flight(const Scenario& scenario, std::uint64_t seed, const pilot::MakeController& make_controller)
      : scenario_(scenario),
        plant_(marine::with_model_error(scenario.vehicle, scenario.sea.model_error, seed),
               scenario.sea, seed, start_of(scenario)),
        sensors_(scenario.vehicle.sensors, scenario.faults, seed),
        pilot_(scenario.pilot, scenario.believed(), scenario.sea.density, make_controller),
        steps_(steps_per_period(scenario.vehicle.sensors, scenario.pilot.rate)) {
    if (scenario.mixer == Scenario::Mixer::ardusub) mixer_.emplace(scenario.believed());
    pilot_.reset(plant_.truth().body.p_W.head<2>());
    sense(0);
  }

  Moment decide(Nanos now) {
    const Truth& truth = plant_.truth();
    pilot::JointSample joints{now, static_cast<std::size_t>(truth.joints.position.size())};
    std::ranges::copy(truth.joints.position, joints.position.begin());
    std::ranges::copy(truth.joints.velocity, joints.velocity.begin());
    pilot_.push(joints);
    if (const auto& failure = scenario_.failure) {
      if (now >= to_nanos(failure->time)) plant_.fail_thruster(failure->thruster - 1);
      if (failure->reported && now >= to_nanos(failure->time + failure_report_delay)) {
        pilot_.set_thruster_working(failure->thruster - 1, false);
      }
    }

    const pilot::Output& output = pilot_.step(now);
    if (output.status == pilot::Status::fault) {
      throw Diverged("the controller's wrench is not finite at " + rounded_text(to_seconds(now)) +
                     " s");
    }
    if (!((pilot_.estimate().p_W - truth.body.p_W).norm() < wildest_estimate)) {
      throw Diverged("the navigator's estimate ran away at " + rounded_text(to_seconds(now)) +
                     " s");
    }
    demand_ = mixer_ ? mixer_->thrusts(output.wrench) : output.thrusts;
    if (mixer_) pilot_.sent(demand_);
    return {now, plant_, pilot_, demand_, sensed_};
  }

  void advance(Nanos from, Nanos to) {
    Nanos now = from;
    sensed_.clear();
    for (int i = 1; i <= steps_; ++i) {
      const Nanos next = from + (to - from) * i / steps_;
      if (pilot_.craft().model.arm) {
        plant_.step(demand_, pilot_.arm_reference(to_seconds(now - from)), to_seconds(next - now));
      } else {
        plant_.step(demand_, to_seconds(next - now));
      }
      sense(next);
      now = next;
    }
  }

 private:
  void sense(Nanos now) {
    for (const pilot::Measurement& each : sensors_.sample(now, sensed_truth(plant_))) {
      pilot_.push(each);
      sensed_.push_back(each);
    }
  }

  const Scenario& scenario_;
  Plant plant_;
  Sensors sensors_;
  pilot::Pilot pilot_;
  std::optional<pilot::ArduSubMixer> mixer_;
  int steps_;
  marine::Thrusts demand_;
  std::vector<pilot::Measurement> sensed_;
};

}  // namespace

Run run(const Scenario& scenario, std::uint64_t seed, bool traced,
        const pilot::MakeController& make_controller) {
  Flight flight(scenario, seed,
                scenario.manoeuvre && !make_controller ? pilot::manoeuvre(*scenario.manoeuvre)
                                                       : make_controller);
  Scorer scorer(scenario);
  std::optional<FlightRecorder> recorder;
  if (traced) recorder.emplace(scenario);

  const Nanos period = to_nanos(1 / scenario.pilot.rate);
  const Nanos end = to_nanos(scenario.seconds());
  for (Nanos now = 0;; now += period) {
    check_cancelled();
    const Moment moment = flight.decide(now);
    scorer.add(moment);
    if (recorder) recorder->add(moment);
    const double delay = moment.pilot.situation().guidance->delay();
    if (now >= end + (scenario.duration ? 0 : to_nanos(delay))) {
      Run flown{scorer.metrics(), to_seconds(now), recorder ? recorder->take() : Trace()};
      if (traced) add_warnings(now, delay, flown);
      return flown;
    }
    flight.advance(now, now + period);
  }
}

}  // namespace truekeel::sim::rov
