#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "truekeel/core/time.hpp"
#include "truekeel/files/io.hpp"
#include "truekeel/live/descriptor.hpp"

// A live run's calls, so that they can be repeated. The first line names the program. Each other
// line is "NANOSECONDS KIND CONTENT", with bytes outside printable ASCII written as %XX.
namespace truekeel::live {

class Recorder {
 public:
  /// Makes missing folders. Throws InputError rather than replace a file.
  Recorder(const files::Path& path, std::string_view program);

  /// `kind` is one word. Numbers read back exactly.
  void write(std::string_view kind, Nanos time, std::span<const double> numbers);
  void write(std::string_view kind, Nanos time, std::string_view bytes = {});
  /// Appends the records written since the last flush. Throws if the disk refuses them.
  void flush();

 private:
  void begin(std::string_view kind, Nanos time);

  std::string name_;
  Descriptor file_;
  std::string unwritten_;
};

/// out/STEM-DATE-TIME-PROCESS.calls
std::string new_recording_path(const std::string& stem);

struct Record {
  Nanos time = 0;
  std::string kind;
  std::string bytes;
  std::string place;  ///< "file:line"

  /// Throws InputError unless the content is numbers.
  std::vector<double> numbers() const;
};

/// The program that recorded this file; empty for any other file.
std::string recorded_by(const files::Path& path);

/// Passes over a last line that was cut short. Throws InputError for any other malformed line.
void read_recording(const files::Path& path, const std::function<void(const Record&)>& consume);

}  // namespace truekeel::live
