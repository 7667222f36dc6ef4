#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>

namespace truekeel::wire {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::string_view;

template <class T>
T load(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T>
T byte_swapped(T value) {
  auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
  std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

template <class T>
void append(std::string& out, const T& value) {
  out.append(std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value);
}

/// Reads little-endian values in turn. Past the end it gives zeros, and `ok()` turns false.
class Cursor {
 public:
  explicit Cursor(Bytes bytes) : rest_(bytes) {}

  Bytes take(std::size_t count) {
    if (count > rest_.size()) [[unlikely]] {
      ok_ = false;
      return rest_ = {};
    }
    const Bytes taken(rest_.begin(), rest_.begin() + count);
    rest_.remove_prefix(count);
    return taken;
  }
  template <class T>
  T get() {
    const Bytes bytes = take(sizeof(T));
    return ok_ ? load<T>(&bytes.front()) : T{};
  }
  /// Bytes that follow their count.
  template <class Count>
  Bytes counted() {
    return take(get<Count>());
  }

  Bytes rest() const { return rest_; }
  bool ok() const { return ok_; }

 private:
  Bytes rest_;
  bool ok_ = true;
};

}  // namespace truekeel::wire
