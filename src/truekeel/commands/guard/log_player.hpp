#pragma once

#include "truekeel/commands/guard/playback.hpp"
#include "truekeel/logs/log.hpp"

namespace truekeel::commands {

struct Played {
  std::unique_ptr<Playback> playback;
  std::int64_t gaps = 0;
  std::int64_t duplicates = 0;
};

/// Streams one log through a guard, mounted as the log or --mount says and with the sensors that
/// the log has. Throws InputError for data that contradicts the guard.
Played play_log(const logs::Log& log, const logs::Options& reading, guard::Model model,
                const std::string& with, study::ForecastErrors& errors, const Context& context);

/// Repeats the calls that truekeel-ros2 recorded. An empty `with` is the detector that ran then.
Played play_recording(const files::Path& path, const guard::Model& model, const std::string& with,
                      study::ForecastErrors& errors, const Context& context);

}  // namespace truekeel::commands
