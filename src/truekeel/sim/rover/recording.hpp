#pragma once

#include <functional>

#include "truekeel/core/trace.hpp"
#include "truekeel/guard/guard.hpp"
#include "truekeel/sim/rover/referee.hpp"

namespace truekeel::sim::rover {

/// How a guard fared on one course.
struct Guarded {
  struct Stop {
    double time = 0;
    guard::Reason reason = guard::Reason::none;
  };

  std::vector<Stop> stops;
  std::optional<double> tip_time;
  double distance = 0;
};

/// One seed driven without a guard, with snapshots from which any other outcome is replayed
/// exactly. A guard changes nothing until it first changes a command, so the physics up to there is
/// shared by every guard that is tried.
class Recording {
 public:
  /// Called at each sample with the command that follows it. The guard is null if there is none.
  using Observer = std::function<void(Drive&, const guard::Velocity&, const guard::Guard*)>;

  Recording(const Scenario& scenario, std::uint64_t seed, const Observer& observer = {});

  const Course& course() const { return drive_.course(); }
  const guard::Vehicle& vehicle() const { return drive_.vehicle(); }
  /// They go on for a moment after a tip.
  const std::vector<Sample>& samples() const { return samples_; }
  std::optional<double> tip_time() const { return tip_time_; }
  /// It passed a static tip angle and recovered.
  bool near_miss() const { return near_miss_; }
  double distance() const { return distance_; }
  /// From the first command to the end.
  double hours_driven() const;
  /// Whether it is nominal driving that stayed upright, where stops are counted and not obeyed.
  bool is_harmless() const { return !is_hazard(course().kind) && !tip_time_; }

  /// The streams that a guard is trained on.
  Trace log() const;

  /// Whether the rover stays upright when a stop is sent at this sample.
  bool stop_saves(std::size_t index);
  /// The latest time at which a stop saves a run that tips. An earlier stop may fail where a later
  /// one works, so this scans backwards rather than bisecting.
  std::optional<double> last_save_time();

  /// Drives the course again under `guard`. With an observer every sample is simulated afresh.
  Guarded guarded_by(guard::Guard guard, const Observer& observer = {});

 private:
  void seek(std::size_t index);
  void watch_the_fall(const Observer& observer, const guard::Guard* guard);

  Drive drive_;
  std::vector<Sample> samples_;
  std::vector<Drive::Snapshot> snapshots_;
  std::optional<double> tip_time_;
  bool near_miss_ = false;
  double distance_ = 0;
};

/// Adds the streams of a log, as guard/replay.hpp describes them, and then one row to each.
void add_log_streams(Trace& trace, const guard::Vehicle& vehicle);
void append_to_log(Trace& trace, const Sample& sample, const guard::Velocity& sent);

/// Gives the guard what the sensors read, and steps it.
const guard::Verdict& feed(guard::Guard& guard, const Sample& sample);

}  // namespace truekeel::sim::rover
