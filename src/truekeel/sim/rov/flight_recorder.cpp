#include "truekeel/sim/rov/flight_recorder.hpp"

#include <algorithm>

namespace truekeel::sim::rov {
namespace {

using Names = std::initializer_list<const char*>;

/// Appends one row to a stream, naming its channels the first time, so that names and values
/// cannot fall out of step.
class Row {
 public:
  Row(Stream& stream, Nanos time) : stream_(stream), first_(stream.size() == 0) {
    stream.stamps.push_back(time);
  }

  void add(std::string_view prefix, std::string_view name, const char* unit, double value) {
    if (first_) stream_.channels.push_back({std::string(prefix) + std::string(name), unit});
    stream_.values.push_back(value);
  }
  void add(std::string_view prefix, Names names, const char* unit, const Vec3& values) {
    int i = 0;
    for (const char* name : names) add(prefix, name, unit, values(i++));
  }
  void position(std::string_view prefix, const Vec3& p_W) {
    add(prefix, {"x", "y", "z"}, "m", p_W);
  }
  void attitude(std::string_view prefix, const Vec3& rpy) {
    add(prefix, {"roll", "pitch", "yaw"}, "rad", rpy);
  }
  void velocity(std::string_view prefix, const Vec6& nu) {
    add(prefix, {"u", "v", "w"}, "m/s", nu.head<3>());
    add(prefix, {"p", "q", "r"}, "rad/s", nu.tail<3>());
  }
  void wrench(std::string_view prefix, const Vec6& wrench) {
    add(prefix, {"fx", "fy", "fz"}, "N", wrench.head<3>());
    add(prefix, {"mx", "my", "mz"}, "N m", wrench.tail<3>());
  }
  void numbered(std::string_view prefix, const char* unit, const Eigen::Ref<const VecX>& values) {
    for (int i = 0; i < values.size(); ++i) add(prefix, std::to_string(i + 1), unit, values(i));
  }

 private:
  Stream& stream_;
  bool first_;
};

}  // namespace

FlightRecorder::FlightRecorder(const Scenario& scenario)
    : points_(scenario.vehicle.named_points()),
      replay_period_(to_nanos(std::max(0.2, scenario.seconds() / 1500))) {
  for (const char* name : {"flight", "replay"}) trace_.add(name, {});
  if (const auto& failure = scenario.failure) {
    trace_.events.push_back({to_nanos(failure->time), "failure",
                             "thruster " + std::to_string(failure->thruster) + " stops"});
  }
}

void FlightRecorder::add(const Moment& moment) {
  add_flight(moment);
  add_events(moment);
  for (const pilot::Measurement& each : moment.sensed) add_sample(each);
  if (moment.time < next_replay_) return;
  add_replay(moment);
  next_replay_ += replay_period_;
}

void FlightRecorder::add_flight(const Moment& moment) {
  const Truth& truth = moment.plant.truth();
  const pilot::Estimate& estimate = moment.pilot.estimate();
  const pilot::Situation& situation = moment.pilot.situation();
  const bool knows = estimate.status != pilot::NavigationStatus::starting;
  const double known = knows ? 1 : NAN;

  Row row(trace_.streams[0], moment.time);
  row.position("", truth.body.p_W);
  row.attitude("", rpy_from_rotation(truth.body.R_WB));
  row.velocity("", truth.body.nu_B);
  row.position("reference_", situation.reference.p_W);
  row.add("reference_", "yaw", "rad", wrap_angle(situation.reference.yaw));
  row.position("estimated_", known * estimate.p_W);
  row.attitude("estimated_", known * estimate.rpy);
  row.velocity("estimated_", known * estimate.nu);
  row.add("water_", {"north", "east", "down"}, "m/s", truth.flow.velocity_W);
  row.add("estimated_water_", {"north", "east", "down"}, "m/s",
          known * (estimate.current_W + estimate.wave.velocity_W));
  row.wrench("wrench_", moment.pilot.output().wrench);
  row.wrench("shortfall_", moment.pilot.output().shortfall);
  row.numbered("demand_", "N", moment.demand);
  row.numbered("thrust_", "N", truth.thrusts);
  if (moment.plant.model().tether) {
    row.wrench("tether_", truth.tether_wrench_B);
    row.wrench("modelled_tether_", situation.tether);
    row.add("tether_", "length", "m", truth.tether_length);
    row.add("tether_", "top_tension", "N", truth.top_tension);
  }
  if (moment.plant.model().arm) {
    row.wrench("arm_", truth.arm_wrench_B);
    row.wrench("modelled_arm_", situation.arm);
    row.numbered("joint_", "rad", truth.joints.position);
  }
  for (const marine::NamedPoint& point : points_) {
    row.position(point.name + "_", truth.body.position_of(point.position));
  }
}

void FlightRecorder::add_replay(const Moment& moment) {
  const marine::BodyState& body = moment.plant.truth().body;
  const Quat turn(body.R_WB);
  Row row(trace_.streams[1], moment.time);
  row.position("hull_", body.p_W);
  row.add("hull_", "qw", "", turn.w());
  row.add("hull_", {"qx", "qy", "qz"}, "", turn.vec());
  const auto line = [&](const std::string& name, const std::vector<Vec3>& points) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      row.position(name + std::to_string(i) + "_", points[i]);
    }
  };
  line("arm", moment.plant.arm_points());
  line("tether", moment.plant.tether_points(tether_points));
}

void FlightRecorder::add_sample(const pilot::Measurement& measurement) {
  const auto row = [&](const char* name) {
    Stream* stream = trace_.find(name);
    return Row(stream != nullptr ? *stream : trace_.add(name, {}), time_of(measurement));
  };
  if (const auto* dvl = std::get_if<pilot::DvlSample>(&measurement)) {
    if (dvl->track != pilot::DvlSample::Track::bottom) return;
    row("dvl").add("dvl_", {"u", "v", "w"}, "m/s", dvl->v_S);
  } else if (const auto* compass = std::get_if<pilot::AttitudeSample>(&measurement)) {
    row("compass").attitude("compass_", compass->rpy);
  } else if (const auto* gauge = std::get_if<pilot::DepthSample>(&measurement)) {
    row("gauge").add("gauge_", "depth", "m", gauge->depth);
  }
}

void FlightRecorder::add_events(const Moment& moment) {
  const pilot::Status status = moment.pilot.output().status;
  const bool waking = moment.time < nanos_per_second;  // The first samples are on their way.
  if (status != status_ && !waking) {
    trace_.events.push_back({moment.time, "status", std::string(pilot::status_name(status))});
  }
  status_ = status;
}

}  // namespace truekeel::sim::rov
