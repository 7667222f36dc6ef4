#pragma once

#include <vector>

#include "truekeel/core/trace.hpp"
#include "truekeel/sim/rov/moment.hpp"
#include "truekeel/sim/rov/scenario.hpp"

namespace truekeel::sim::rov {

/// Builds a flight's trace. Its streams are "flight", with a row for each control step;
/// "replay", with the hull's pose, then the arm's and the tether's points, at a lower rate; and
/// "dvl", "compass" and "gauge", as those sensors spoke.
class FlightRecorder {
 public:
  static constexpr int tether_points = 24;

  explicit FlightRecorder(const Scenario& scenario);

  void add(const Moment& moment);
  Trace take() { return std::move(trace_); }

 private:
  void add_flight(const Moment& moment);
  void add_replay(const Moment& moment);
  void add_sample(const pilot::Measurement& measurement);
  void add_events(const Moment& moment);

  Trace trace_;
  std::vector<marine::NamedPoint> points_;
  Nanos replay_period_;
  Nanos next_replay_ = 0;
  pilot::Status status_ = pilot::Status::starting;
};

}  // namespace truekeel::sim::rov
