#pragma once

#include "truekeel/commands/command.hpp"
#include "truekeel/live/ardusub/session.hpp"

namespace truekeel::commands {

struct ReplayedDive {
  live::Replayed replayed;
  Stream track;  ///< The estimates, and what was decided from each.
  Trace
      samples;  ///< What the sensors said and the thrusters were asked, named as `identify` reads.
  std::vector<Event> said;
};

/// Repeats a recording of truekeel-ardusub.
ReplayedDive replay_dive(const files::Path& recording, bool keep_samples, const Context& context);

struct TrackSummary {
  double duration, distance, unlocked;
  double end_sd;  ///< The RMS horizontal error that the filter expects.
};

TrackSummary summarise(const Stream& track);
report::Page track_page(const std::string& title, const Stream& track, std::span<const Event> said);

}  // namespace truekeel::commands
