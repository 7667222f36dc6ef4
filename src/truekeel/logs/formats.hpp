#pragma once

#include "truekeel/logs/collector.hpp"
#include "truekeel/logs/input.hpp"

namespace truekeel::logs {

struct Format {
  std::string_view name;
  std::string_view
      extensions;            ///< By which it is looked for in folders, as `is_listed` takes them.
  std::string_view options;  ///< Those that apply to it.
  bool (*recognises)(Bytes start);
  /// The streams that a file may hold, found cheaply; "gyro" and "accel" are halves of "imu".
  std::vector<std::string> (*offers)(const Path& path, const Options& options);
  void (*read)(const Log& log, Collector& collector);
  std::optional<Mounting> (*mounting)(const Log& log, const Options& options);
};

std::span<const Format> formats();
/// By content. Whatever is nothing else is text.
const Format& format_of(const Path& path);

std::vector<std::string> text_offers(const Path& path, const Options& options);
void read_text(const Log& log, Collector& collector);

std::vector<std::string> bag_offers(const Path& path, const Options& options);
void read_bags(const Log& log, Collector& collector);
std::optional<Mounting> bag_mounting(const Log& log, const Options& options);

bool is_tlog(Bytes start);
std::vector<std::string> ardupilot_offers(const Path& path, const Options& options);
void read_tlog(const Log& log, Collector& collector);
void read_dataflash(const Log& log, Collector& collector);
std::optional<Mounting> ardupilot_mounting(const Log& log, const Options& options);

void read_dvl_json(const Log& log, Collector& collector);

}  // namespace truekeel::logs
