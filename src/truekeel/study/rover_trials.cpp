#include "truekeel/study/rover_trials.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

namespace truekeel::study {
namespace {

using sim::rover::CourseKind;
using sim::rover::Guarded;
using sim::rover::Recording;
using sim::rover::Scenario;

/// Runs rounds of six seeds until what `worth` gives them adds up to `wanted`. No batch holds more
/// rounds than could be needed, so the runs made do not depend on the number of threads.
void drive_until(double wanted, double most_per_run, std::size_t most_runs, const Grow& grow,
                 const std::function<double(std::size_t)>& worth, const Context& context,
                 std::string_view what) {
  constexpr double most_rounds_per_batch = 10;
  double total = 0;
  for (std::size_t done = 0; total < wanted && done < most_runs;) {
    context.progress(what, total / wanted);
    const double rounds = std::ceil((wanted - total) / (6 * most_per_run));
    std::vector<double> worths(6 *
                               static_cast<std::size_t>(std::min(rounds, most_rounds_per_batch)));
    grow(done + worths.size());
    parallel_for(worths.size(), [&](std::size_t i) { worths[i] = worth(done + i); }, context);
    total = std::accumulate(worths.begin(), worths.end(), total);
    done += worths.size();
  }
}

Tally hazard_tally(const Recording& recording, const Guarded& guarded) {
  Tally tally;
  const std::optional<double> tip = recording.tip_time();
  if (!tip) {
    tally.survivable = 1;
    tally.induced = guarded.tip_time ? 1 : 0;
    return tally;
  }
  const int family =
      static_cast<int>(recording.course().kind) - static_cast<int>(sim::rover::hazard(0));
  tally.tips[family] = 1;
  tally.prevented[family] = guarded.tip_time ? 0 : 1;
  if (!guarded.stops.empty() && guarded.stops[0].time < *tip) {
    tally.leads = {*tip - guarded.stops[0].time};
  }
  return tally;
}

Tally nominal_tally(const Recording& recording, const Guarded& guarded) {
  Tally tally;
  const int stops = static_cast<int>(guarded.stops.size());
  if (recording.near_miss()) {
    tally.near_miss_hours = recording.hours_driven();
    tally.near_misses = 1;
    tally.near_misses_stopped = std::min(stops, 1);
  } else {
    tally.hours = recording.hours_driven();
    tally.false_stops = stops;
    tally.kerbs = recording.course().kind == CourseKind::kerb ? 1 : 0;
    tally.kerbs_stopped = std::min(stops, tally.kerbs);
  }
  tally.distance = guarded.distance;
  tally.unguarded_distance = recording.distance();
  tally.tipped_by_slowing = guarded.tip_time ? 1 : 0;
  return tally;
}

}  // namespace

int drive_nominal(const Scenario& site, double hours, std::uint64_t first_seed, const Grow& grow,
                  const TakeRun& take, const Context& context) {
  constexpr double most_hours_per_run = sim::rover::nominal_duration / 3600;
  const auto most_runs = static_cast<std::size_t>(4 * hours / most_hours_per_run) + 12;
  std::atomic<int> tipped = 0;
  const auto drive = [&](std::size_t number) {
    Recording recording(site, first_seed + number);
    if (recording.tip_time()) {
      ++tipped;
      return 0.0;
    }
    take(number, recording);
    return recording.near_miss() ? 0 : recording.hours_driven();
  };
  drive_until(hours, most_hours_per_run, most_runs, grow, drive, context, "Driving nominally");
  return tipped;
}

void drive_hazards(const Scenario& site, int tips, std::uint64_t first_seed, const Grow& grow,
                   const TakeRun& take, const Context& context) {
  const auto drive = [&](std::size_t number) {
    Recording recording(site.on(sim::rover::hazard(number)), first_seed + number);
    take(number, recording);
    return recording.tip_time() ? 1.0 : 0.0;
  };
  drive_until(tips, 1, 10 * static_cast<std::size_t>(tips), grow, drive, context,
              "Driving into hazards");
}

void Tally::add(const Tally& other) {
  for (std::size_t i = 0; i < tips.size(); ++i) {
    tips[i] += other.tips[i];
    prevented[i] += other.prevented[i];
  }
  survivable += other.survivable;
  induced += other.induced;
  leads.insert(leads.end(), other.leads.begin(), other.leads.end());
  hours += other.hours;
  false_stops += other.false_stops;
  kerbs += other.kerbs;
  kerbs_stopped += other.kerbs_stopped;
  near_miss_hours += other.near_miss_hours;
  near_misses += other.near_misses;
  near_misses_stopped += other.near_misses_stopped;
  distance += other.distance;
  unguarded_distance += other.unguarded_distance;
  tipped_by_slowing += other.tipped_by_slowing;
}

void TrialSize::declare(Fields& f) {
  f.integer("tips", tips, "", {1, 5000}, "Hazards are driven until this many runs have tipped");
  f.number("hours", hours, "h", {0.01, 50}, "Of nominal driving");
}

Trials run_trials(const Scenario& site, std::span<const Contender> contenders,
                  const TrialSize& size, std::uint64_t first_seed, const Context& context) {
  Trials trials{std::vector<Tally>(contenders.size())};
  std::vector<std::vector<Tally>> by_run;
  const Grow grow = [&](std::size_t count) {
    by_run.resize(count, std::vector<Tally>(contenders.size()));
  };
  const TakeRun take = [&](std::size_t number, Recording& recording) {
    const CourseKind kind = recording.course().kind;
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      if (contenders[i].only.value_or(kind) != kind) continue;
      const Guarded guarded = recording.guarded_by(contenders[i].guard);
      by_run[number][i] =
          is_hazard(kind) ? hazard_tally(recording, guarded) : nominal_tally(recording, guarded);
    }
  };
  const auto add_up = [&] {
    for (const std::vector<Tally>& run : std::exchange(by_run, {})) {
      for (std::size_t i = 0; i < run.size(); ++i) trials.tallies[i].add(run[i]);
    }
  };
  drive_hazards(site, size.tips, first_seed, grow, take, context);
  add_up();
  trials.nominal_tips =
      drive_nominal(site.on(CourseKind::nominal), size.hours, first_seed, grow, take, context);
  add_up();
  return trials;
}

}  // namespace truekeel::study
