#pragma once

#include "truekeel/core/run.hpp"
#include "truekeel/sim/rover/recording.hpp"

namespace truekeel::sim::rover {

/// The protocol's figures for one guard on one course.
///
/// A hazard gives `prevented` if it tips unguarded and `induced` if it does not. Harmless driving
/// gives `false_stops_per_h` unless it was a near miss; `stops_with_near_misses_per_h` counts a
/// near miss's stops as one.
Metrics judge(const Recording& recording, const Guarded& guarded);

/// Drives one seed without the guard, and then with it unless it is null. A detector of the
/// caller's own goes in through `guard::Guard::add`.
///
/// The trace is of the guarded drive: a log's streams, "truth", "guard" and "replay", which holds
/// each part's pose. "replay_unguarded" and "unguarded" hold the other drive.
Run run(const Scenario& scenario, std::uint64_t seed, const guard::Guard* guard, bool traced);

std::uint64_t seed_of(const Run& traced);

/// The scenario with its IMU mounted as the guard expects, which is how `run` drives it. Throws
/// InputError if the guard was made for another gravity, or reads sensors that the rover lacks.
Scenario fitted_with(const guard::Model& model, Scenario scenario);

}  // namespace truekeel::sim::rover
