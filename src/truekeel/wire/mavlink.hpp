#pragma once

#include <optional>

#include "truekeel/wire/bytes.hpp"
#include "truekeel/wire/mavlink_messages.hpp"

// Reads MAVLink 1 and 2, and writes MAVLink 2. Nothing here allocates or throws. Signatures are
// skipped, not verified.
namespace truekeel::wire::mavlink {

inline constexpr std::size_t longest_payload = 255;
inline constexpr std::size_t longest_frame = longest_payload + 25;

/// The byte that ends a message's checksum; nothing for an id outside the ardupilotmega dialect.
std::optional<std::uint8_t> crc_extra(std::uint32_t message_id);

struct Frame {
  std::uint32_t message_id = 0;
  std::uint8_t sequence = 0;
  std::uint8_t system = 0;
  std::uint8_t component = 0;
  Bytes payload;  ///< A view of the bytes that were parsed.

  /// Nothing if this is another message.
  template <class Message>
  std::optional<Message> as() const {
    if (message_id != Message::message_id) return std::nullopt;
    std::array<char, longest_payload> padded{};  // Senders drop trailing zeros.
    payload.copy(padded.data(), padded.size());
    Cursor cursor({padded.data(), padded.size()});
    Message message;
    std::apply([&]<class... T>(T&... field) { ((field = cursor.get<T>()), ...); },
               message.fields());
    return message;
  }
};

struct Parsed {
  enum class Status : std::uint8_t { good, not_a_frame, incomplete, unknown_message, bad_checksum };

  Status status = Status::not_a_frame;
  std::size_t size = 0;  ///< As the header states it.
  Frame frame;           ///< Has a payload only when good.
};

/// The frame that starts at the first byte.
Parsed parse_frame(Bytes bytes);

/// Takes the next good frame off the front of a datagram, with any junk before it.
std::optional<Frame> next_frame(Bytes& datagram);

/// Numbers and frames one sender's messages.
class Encoder {
 public:
  Encoder(std::uint8_t system, std::uint8_t component) : system_(system), component_(component) {}

  /// Valid until the next call.
  template <class Message>
  Bytes encode(Message message) {
    std::array<char, longest_payload> payload{};
    std::size_t size = 0;
    const auto put = [&](const auto& field) {
      std::memcpy(&payload[size], &field, sizeof field);
      size += sizeof field;
    };
    std::apply([&](const auto&... field) { (put(field), ...); }, message.fields());
    return frame(Message::message_id, {payload.data(), size});
  }

 private:
  Bytes frame(std::uint32_t message_id, Bytes payload);

  std::uint8_t system_;
  std::uint8_t component_;
  std::uint8_t sequence_ = 0;
  std::array<char, longest_frame> buffer_{};
};

/// A text field, which has no terminator when it is full.
template <std::size_t N>
std::string_view text_of(const std::array<char, N>& field) {
  const std::string_view all(field.data(), N);
  return all.substr(0, all.find('\0'));
}

/// Cuts text that is too long.
template <std::size_t N>
void set_text(std::array<char, N>& field, std::string_view text) {
  field = {};
  text.copy(field.data(), N);
}

}  // namespace truekeel::wire::mavlink
