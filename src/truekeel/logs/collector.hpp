#pragma once

#include <deque>

#include "truekeel/logs/log.hpp"
#include "truekeel/logs/plausibility.hpp"

namespace truekeel::logs {

/// Stamps lie within this of zero (the year 2116), so that their differences cannot overflow.
inline constexpr Nanos latest_stamp = (Nanos{1} << 62) - 1;

constexpr bool is_stamp(Nanos time) { return time >= -latest_stamp && time <= latest_stamp; }

/// The longest step between rows that is not a gap, in a stream whose usual step is given.
Nanos longest_step(Nanos usual_step);

/// The channels of one of the streams that log.hpp lists, if their number is fixed.
std::vector<Channel> standard_channels(std::string_view stream);
/// `name`first, `name`first+1 and so on.
std::vector<Channel> numbered_channels(const std::string& name, std::size_t first,
                                       std::size_t count, const std::string& unit);

class Collector;

/// Where a reader puts the rows of one stream.
class Outlet {
 public:
  Outlet(Collector& collector, Stream& stream, std::string source);

  /// `row` has a value for each channel.
  void push(Nanos stamp, std::span<const double> row);
  [[gnu::always_inline]] void push(Nanos stamp, std::initializer_list<double> row) {
    push(stamp, {row.begin(), row.end()});
  }
  /// For a row that the reader has already left out.
  void count_duplicate() { ++summary_.duplicates; }

 private:
  friend class Collector;

  /// Grows the stream, or ends the block if it is full.
  void make_room();
  void resize(std::size_t rows);
  /// Drops duplicates and invalid rows from the block, and notes its breaks.
  void screen(std::vector<Event>& events);
  /// Most blocks have nothing to drop or note.
  bool take_if_regular(Nanos longest);
  Nanos usual_step();

  Collector& collector_;
  Stream& stream_;
  std::size_t rows_ = 0;  ///< Pushed in this block. The stream's other rows are spare room.
  std::size_t room_ = 0;  ///< The stream's rows.
  StreamSummary summary_;
  std::size_t invalid_ = 0;
  double unbroken_s_ = 0;
  std::deque<Nanos> recent_steps_;
};

/// What every reader writes to: it screens rows, cuts them into blocks and sums the log up.
class Collector {
 public:
  Collector(const Log& log, const Options& options, const Wanted& wanted,
            std::function<void(const Trace&)> consume);

  const Options& options() const { return options_; }
  bool wants(std::string_view stream) const;
  bool needs(std::string_view stream) const;

  /// Null if the stream is not wanted. Opening it again gives the same outlet.
  Outlet* open(const std::string& stream, const std::string& source,
               std::vector<Channel> channels = {});

  /// The same text is kept once, and only the first few dozen in all.
  void warn(const std::string& text);
  /// Throws InputError for a needed stream that has no rows, and for contradicted units.
  Summary finish();

  Summary summary;

 private:
  friend class Outlet;

  void flush();
  void check_needed() const;
  void check_units();
  void object(const std::optional<Contradiction>& contradiction);

  const Log& log_;
  const Options& options_;
  const Wanted& wanted_;
  std::function<void(const Trace&)> consume_;
  Trace block_;
  std::deque<Outlet> outlets_;
  ImuPlausibility imu_;
};

[[gnu::always_inline]] inline void Outlet::push(Nanos stamp, std::span<const double> row) {
  if (!is_stamp(stamp)) return void(++invalid_);
  if (rows_ == room_) make_room();
  stream_.stamps[rows_] = stamp;
  double* value = stream_.values.data() + rows_++ * row.size();
#pragma GCC unroll 6
  for (const double given : row) *value++ = given;
}

/// What --topic names for a stream: items "STREAM=NAME", and items that name no stream.
std::vector<std::string> chosen_topics(const Options& options, std::string_view stream);

}  // namespace truekeel::logs
