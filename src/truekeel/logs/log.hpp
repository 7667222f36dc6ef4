#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/table.hpp"
#include "truekeel/core/trace.hpp"
#include "truekeel/files/io.hpp"
#include "truekeel/logs/options.hpp"

// Every format is read into the same streams, in SI units, on the log's own clock:
//
//   imu       wx wy wz ax ay az       In the sensor's axes, with gravity. Finite by default.
//   range     range0 range1 ...       One channel a beam; NaN where a beam has no reading at that
//                                     stamp; +inf for no echo. Bags: by topic name, or as --topic
//                                     lists.
//   command   forward turn            The velocity that a rover was asked for.
//   joints    (the joints' names)     Angles. NaN where a message leaves a joint out.
//   dvl       u v w sigma altitude    Over the ground; forward, right, down. NaN u, v, w: no lock.
//   water     u v w sigma altitude    The same against the water.
//   attitude  roll pitch yaw          A forward-right-down body in north-east-down.
//   rates     p q r                   Body rates, and ...
//   velocity  vn ve vd                ... velocity over the ground, as an autopilot estimates them.
//   depth     depth                   Down is positive.
//   fix       north east sigma        From the log's first fix, if it has latitude and longitude.
//   pwm       pwm1 pwm2 ...           Thruster outputs in microseconds, as sent to the ESCs.
//   table     (the file's own names)  Text only: every column of numbers, as written.
//
// `sigma` and `altitude` are NaN where unknown. Rows that repeat a stamp are counted and dropped,
// so stamps rise strictly, except at a "jump" event. Events "gap" and "jump" bear the stamp of the
// first row after the break, and their text starts with the stream's name. Nothing is resampled.
namespace truekeel::logs {

using files::Path;

/// One run: a file, the parts of a split recording in order, or one file for each sensor.
struct Log {
  std::string name;  ///< The file or folder, for messages.
  std::vector<Path> files;
};

/// The streams that a caller reads. Nothing else is decoded or checked.
struct Wanted {
  std::vector<std::string> needed;  ///< A log without one of these is refused, with what it holds.
  std::vector<std::string> optional;
  bool only_looking = false;  ///< An IMU that no --units could make plausible is then a warning.
  bool keep_faults = false;   ///< Keep the IMU messages of a binary log that hold NaN or infinity.
};

struct StreamSummary {
  std::string name;
  std::string source;  ///< The topic, message or columns, and any change of units.
  std::size_t samples = 0;
  Nanos first_stamp = 0;
  Nanos last_stamp = 0;
  double rate_hz = 0;    ///< Between breaks.
  std::size_t gaps = 0;  ///< Breaks of both kinds.
  std::size_t duplicates = 0;
};

struct Summary {
  std::string format;
  std::vector<StreamSummary> streams;  ///< Those with rows: the IMU, then in the order wanted.
  std::vector<std::string> contents;   ///< Every topic, message or column that was seen.
  std::vector<std::string> warnings;   ///< Each names its file. Commands must show them.
  Vec3 mean_accel = Vec3::Zero();      ///< Of the IMU, in its own axes.
  /// From an autopilot's log, such as MOT_1_DIRECTION: the last value of each.
  Value parameters = Value::table();
};

/// The runs that files and folders hold, each folder's in sorted order. Folders are searched
/// through, and what lacks a needed stream there is passed over; a file named outright never is.
/// Throws InputError for a path that holds none.
std::vector<Log> find_logs(std::span<const std::string> paths, const Options& options,
                           const Wanted& wanted);

/// The same for a command that takes one run.
Log find_log(const std::string& path, const Options& options, const Wanted& wanted);

/// Streams a log in bounded memory. A block has the wanted streams that have appeared so far, with
/// up to a few thousand new rows in all. Streams are not cut at the same instant: one may run a
/// little ahead of another. Throws InputError, possibly after some blocks, for a malformed log or
/// for an IMU whose data contradicts its units.
Summary read_blocks(const Log& log, const Options& options, const Wanted& wanted,
                    const std::function<void(const Trace& block)>& consume);

struct Loaded {
  Trace trace;
  Summary summary;
};

/// All the blocks joined.
Loaded read_log(const Log& log, const Options& options, const Wanted& wanted);

/// Named columns of a text file, in this order, with no empty cell and with rising time: a path's
/// x, y and z, say. A unit in the header is converted to SI.
Stream read_table(const Path& path, std::span<const Channel> channels);

/// A small sheet with text in it and rows in any order. Column names are in lower case, with "_"
/// between words. Cells are numbers, text or none, and know their place.
Table read_sheet(const Path& path);

struct Mounting {
  Mat3 R_BS;           ///< From the IMU's axes to the body's forward, left, up.
  std::string source;  ///< "--mount", "/tf_static" or "ArduPilot".
};

/// From --mount, or else from the log. Nothing if neither tells: it is never guessed.
std::optional<Mounting> find_mounting(const Log& log, const Options& options);

}  // namespace truekeel::logs
