#include "truekeel/sim/rov/tow.hpp"

#include <algorithm>

#include "truekeel/core/cancellation.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/logs/log.hpp"
#include "truekeel/marine/cable.hpp"
#include "truekeel/marine/curve.hpp"
#include "truekeel/marine/vehicle.hpp"

namespace truekeel::sim::rov {
namespace {

constexpr Nanos row_period = nanos_per_second / 10;
constexpr double longest_path = 86400;
constexpr double build_up = 20;
constexpr double fastest_end = 20;
/// No real tether stretches this far, and the model's is linear.
constexpr double most_strain = 0.5;

Vec3 point(const Stream& path, std::size_t i) { return Vec3(path.row(i).data()); }

double gap(const Stream& path, std::size_t i) {
  return to_seconds(path.stamps[i + 1] - path.stamps[i]);
}

Vec3 slope(const Stream& path, std::size_t i) {
  return (point(path, i + 1) - point(path, i)) / gap(path, i);
}

/// That of the parabola through three points. An axis that waits on either side is at rest.
Vec3 velocity(const Stream& path, std::size_t i) {
  if (i + 1 == path.size()) return slope(path, i - 1);
  const Vec3 before = slope(path, i - 1), after = slope(path, i);
  const double share = gap(path, i) / (gap(path, i - 1) + gap(path, i));
  return (before.array() * after.array() == 0).select(0.0, share * before + (1 - share) * after);
}

void check_path(const TowScenario& scenario, const Stream& path) {
  const std::string name = scenario.path.file.empty() ? "'path'" : scenario.path.file;
  if (path.size() < 2) throw InputError(name + ": a path needs at least two rows");
  if (to_seconds(path.stamps.back() - path.stamps.front()) > longest_path) {
    throw InputError(name + ": a path may last at most a day");
  }
  for (std::size_t i = 0; i < path.size(); ++i) {
    const auto refuse = [&](const std::string& rule) {
      throw InputError(name + ": at " + exact_text(to_seconds(path.stamps[i])) + " s the end " +
                       rule);
    };
    const double distance = (point(path, i) - scenario.tether.top_W).norm();
    const double length =
        scenario.tether.wanted_length(distance, to_seconds(path.stamps[i] - path.stamps[0]));
    if (!(distance <= (1 + most_strain) * length)) {
      refuse("is " + rounded_text(distance) + " m from 'tether.top', out of reach of " +
             rounded_text(length) + " m of tether");
    }
    if (point(path, i).z() > scenario.sea.depth) refuse("is below the seabed at 'sea.depth'");
    if (i > 0 && slope(path, i - 1).norm() > fastest_end) refuse("moves faster than 20 m/s");
  }
}

class TowRecorder {
 public:
  TowRecorder(Trace& trace, const Stream& path)
      : rows_(trace.add("tether", {{"x", "m"},
                                   {"y", "m"},
                                   {"z", "m"},
                                   {"fx", "N"},
                                   {"fy", "N"},
                                   {"fz", "N"},
                                   {"top_tension", "N"},
                                   {"length", "m"}})),
        shapes_(trace.add("replay", {})),
        shape_period_(std::max(5 * row_period, (path.stamps.back() - path.stamps.front()) / 600)) {
    for (int i = 0; i < tow_replay_points; ++i) {
      for (const char* axis : {"_x", "_y", "_z"})
        shapes_.channels.push_back({"tether" + std::to_string(i) + axis, "m"});
    }
  }

  void add(Nanos stamp, const Vec3& end, const marine::Cable& cable) {
    const Vec3& force = cable.end_force();
    rows_.append(stamp, {end.x(), end.y(), end.z(), force.x(), force.y(), force.z(),
                         cable.top_force().norm(), cable.length()});
    if (shapes_.size() > 0 && stamp < shapes_.stamps.back() + shape_period_) return;
    shapes_.stamps.push_back(stamp);
    for (const Vec3& each : cable.points(tow_replay_points))
      shapes_.values.insert(shapes_.values.end(), each.begin(), each.end());
  }

 private:
  Stream& rows_;
  Stream& shapes_;
  Nanos shape_period_;
};

}  // namespace

Stream TowPath::sampled() const {
  const std::vector<Channel> channels{{"x", "m"}, {"y", "m"}, {"z", "m"}};
  if (!file.empty()) return logs::read_table(file, channels);
  Stream path{"path", channels};
  for (Nanos stamp = 0; stamp <= to_nanos(duration); stamp += row_period) {
    const double time = to_seconds(stamp), s = std::min(time / build_up, 1.0);
    const double ramp = s * s * s * (10 - 15 * s + 6 * s * s);
    const Vec3 end =
        centre.array() + ramp * amplitude.array() * (2 * pi * time / period.array()).sin();
    path.append(stamp, {end.x(), end.y(), end.z()});
  }
  return path;
}

void TowPath::declare(Fields& f) {
  f.path("file", file, "A table of time, x, y, z (north, east, down) for the end to follow");
  for (const char* key : {"centre", "amplitude", "period", "duration"}) {
    f.require(file.empty() || !f.given(key), key, "describes a sway, and cannot go with 'file'");
  }
  if (!file.empty()) return;
  f.numbers("centre", centre, "m", {-2e4, 2e4}, "Without a file: where the end starts");
  f.numbers("amplitude", amplitude, "m", {-1e3, 1e3}, "Of its sway north, east and down");
  f.numbers("period", period, "s", {1, 1e4}, "Of each of those");
  f.number("duration", duration, "s", {0.1, longest_path}, "Of the sway");
}

void TowScenario::declare(Fields& f) {
  std::string kind = "tether";
  f.choice("kind", kind, {"tether"}, "The simulator");
  f.table("path", path, "How the lower end moves");
  f.table("tether", tether, "The cable, its winch and its ship");
  f.table("sea", sea, "Current and waves");
}

Run run(const TowScenario& scenario, const Stream& path, std::uint64_t seed, bool traced) {
  check_path(scenario, path);
  const marine::Water water(scenario.sea, seed);
  const marine::Tether tether =
      *marine::with_model_error({.tether = scenario.tether}, scenario.sea.model_error, seed).tether;
  marine::Cable cable(tether, water, point(path, 0));

  Run result{{}, to_seconds(path.stamps.back() - path.stamps.front())};
  std::optional<TowRecorder> recorder;
  if (traced) recorder.emplace(result.trace, path).add(path.stamps[0], point(path, 0), cable);
  double squared_pull = 0;
  Vec3 start_velocity = Vec3::Zero();
  for (std::size_t i = 1; i < path.size(); ++i) {
    const marine::Hermite leg{point(path, i - 1), start_velocity, point(path, i), velocity(path, i),
                              gap(path, i - 1)};
    const Nanos span = path.stamps[i] - path.stamps[i - 1];
    // Stamps that were rounded must not split a leg of 0.1 s in two.
    const Nanos rows = 1 + std::max<Nanos>(0, span - row_period / 100) / row_period;
    const double dt = leg.duration / static_cast<double>(rows);
    for (Nanos row = 1; row <= rows; ++row) {
      check_cancelled();
      const double share = static_cast<double>(row) / static_cast<double>(rows);
      cable.advance(water, {leg.position(share), leg.velocity(share)}, dt);
      squared_pull += dt * cable.end_force().squaredNorm();
      if (recorder)
        recorder->add(path.stamps[i] - span / rows * (rows - row), leg.position(share), cable);
    }
    start_velocity = leg.v1;
  }

  result.metrics = {{"pull_rms_n", std::sqrt(squared_pull / result.simulated_s)},
                    {"peak_tension_n", cable.peak_tension()},
                    {"mean_step_s", result.simulated_s / static_cast<double>(cable.steps())}};
  if (tether.working_load)
    result.metrics.push_back({"working_load_share", cable.peak_tension() / *tether.working_load});
  return result;
}

}  // namespace truekeel::sim::rov
