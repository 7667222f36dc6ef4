#pragma once

#include <cstddef>
#include <deque>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "truekeel/core/time.hpp"

namespace truekeel {

struct Channel {
  std::string name;
  std::string unit;  ///< SI, with angles in "rad"; empty for a pure number.
};

/// Rows of numbers that share their stamps. NaN marks a value that was not measured.
struct Stream {
  std::string name;
  std::vector<Channel> channels;
  std::vector<Nanos> stamps;
  std::vector<double> values;  ///< Row after row.

  std::size_t size() const { return stamps.size(); }
  std::size_t width() const { return channels.size(); }
  std::span<const double> row(std::size_t i) const { return {&values[i * width()], width()}; }
  double at(std::size_t i, std::size_t channel) const { return values[i * width() + channel]; }

  void append(Nanos stamp, std::span<const double> row);
  void append(Nanos stamp, std::initializer_list<double> row);
  /// Drops the rows and keeps the channels, for the next block of a long log.
  void clear();

  bool has(std::string_view channel) const;
  /// These two throw InputError, listing the channels, for a name that is absent.
  std::size_t index(std::string_view channel) const;
  std::vector<double> column(std::string_view channel) const;
  std::vector<double> seconds(Nanos since = 0) const;
};

struct Event {
  Nanos time = 0;
  std::string kind;  ///< One word, such as "stop", "tip" or "gap".
  std::string text;
};

/// What a simulator or a log reader produces, and what metrics, CSV, plots and NumPy consume.
struct Trace {
  std::deque<Stream> streams;
  std::vector<Event> events;

  /// The reference stays valid as more streams are added.
  Stream& add(std::string name, std::vector<Channel> channels);
  /// Null if absent.
  const Stream* find(std::string_view name) const;
  Stream* find(std::string_view name);
  /// Throws InputError, listing the streams, for a name that is absent.
  const Stream& at(std::string_view name) const;
};

}  // namespace truekeel
