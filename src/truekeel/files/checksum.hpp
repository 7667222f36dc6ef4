#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace truekeel::files {

/// 64-bit FNV-1a over pieces, each with its length. It finds accidents, not forgeries.
class Checksum {
 public:
  /// Any contiguous range of plain values.
  template <class Items>
  Checksum& add(const Items& items) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(items));
    mix(bytes.size());
    for (const std::byte byte : bytes) mix(static_cast<std::uint64_t>(byte));
    return *this;
  }

  std::string text() const { return std::to_string(state_); }

 private:
  void mix(std::uint64_t value) { state_ = (state_ ^ value) * 0x100000001b3; }

  std::uint64_t state_ = 0xcbf29ce484222325;
};

}  // namespace truekeel::files
