#include "truekeel/sim/rov/scenario.hpp"

#include <algorithm>

#include "truekeel/core/text.hpp"

namespace truekeel::sim::rov {
namespace {

constexpr double longest_run = 86400;

std::size_t joint_count(const marine::Vehicle& vehicle) {
  return vehicle.arm ? vehicle.arm->links.size() : 0;
}

void check(const Scenario& s, const Fields& f) {
  f.require(!s.pilot.path.waypoints.empty(), "path", "needs at least one waypoint");
  f.require(!s.start || s.start->wait == 0, "start", "cannot wait: give the first waypoint a wait");
  f.require(!s.failure || s.failure->thruster <= std::ssize(s.vehicle.thrusters), "failure",
            "names a thruster that the vehicle lacks");
  f.require(!s.model || (s.model->thrusters.size() == s.vehicle.thrusters.size() &&
                         (!s.model->arm || joint_count(*s.model) == joint_count(s.vehicle))),
            "model", "must have as many thrusters and joints as the vehicle");
  f.require(!s.manoeuvre || !f.given("controller") ||
                to_value(s.pilot.controller) == to_value(pilot::ControllerSettings()),
            "controller", "has no part in a scenario that flies a 'manoeuvre'");
  const double seconds = s.seconds();
  f.require(seconds <= longest_run, "path", "takes more than a day; shorten it or set 'duration'");
  f.require(s.scored_from + 1 / s.pilot.rate <= seconds, "scored_from",
            "is " + rounded_text(s.scored_from) + " s but must come before the run's end at " +
                rounded_text(seconds) + " s");
  f.require(!s.failure || s.failure->time < seconds, "failure", "comes after the run's end");
  double deepest = s.start ? s.start->p_W.z() : 0;
  for (const pilot::Knot& knot : timetable(s.pilot.path, s.pilot.limits)) {
    deepest = std::max(deepest, knot.place.z());
  }
  f.require(deepest <= s.sea.depth, "path", "goes below the seabed at 'sea.depth'");
}

}  // namespace

void ThrusterFailure::declare(Fields& f) {
  f.integer("thruster", thruster, "", {1, marine::max_thrusters}, "Which one, counted from 1");
  f.number("time", time, "s", {0, longest_run}, "When it stops");
  f.flag("reported", reported, "The pilot is told a second later, as by the motor's telemetry");
}

void CostScales::declare(Fields& f) {
  f.number("position", position, "m", {1e-4, 100}, "RMS tracking error that costs 1");
  f.number("attitude_deg", attitude, "deg", {1e-3, 180}, "RMS attitude error that costs 1");
  f.number("variation", variation, "1/s", {1e-4, 100},
           "Variation of the demands that costs 1, over the sum of the thrusters' limits");
  f.number("allowed_variation", allowed_variation, "N/s", {1e-3, 1e9},
           "In place of 'variation': this much is free, and more multiplies the cost steeply");
}

double Scenario::seconds() const {
  if (duration) return *duration;
  const std::vector<pilot::Knot> knots = timetable(pilot.path, pilot.limits);
  const double travel = knots.empty() ? 0 : knots.back().time;
  return std::max(30.0, std::round(travel + 10 * pilot::smoothing_lag(pilot.limits)));
}

marine::Vehicle Scenario::believed() const {
  if (model) return *model;
  marine::Vehicle nominal = vehicle;
  nominal.hull.net_buoyancy = 0;
  return nominal;
}

Holding Scenario::holding_at_end() const {
  const pilot::Place end = timetable(pilot.path, pilot.limits).back().place;
  return {vehicle, sea, end.head<3>(), end.w()};
}

void Scenario::declare(Fields& f) {
  std::string kind = "rov";
  f.required({"vehicle", "path"});
  f.choice("kind", kind, {"rov"}, "The simulator");
  f.text("with", with, "A controller or a file of gains, as --with takes it");
  f.number("duration", duration, "s", {1, longest_run},
           "By default, until the path is done and the vehicle has settled");
  f.number("scored_from", scored_from, "s", {0, longest_run}, "Metrics leave out the time before");
  f.choice("mixer", mixer, {"direct", "ardusub"},
           "Thrusts go straight to the thrusters, or the wrench goes through ArduSub's mixer");
  f.number("manoeuvre", manoeuvre, "", {0.1, 2},
           "Fly the identification manoeuvre at this size, in place of a controller");
  f.flag("holding", holding,
         "Also work out the thrust margin at the last waypoint, in any current");
  pilot.declare(f);
  f.table("start", start, "Where the vehicle starts, at rest; by default on the first waypoint");
  f.table("sea", sea, "Current, waves, and how far the real vehicle is from its file");
  f.table("faults", faults, "What goes wrong with the sensors");
  f.table("failure", failure, "A thruster that stops");
  f.table("cost", cost, "The weights of the metric 'cost', which 'tune' minimises");
  f.table("vehicle", vehicle, "The vehicle in the water");
  f.table("model", model,
          "The vehicle as the pilot believes it; by default the same, without its net buoyancy");
  if (f.reading()) check(*this, f);
}

}  // namespace truekeel::sim::rov
