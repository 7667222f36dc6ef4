// logs_probe mavlink: decodes frames from stdin, and encodes each again.
// logs_probe seeds: every message id with its CRC_EXTRA.
// logs_probe mcap FILE: writes a small trace of every kind of stream.
#include <iostream>

#include "truekeel/core/rotation.hpp"
#include "truekeel/files/json.hpp"
#include "truekeel/logs/mcap_writer.hpp"
#include "truekeel/wire/mavlink.hpp"

namespace {

using namespace truekeel;
namespace mav = wire::mavlink;

Value value_of(const auto& field) {
  if constexpr (requires { field.size(); }) {
    Value items = Value::list();
    for (const auto& item : field) items.push(value_of(item));
    return items;
  } else if constexpr (sizeof field == 1) {
    return static_cast<std::uint8_t>(field);
  } else {
    return field;
  }
}

template <class Message>
void print_if_it_is(const mav::Frame& frame) {
  auto message = frame.as<Message>();
  if (!message) return;
  Value values = Value::list();
  std::apply([&](const auto&... field) { (values.push(value_of(field)), ...); }, message->fields());
  mav::Encoder encoder(frame.system, frame.component);
  std::cout << files::json_text(Value::table({{"id", frame.message_id},
                                              {"names", Message::field_names},
                                              {"values", values},
                                              {"frame", value_of(encoder.encode(*message))}}))
            << '\n';
}

void print_messages() {
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  for (wire::Bytes rest = bytes; const auto frame = mav::next_frame(rest);) {
    std::apply([&]<class... All>(All...) { (print_if_it_is<All>(*frame), ...); },
               mav::AllMessages());
  }
}

void write_bag(const char* path) {
  Trace trace;
  Stream& imu = trace.add("imu", {{"wx"}, {"wy"}, {"wz"}, {"ax"}, {"ay"}, {"az"}});
  for (int i = 0; i < 4000; ++i) imu.append(Nanos{i} * 10'000'000, {0, 0, i / 8192.0, 0, 0, -9.75});
  trace.add("ranges", {{"range_0"}, {"range_1"}}).append(5, {1.5, NAN});
  trace.add("joints", {{"elbow"}}).append(5, {0.25});
  trace.add("command", {{"forward"}, {"turn"}}).append(5, {0.5, -0.125});
  trace.add("flight", {{"x"}, {"y"}, {"z"}, {"roll"}, {"pitch"}, {"yaw"}})
      .append(5, {1, 2, 3, 0, 0, 0});
  trace.events.push_back({7, "stop", "tilt"});
  logs::write_mcap(path, trace, {true, rotation_from_rpy({pi, 0, 0})});
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view task = argv[1];
  if (task == "mavlink") print_messages();
  if (task == "mcap") write_bag(argv[2]);
  for (std::uint32_t id = 0; task == "seeds" && id < 65536; ++id) {
    if (const auto extra = mav::crc_extra(id)) std::cout << id << ' ' << int{*extra} << '\n';
  }
}
