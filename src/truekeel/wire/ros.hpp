#pragma once

#include <type_traits>

#include "truekeel/wire/bytes.hpp"
#include "truekeel/wire/ros_messages.hpp"

// ROS messages to and from bytes: CDR for ROS 2, and ROS 1's own packing.
namespace truekeel::wire::ros {

enum class Encoding : std::uint8_t { cdr, ros1 };

/// A run of doubles left in the message's bytes, for a reader that needs only a few of them.
template <std::size_t N>
struct Doubles {
  Bytes bytes;
  bool swapped = false;

  double operator[](std::size_t i) const {
    const auto value = load<double>(&bytes[i * sizeof(double)]);
    if (swapped) [[unlikely]]
      return byte_swapped(value);
    return value;
  }
};

inline constexpr std::size_t cdr_prefix_size = 4;
inline constexpr unsigned little_endian_cdr = 1;

class Decoder {
 public:
  /// `kind` is from CDR's prefix, which `body` follows. Plain CDR is 0 (big-endian) or 1; plain
  /// XCDR2, which aligns to four at most, is 6 or 7.
  Decoder(Bytes body, Encoding encoding, unsigned kind)
      : cursor_(body),
        cdr_(encoding == Encoding::cdr),
        valid_(kind <= 1 || kind == 6 || kind == 7),
        swapped_(kind % 2 == 0),
        size_(body.size()) {
    if (cdr_) widest_ = kind <= 1 ? 8 : 4;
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
  void read(Doubles<N>& values) {
    align(sizeof(double));
    values = {cursor_.take(N * sizeof(double)), swapped_};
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
  bool valid_;
  bool swapped_;
  std::size_t size_;
  std::size_t widest_ = 1;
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
  const auto decode_as = [&](Encoding known, unsigned kind) {
    Decoder decoder(bytes, known, kind);
    message.fields(decoder);
    return decoder.ok();
  };
  // Spelling out the two usual cases lets the compiler drop their swapping and most alignment.
  if (encoding == Encoding::ros1) return decode_as(Encoding::ros1, little_endian_cdr);
  if (bytes.size() < cdr_prefix_size) return false;
  const unsigned kind = byte_swapped(load<std::uint16_t>(&bytes.front()));
  bytes.remove_prefix(cdr_prefix_size);
  if (kind == little_endian_cdr) [[likely]]
    return decode_as(Encoding::cdr, little_endian_cdr);
  return decode_as(Encoding::cdr, kind);
}

/// Replaces `out` with the message in CDR.
template <class Message>
void encode(Message message, std::string& out) {
  Encoder encoder(out);
  message.fields(encoder);
}

}  // namespace truekeel::wire::ros
