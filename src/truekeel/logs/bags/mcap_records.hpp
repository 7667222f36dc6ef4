#pragma once

#include <cstdint>

namespace truekeel::logs::bags {

/// Each MCAP record is one of these, a 64-bit length and a body.
enum class Op : std::uint8_t {
  none = 0x00,
  header = 0x01,
  footer = 0x02,
  schema = 0x03,
  channel = 0x04,
  message = 0x05,
  chunk = 0x06,
  message_index = 0x07,
  chunk_index = 0x08,
  statistics = 0x0B,
  summary_offset = 0x0E,
  data_end = 0x0F,
};

inline constexpr std::uint64_t record_prefix_size = 9;
inline constexpr std::uint64_t footer_body_size = 20;

}  // namespace truekeel::logs::bags
