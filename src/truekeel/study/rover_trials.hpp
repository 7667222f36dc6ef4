#pragma once

#include <array>
#include <string>
#include <vector>

#include "truekeel/sim/rover/recording.hpp"
#include "truekeel/study/batch.hpp"

namespace truekeel::study {

/// Calls `take` for nominal runs that stay upright, from `first_seed` on, until they add up to
/// `hours`. The calls come on several threads, with the runs' numbers from zero; `grow` is first
/// told how far those numbers will go. Returns how many runs tipped and were passed over.
using TakeRun = std::function<void(std::size_t number, sim::rover::Recording&)>;
using Grow = std::function<void(std::size_t count)>;
int drive_nominal(const sim::rover::Scenario& site, double hours, std::uint64_t first_seed,
                  const Grow& grow, const TakeRun& take, const Context& context);

/// The same for the six hazards in equal numbers, until `tips` of the runs have tipped. A rover
/// that hardly tips is given ten runs for each tip asked for.
void drive_hazards(const sim::rover::Scenario& site, int tips, std::uint64_t first_seed,
                   const Grow& grow, const TakeRun& take, const Context& context);

struct Contender {
  std::string name;
  guard::Guard guard;
  /// If given, it faces this hazard and no other driving.
  std::optional<sim::rover::CourseKind> only;
};

/// One contender's results. Arrays go by hazard, in the order of `sim::rover::hazard`.
struct Tally {
  std::array<int, 6> tips{};
  std::array<int, 6> prevented{};
  int survivable = 0;
  int induced = 0;
  std::vector<double> leads;  ///< From the stop to the unguarded tip, where the stop came first.

  double hours = 0;  ///< Of harmless driving, near misses apart.
  int false_stops = 0;
  int kerbs = 0;
  int kerbs_stopped = 0;
  double near_miss_hours = 0;
  int near_misses = 0;
  int near_misses_stopped = 0;
  double distance = 0;
  double unguarded_distance = 0;
  int tipped_by_slowing = 0;  ///< Runs that were harmless unguarded.

  void add(const Tally& other);
};

struct TrialSize {
  int tips = 0;
  double hours = 0;

  void declare(Fields& f);
};

struct Trials {
  std::vector<Tally> tallies;  ///< In the order of the contenders.
  int nominal_tips = 0;        ///< Nominal runs that tipped unguarded, and were left out.
};

/// Every contender on the same unseen hazards and nominal driving, in closed loop.
Trials run_trials(const sim::rover::Scenario& site, std::span<const Contender> contenders,
                  const TrialSize& size, std::uint64_t first_seed, const Context& context = {});

}  // namespace truekeel::study
