#pragma once

#include <type_traits>

#include "truekeel/wire/bytes.hpp"
#include "truekeel/wire/ros_messages.hpp"

// ROS messages to and from bytes: CDR for ROS 2, and ROS 1's own packing.
namespace truekeel::wire::ros {

enum class Encoding : std::uint8_t { cdr, ros1 };

/// Stands for so many doubles that a reader has no use for.
template <std::size_t Doubles>
struct Skipped {};

class Decoder {
 public:
  Decoder(Bytes bytes, Encoding encoding) : cursor_(bytes), cdr_(encoding == Encoding::cdr) {
    if (!cdr_) return;
    // Plain CDR is 0 (big-endian) or 1; plain XCDR2, which aligns to four at most, is 6 or 7.
    const unsigned kind = byte_swapped(cursor_.get<std::uint16_t>());
    cursor_.take(2);
    valid_ = kind <= 1 || kind == 6 || kind == 7;
    swapped_ = kind % 2 == 0;
    widest_ = kind <= 1 ? 8 : 4;
    size_ = cursor_.rest().size();
  }

  void operator()(auto&... fields) { (read(fields), ...); }
  bool ok() const { return valid_ && cursor_.ok(); }

 private:
  void align(std::size_t width) {
    cursor_.take((cursor_.rest().size() - size_) & (std::min(width, widest_) - 1));
  }
  template <class T>
  void read(T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      align(sizeof value);
      value = swapped_ ? byte_swapped(cursor_.get<T>()) : cursor_.get<T>();
    } else {
      value.fields(*this);
    }
  }
  template <std::size_t N>
  void read(std::array<double, N>& values) {
    align(sizeof(double));
    values = cursor_.get<std::array<double, N>>();
    if (swapped_) std::ranges::transform(values, values.begin(), byte_swapped<double>);
  }
  template <std::size_t N>
  void read(Skipped<N>& /*unused*/) {
    align(sizeof(double));
    cursor_.take(N * sizeof(double));
  }
  template <class T>
  void read(std::vector<T>& values) {
    std::uint32_t count = 0;
    read(count);
    valid_ = valid_ && count <= longest_list;
    values.clear();
    while (ok() && values.size() < count) read(values.emplace_back());
  }
  void read(std::string_view& text) {
    std::uint32_t length = 0;
    read(length);
    text = cursor_.take(length);
    if (cdr_ && !text.empty()) text.remove_suffix(1);
  }
  void read(Header& header) {
    std::uint32_t sequence = 0, seconds = 0, nanoseconds = 0;
    if (!cdr_) read(sequence);
    (*this)(seconds, nanoseconds, header.frame_id);
    const Nanos whole = cdr_ ? Nanos{static_cast<std::int32_t>(seconds)} : Nanos{seconds};
    header.stamp = whole * nanos_per_second + nanoseconds;
  }

  static constexpr std::uint32_t longest_list = 65536;

  Cursor cursor_;
  bool cdr_;
  bool valid_ = true;
  bool swapped_ = false;
  std::size_t widest_ = 1;
  std::size_t size_ = 0;
};

/// Little-endian CDR.
class Encoder {
 public:
  explicit Encoder(std::string& out) : out_(out) { out_.assign({0, 1, 0, 0}); }

  void operator()(auto&... fields) { (write(fields), ...); }

 private:
  template <class T>
  void write(T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      out_.append((4 - out_.size()) % sizeof value, '\0');  // Alignment counts from byte 4.
      append(out_, value);
    } else if constexpr (requires { value.fields(*this); }) {
      value.fields(*this);
    } else {
      if constexpr (requires { value.clear(); }) write_count(value.size());
      for (auto& item : value) write(item);
    }
  }
  void write(std::string_view& text) {
    write_count(text.size() + 1);
    out_.append(text).push_back('\0');
  }
  void write(Header& header) {
    const Nanos fraction = (header.stamp % nanos_per_second + nanos_per_second) % nanos_per_second;
    auto seconds = static_cast<std::int32_t>((header.stamp - fraction) / nanos_per_second);
    auto nanoseconds = static_cast<std::uint32_t>(fraction);
    (*this)(seconds, nanoseconds, header.frame_id);
  }
  void write_count(std::size_t count) {
    auto narrow = static_cast<std::uint32_t>(count);
    write(narrow);
  }

  std::string& out_;
};

/// False if the bytes are too short or are not plain CDR. Never throws, and allocates only for a
/// list longer than any that `message` has held.
template <class Message>
[[nodiscard, gnu::flatten]] bool decode(Bytes bytes, Message& message,
                                        Encoding encoding = Encoding::cdr) {
  Decoder decoder(bytes, encoding);
  message.fields(decoder);
  return decoder.ok();
}

/// Replaces `out` with the message in CDR.
template <class Message>
void encode(Message message, std::string& out) {
  Encoder encoder(out);
  message.fields(encoder);
}

}  // namespace truekeel::wire::ros
