#include "truekeel/sim/rover/recording.hpp"

#include "truekeel/guard/replay.hpp"

namespace truekeel::sim::rover {
namespace {

constexpr std::size_t samples_per_snapshot = 20;
constexpr int samples_after_tip = 100;

double time_of(const Sample& sample) { return to_seconds(sample.imu.stamp); }

/// Stands between the guard and the base. In a hazard the first stop is obeyed. In harmless driving
/// each is counted and released at once, and only the guard's slowing is obeyed.
struct Operator {
  guard::Guard& guard;
  bool obeys_stops;
  std::vector<Guarded::Stop>& stops;
  guard::Rearming rearming;
  double speed_limit = 0;

  bool halted() const { return obeys_stops && !stops.empty(); }

  guard::Velocity command(const Sample& sample) {
    const guard::Verdict& verdict = feed(guard, sample);
    const bool stopped = verdict.level == guard::Level::stop;
    if (rearming.update(sample.imu.stamp, stopped)) {
      stops.push_back({time_of(sample), verdict.reason});
    }
    if (!stopped) speed_limit = verdict.speed_limit;
    if (!stopped || obeys_stops) return guard.gate(sample.wanted);

    guard.reset();
    const guard::Velocity& wanted = sample.wanted;
    const double share = wanted.forward > speed_limit ? speed_limit / wanted.forward : 1;
    const guard::Velocity sent{share * wanted.forward, share * wanted.turn};
    guard.push(sent);
    return sent;
  }
};

}  // namespace

Recording::Recording(const Scenario& scenario, std::uint64_t seed, const Observer& observer)
    : drive_(scenario, seed) {
  Referee referee(drive_);
  samples_.reserve(static_cast<std::size_t>(course().duration / sample_period) + 2);
  while (true) {
    if (drive_.index() % samples_per_snapshot == 0) snapshots_.push_back(drive_.snapshot());
    const Sample& sample = samples_.emplace_back(drive_.sample());
    if (observer) observer(drive_, sample.wanted, nullptr);
    referee.watch(sample, false);
    if (referee.over()) break;
    drive_.step(sample.wanted);
  }
  distance_ = referee.distance();
  near_miss_ = referee.passed_limit() && !referee.tipped();
  if (!referee.tipped()) return;
  tip_time_ = time_of(samples_.back());
  watch_the_fall(
      [&](Drive& drive, const guard::Velocity& sent, const guard::Guard* none) {
        samples_.push_back(drive.sample());
        if (observer) observer(drive, sent, none);
      },
      nullptr);
}

void Recording::watch_the_fall(const Observer& observer, const guard::Guard* guard) {
  for (int i = 0; i < samples_after_tip; ++i) {
    drive_.step({}, true);
    observer(drive_, {}, guard);
  }
}

double Recording::hours_driven() const { return (time_of(samples_.back()) - time_at_rest) / 3600; }

Trace Recording::log() const {
  Trace trace;
  add_log_streams(trace, vehicle());
  for (const Sample& sample : samples_) append_to_log(trace, sample, sample.wanted);
  return trace;
}

void Recording::seek(std::size_t index) {
  drive_.restore(snapshots_.at(index / samples_per_snapshot));
  while (drive_.index() < index) drive_.step(drive_.sample().wanted);
}

bool Recording::stop_saves(std::size_t index) {
  seek(index);
  Referee referee(drive_);
  while (!referee.over()) {
    drive_.step({}, true);
    referee.watch(drive_.sample(), true);
  }
  return !referee.tipped();
}

std::optional<double> Recording::last_save_time() {
  constexpr std::ptrdiff_t samples_between_probes = 5;
  if (!tip_time_) return std::nullopt;
  const std::ptrdiff_t tip = std::lround(*tip_time_ / sample_period);
  for (auto index = tip - samples_between_probes; index >= 0; index -= samples_between_probes) {
    if (stop_saves(index)) return time_of(samples_[index]);
  }
  return std::nullopt;
}

Guarded Recording::guarded_by(guard::Guard guard, const Observer& observer) {
  Guarded result;
  Operator at_the_wheel{guard, !is_harmless(), result.stops};
  Referee referee(drive_);
  bool live = static_cast<bool>(observer);
  if (live) seek(0);
  for (std::size_t index = 0;; ++index) {
    const Sample& sample = live ? drive_.sample() : samples_[index];
    const guard::Velocity command = at_the_wheel.command(sample);
    if (observer) observer(drive_, command, &guard);
    const bool halted = at_the_wheel.halted();
    referee.watch(sample, halted && !guard.verdict().riding_out);
    if (referee.tipped() || (referee.over() && !guard.verdict().riding_out)) {
      if (referee.tipped()) result.tip_time = time_of(sample);
      break;
    }
    if (!live && (halted || command != sample.wanted)) {
      seek(index);
      live = true;
    }
    if (live) drive_.step(command, halted);
  }
  result.distance = referee.distance();
  if (observer && result.tip_time) watch_the_fall(observer, nullptr);
  return result;
}

void add_log_streams(Trace& trace, const guard::Vehicle& vehicle) {
  trace.add("imu", {{"wx", "rad/s"},
                    {"wy", "rad/s"},
                    {"wz", "rad/s"},
                    {"ax", "m/s^2"},
                    {"ay", "m/s^2"},
                    {"az", "m/s^2"}});
  trace.add("command", {{"forward", "m/s"}, {"turn", "rad/s"}});
  const auto add_numbered = [&](const std::string& name, std::size_t count, const char* unit) {
    if (count == 0) return;
    Stream& stream = trace.add(name + "s", {});
    for (std::size_t i = 0; i < count; ++i) {
      stream.channels.push_back({name + "_" + std::to_string(i), unit});
    }
  };
  add_numbered("range", vehicle.beams.size(), "m");
  add_numbered("joint", vehicle.arm.size(), "rad");
}

void append_to_log(Trace& trace, const Sample& sample, const guard::Velocity& sent) {
  const Nanos stamp = sample.imu.stamp;
  trace.find("imu")->append(stamp, sample.imu.row());
  trace.find("command")->append(stamp, {sent.forward, sent.turn});
  if (Stream* ranges = trace.find("ranges")) {
    ranges->append(stamp, std::span(sample.ranges).first(ranges->width()));
  }
  if (Stream* joints = trace.find("joints")) {
    joints->append(stamp, std::span(sample.joints).first(joints->width()));
  }
}

const guard::Verdict& feed(guard::Guard& guard, const Sample& sample) {
  const guard::Vehicle& vehicle = guard.model().vehicle;
  for (std::size_t i = 0; i < vehicle.beams.size(); ++i) {
    guard.push(guard::RangeSample{i, sample.ranges[i]});
  }
  for (std::size_t i = 0; i < vehicle.arm.size(); ++i) {
    guard.push(guard::JointSample{i, sample.joints[i]});
  }
  guard.push(sample.imu);
  return guard.step(sample.imu.stamp);
}

}  // namespace truekeel::sim::rover
