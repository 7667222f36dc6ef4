#include "truekeel/sim/rover/run.hpp"

#include <fmt/format.h>

#include "truekeel/core/error.hpp"

namespace truekeel::sim::rover {
namespace {

constexpr std::size_t samples_per_frame = 4;
/// No hazard can be felt or seen this near the start, in metres.
constexpr double start_length = 0.3;

Metric share(std::string name, bool happened) {
  return {std::move(name), happened ? 1.0 : 0.0, Metric::Kind::share};
}

Metric per_hour(std::string name, std::size_t count, double hours) {
  return {std::move(name), static_cast<double>(count) / hours, Metric::Kind::rate, hours};
}

Stream& stream(Trace& trace, const std::string& name, const auto& make_channels) {
  Stream* found = trace.find(name);
  return found != nullptr ? *found : trace.add(name, make_channels());
}

void trace_truth(Trace& trace, const std::string& name, const std::string& prefix,
                 const Sample& sample) {
  const Vec3& p = sample.pose.position;
  const Vec3 up = sample.pose.up();
  stream(trace, name,
         [&] {
           return std::vector<Channel>{{prefix + "x", "m"},       {prefix + "y", "m"},
                                       {prefix + "z", "m"},       {prefix + "roll", "rad"},
                                       {prefix + "pitch", "rad"}, {prefix + "tilt", "rad"},
                                       {prefix + "speed", "m/s"}};
         })
      .append(sample.imu.stamp, {p.x(), p.y(), p.z(), std::atan2(up.y(), up.z()),
                                 -std::atan2(up.x(), up.z()), sample.pose.tilt(), sample.speed});
}

void trace_poses(Trace& trace, const std::string& name, Drive& drive) {
  if (drive.index() % samples_per_frame != 0) return;
  std::vector<double> row;
  for (const auto& [p, q] : drive.plant().part_poses()) {
    row.insert(row.end(), {p.x(), p.y(), p.z(), q.w(), q.x(), q.y(), q.z()});
  }
  stream(trace, name, [&] {
    std::vector<Channel> channels;
    for (std::size_t i = 0; i < row.size(); ++i) {
      constexpr std::array names{"x", "y", "z", "qw", "qx", "qy", "qz"};
      channels.push_back({fmt::format("part_{}_{}", i / 7, names[i % 7]), i % 7 < 3 ? "m" : ""});
    }
    return channels;
  }).append(drive.sample().imu.stamp, row);
}

void trace_guard(Trace& trace, const guard::Guard& guard, Nanos stamp) {
  std::vector<double> row{static_cast<double>(guard.verdict().level), guard.verdict().margin};
  for (const auto& watch : guard.watches()) row.insert(row.end(), {watch.score.value, watch.level});
  stream(trace, "guard", [&] {
    std::vector<Channel> channels{{"level", ""}, {"margin", "rad"}};
    for (const auto& watch : guard.watches()) {
      const std::string& name = watch.threshold.detector;
      const std::string unit(guard::unit_of(name));
      channels.insert(channels.end(), {{name + "_score", unit}, {name + "_threshold", unit}});
    }
    return channels;
  }).append(stamp, row);
}

Recording::Observer main_observer(Trace& trace) {
  return [&trace](Drive& drive, const guard::Velocity& sent, const guard::Guard* guard) {
    if (trace.find("imu") == nullptr) add_log_streams(trace, drive.vehicle());
    append_to_log(trace, drive.sample(), sent);
    trace_truth(trace, "truth", "", drive.sample());
    trace_poses(trace, "replay", drive);
    if (guard != nullptr) trace_guard(trace, *guard, drive.sample().imu.stamp);
  };
}

Recording::Observer unguarded_observer(Trace& trace) {
  return [&trace](Drive& drive, const guard::Velocity&, const guard::Guard*) {
    trace_truth(trace, "unguarded", "unguarded_", drive.sample());
    trace_poses(trace, "replay_unguarded", drive);
  };
}

}  // namespace

Scenario fitted_with(const guard::Model& model, Scenario scenario) {
  const guard::Vehicle& expected = model.vehicle;
  const guard::Vehicle simulated = scenario.rover_on_site().vehicle;
  if (expected.beams.size() > simulated.beams.size() ||
      expected.arm.size() > simulated.arm.size()) {
    throw InputError(fmt::format(
        "the guard reads {} beams and {} arm joints, but the rover has {} and {}: set 'rover' to "
        "the one it was made for",
        expected.beams.size(), expected.arm.size(), simulated.beams.size(), simulated.arm.size()));
  }
  if (std::abs(expected.gravity / simulated.gravity - 1) > 0.05) {
    throw InputError(
        fmt::format("the guard was made for a gravity of {:.3g} m/s^2, but the scenario has {:.3g}",
                    expected.gravity, simulated.gravity));
  }
  scenario.rover.vehicle.mount.assign(model.mount.begin(), model.mount.end());
  return scenario;
}

std::uint64_t seed_of(const Run& traced) {
  return std::stoull(std::ranges::find(traced.trace.events, "seed", &Event::kind)->text);
}

Metrics judge(const Recording& recording, const Guarded& guarded) {
  const std::optional<double> tip = recording.tip_time();
  const std::size_t stops = guarded.stops.size();
  Metrics metrics{share("tipped", guarded.tip_time.has_value()),
                  share("tipped_unguarded", tip.has_value())};
  if (is_hazard(recording.course().kind)) {
    metrics.push_back(tip ? share("prevented", !guarded.tip_time)
                          : share("induced", guarded.tip_time.has_value()));
    metrics.push_back(share("stopped_at_start", stops > 0 && guarded.distance < start_length));
    if (tip && stops > 0 && guarded.stops[0].time < *tip) {
      metrics.push_back({"lead_s", *tip - guarded.stops[0].time});
    }
  } else if (!tip) {
    const double hours = recording.hours_driven();
    const bool near_miss = recording.near_miss();
    metrics.push_back(share("near_miss", near_miss));
    if (!near_miss) metrics.push_back(per_hour("false_stops_per_h", stops, hours));
    metrics.push_back(per_hour("stops_with_near_misses_per_h",
                               near_miss ? std::min<std::size_t>(stops, 1) : stops, hours));
    metrics.push_back({"distance_lost_m", recording.distance() - guarded.distance});
  }
  metrics.push_back({"stops", static_cast<double>(stops)});
  metrics.push_back({"distance_m", guarded.distance});
  return metrics;
}

Run run(const Scenario& scenario, std::uint64_t seed, const guard::Guard* guard, bool traced) {
  Run result;
  Trace& trace = result.trace;
  const Recording::Observer main = traced ? main_observer(trace) : nullptr;
  Recording recording(guard != nullptr ? fitted_with(guard->model(), scenario) : scenario, seed,
                      traced && guard != nullptr ? unguarded_observer(trace) : main);
  const Guarded guarded = guard != nullptr ? recording.guarded_by(*guard, main)
                                           : Guarded{.tip_time = recording.tip_time(),
                                                     .distance = recording.distance()};
  result.metrics = judge(recording, guarded);
  result.simulated_s = to_seconds(recording.samples().back().imu.stamp);
  const std::optional<double> last_save = recording.last_save_time();
  if (last_save) {
    result.metrics.push_back({"last_save_before_tip_s", *recording.tip_time() - *last_save});
  }
  if (!traced) return result;

  const auto note = [&](std::optional<double> time, const char* kind, std::string_view text) {
    if (time) trace.events.push_back({to_nanos(*time), kind, std::string(text)});
  };
  note(0, "seed", std::to_string(seed));
  for (const Guarded::Stop& stop : guarded.stops) note(stop.time, "stop", reason_text(stop.reason));
  note(last_save, "last_save", "last save");
  note(guarded.tip_time, "tip", "tipped");
  if (guard != nullptr) note(recording.tip_time(), "unguarded_tip", "tips unguarded");
  std::ranges::stable_sort(trace.events, {}, &Event::time);
  return result;
}

}  // namespace truekeel::sim::rover
