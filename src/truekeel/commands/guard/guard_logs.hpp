#pragma once

#include "truekeel/commands/command.hpp"
#include "truekeel/guard/model.hpp"
#include "truekeel/logs/log.hpp"

// What `train` and `detect` share: from the streams of a log to the runs that a guard replays.
namespace truekeel::commands {

/// The IMU, and whichever other streams this vehicle's guard can use.
logs::Wanted wanted_by(const guard::Vehicle& vehicle);

/// Throws InputError if `out` is one of the logs' files.
void refuse_overwriting(const files::Path& out, std::span<const logs::Log> found);

/// Throws InputError if a log's gravity, in the sensor's frame, has the wrong size or direction. A
/// rover that is upright at first may well lie on its side for most of the log.
void check_against_guard(const std::string& name, const Vec3& usual, const Vec3& first,
                         const Mat3& R_BS, const guard::Vehicle& vehicle);

/// Takes the beams and the arm off the vehicle if `log` has no readings for them, with a warning.
void drop_unlogged_sensors(guard::Vehicle& vehicle, const Trace& log, const std::string& name,
                           const Context& context);

/// Adds a block of a log to `run`, under the names and in the order of guard/replay.hpp.
void append_block(Trace& run, const Trace& block, const guard::Vehicle& vehicle);

/// How a detector's score is shown to people.
struct ScoreUnit {
  std::string name;
  double scale = 1;
};
ScoreUnit score_unit(const guard::Model& model, std::string_view detector);

}  // namespace truekeel::commands
