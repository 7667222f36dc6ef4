#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "truekeel/files/io.hpp"
#include "truekeel/wire/bytes.hpp"

namespace truekeel::logs {

using files::Path;
using wire::Bytes;

inline constexpr std::size_t longest_line = std::size_t{1} << 20;
/// For a record of a bag, and for a chunk both before and after decompression.
inline constexpr std::size_t largest_record = std::size_t{256} << 20;

inline constexpr Bytes zstd_magic = "\x28\xB5\x2F\xFD";

/// A name from a file, shortened and safe for a terminal.
std::string printable(Bytes text, std::size_t longest = 200);

/// A window that slides over a file of any length.
class Input {
 public:
  /// Sees through zstd and UTF-16, and ends before the zeros that a power loss can leave.
  static Input open(const Path& path);

  /// At least `count` bytes from here, unless the file ends first. Valid until the next peek.
  Bytes peek(std::size_t count) {
    if (end_ - begin_ < count) fill(count);
    return {buffer_.get() + begin_, end_ - begin_};
  }
  /// Exactly `count` bytes, unless the file ends first.
  Bytes take(std::size_t count) {
    const Bytes bytes = peek(count).substr(0, count);
    drop(bytes.size());
    return bytes;
  }
  /// Passes bytes that have been peeked.
  void drop(std::size_t count) {
    begin_ += count;
    offset_ += count;
  }
  /// False if the file ends first.
  bool skip(std::uint64_t count);

  /// Zero for a file that can only be read from its start.
  std::uint64_t size() const { return inner_ ? 0 : size_; }
  std::uint64_t offset() const { return offset_; }
  /// Whether the end, once reached, showed that more should have followed.
  bool cut() const { return cut_; }

 private:
  /// Fills some of `out` from `inner`; nothing at the end.
  using Filter = std::function<std::size_t(Input& inner, std::span<char> out)>;

  explicit Input(const Path& path);
  Input(Input inner, Filter filter);
  static Filter zstd_filter(const Path& path);
  void trim_zeros();
  void fill(std::size_t count);
  std::size_t read(std::span<char> out);

  static constexpr std::size_t first_read_ahead = 1024;

  /// Grows while small pieces are taken in turn. What follows a large one is often skipped.
  std::size_t read_ahead_ = first_read_ahead;
  Path path_;
  std::ifstream file_;
  std::uint64_t size_ = 0;
  std::unique_ptr<Input> inner_;
  Filter filter_;
  bool cut_ = false;

  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t offset_ = 0;
};

/// The lines of a text file, whatever ends them, without a byte-order mark.
class Lines {
 public:
  explicit Lines(const Path& path);

  /// False at the end. The line is valid until the next call.
  bool next(std::string_view& line);
  std::size_t number() const { return number_; }
  /// Whether the file stopped before this line's end mark.
  bool unfinished() const { return unfinished_; }
  bool cut() const { return input_.cut(); }
  /// "file:line"
  std::string place() const { return name_ + ":" + std::to_string(number_); }

 private:
  std::string name_;
  Input input_;
  char end_mark_ = '\n';
  std::size_t number_ = 0;
  bool unfinished_ = false;
};

}  // namespace truekeel::logs
