#include "truekeel/wire/mavlink.hpp"

namespace truekeel::wire::mavlink {
namespace {

constexpr std::uint8_t start_v1 = 0xFE;
constexpr std::uint8_t start_v2 = 0xFD;
constexpr std::uint8_t signed_flag = 1;
constexpr std::size_t signature_size = 13;

// CRC-16/MCRF4XX
constexpr auto crc_table = [] {
  std::array<std::uint16_t, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    unsigned crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0x8408);
    table[byte] = crc;
  }
  return table;
}();

std::uint16_t checksum(Bytes after_start, std::uint8_t extra) {
  std::uint16_t crc = 0xFFFF;
  const auto add = [&](std::uint8_t byte) { crc = (crc >> 8) ^ crc_table[(crc ^ byte) & 0xFF]; };
  std::ranges::for_each(after_start, add);
  add(extra);
  return crc;
}

}  // namespace

Parsed parse_frame(Bytes bytes) {
  using Status = Parsed::Status;
  Cursor cursor(bytes);
  const auto byte = [&] { return cursor.get<std::uint8_t>(); };
  const std::uint8_t start = byte();
  if (start != start_v1 && start != start_v2) {
    return {bytes.empty() ? Status::incomplete : Status::not_a_frame};
  }
  const std::size_t length = byte();
  const unsigned required_flags = start == start_v2 ? cursor.get<std::uint16_t>() & 0xFF : 0;
  if (required_flags > signed_flag) return {Status::not_a_frame};
  Frame frame{.sequence = byte(), .system = byte(), .component = byte()};
  frame.message_id = byte();
  if (start == start_v2) frame.message_id |= std::uint32_t{cursor.get<std::uint16_t>()} << 8;
  const Bytes payload = cursor.take(length);
  const Bytes checked = bytes.substr(1, bytes.size() - cursor.rest().size() - 1);
  const auto stated = cursor.get<std::uint16_t>();
  if (required_flags == signed_flag) cursor.take(signature_size);
  if (!cursor.ok()) return {Status::incomplete};

  const std::size_t size = bytes.size() - cursor.rest().size();
  const auto extra = crc_extra(frame.message_id);
  if (!extra) return {Status::unknown_message, size, frame};
  if (checksum(checked, *extra) != stated) return {Status::bad_checksum, size, frame};
  frame.payload = payload;
  return {Status::good, size, frame};
}

std::optional<Frame> next_frame(Bytes& datagram) {
  // A length that no checksum vouches for could hide good frames, so skip byte by byte.
  for (; !datagram.empty(); datagram.remove_prefix(1)) {
    const Parsed parsed = parse_frame(datagram);
    if (parsed.status != Parsed::Status::good) continue;
    datagram.remove_prefix(parsed.size);
    return parsed.frame;
  }
  return std::nullopt;
}

Bytes Encoder::frame(std::uint32_t message_id, Bytes payload) {
  while (payload.size() > 1 && payload.back() == 0) payload.remove_suffix(1);
  std::size_t size = 0;
  const auto put = [&](auto... bytes) { ((buffer_[size++] = static_cast<char>(bytes)), ...); };
  put(start_v2, payload.size(), 0, 0, sequence_++, system_, component_);
  put(message_id, message_id >> 8, message_id >> 16);
  size += payload.copy(&buffer_[size], payload.size());
  const std::uint16_t crc = checksum({&buffer_[1], size - 1}, crc_extra(message_id).value_or(0));
  put(crc, crc >> 8);
  return {buffer_.data(), size};
}

}  // namespace truekeel::wire::mavlink
