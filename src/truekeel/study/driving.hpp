#pragma once

#include <span>
#include <string>
#include <vector>

#include "truekeel/guard/model.hpp"
#include "truekeel/study/training.hpp"

// Finding the nominal driving in runs, which are traces as guard/replay.hpp describes them.
namespace truekeel::study {

/// A stretch of a run that was not driving.
struct LeftOut {
  std::size_t run = 0;
  Nanos from = 0;
  Nanos until = 0;
  std::string why;
};

/// The specific force that the runs mostly show, in the sensor's frame.
Vec3 usual_gravity(std::span<const Trace> runs);

/// The same for a run's first second or so.
Vec3 first_gravity(const Trace& run);

/// The least turn R_BS that makes `gravity` point up. It is a turn from axis to axis if that is
/// within 27 degrees, since the rest is then more likely the ground's slope than the bracket's.
Mat3 levelling(const Vec3& gravity);

/// Cuts a run at its gaps and around every stretch where the rover had tipped, was carried or had a
/// faulty IMU, and lists those in `left_out`.
std::vector<Trace> driving_in(const Trace& run, std::size_t run_index, const guard::Model& model,
                              std::vector<LeftOut>& left_out);

/// The rows of every stream from `from` up to but not including `until`.
Trace between(const Trace& run, Nanos from, Nanos until);

double duration(const Trace& run);
double total_duration(std::span<const Trace> runs);

/// What the forecaster will see of a run that has no gap.
SampleRun conditioned(const Trace& run, const guard::Model& model);

}  // namespace truekeel::study
