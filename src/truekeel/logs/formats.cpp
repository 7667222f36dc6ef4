#include "truekeel/logs/formats.hpp"

#include "truekeel/logs/bags/bag.hpp"

namespace truekeel::logs {
namespace {

constexpr auto all = std::to_array<Format>({
    {"MCAP", " mcap ", " topic units ",
     [](Bytes start) { return start.starts_with(bags::mcap_magic); }, bag_offers, read_bags,
     bag_mounting},
    {"db3", " db3 ", " topic units ",
     [](Bytes start) { return start.starts_with(bags::db3_magic); }, bag_offers, read_bags,
     bag_mounting},
    {"ROS 1 bag", " bag ", " topic units ",
     [](Bytes start) { return start.starts_with(bags::ros1_magic); }, bag_offers, read_bags,
     bag_mounting},
    {"MAVLink .tlog", " tlog ", " topic ", is_tlog, ardupilot_offers, read_tlog,
     ardupilot_mounting},
    {"ArduPilot .bin", " bin ", " topic ",
     [](Bytes start) { return start.find("\xA3\x95\x80") != Bytes::npos; }, ardupilot_offers,
     read_dataflash, ardupilot_mounting},
    {"DVL JSON", " json jsonl ndjson ", " ",
     [](Bytes start) {
       return start.find("\"velocity_valid\"") != Bytes::npos && start.find('{') != Bytes::npos;
     },
     [](const Path&, const Options&) { return std::vector<std::string>{"dvl", "water"}; },
     read_dvl_json, nullptr},
    {"text", " csv tsv txt dat log ", " topic columns units rate ", [](Bytes) { return true; },
     text_offers, read_text, nullptr},
});

}  // namespace

std::span<const Format> formats() { return all; }

const Format& format_of(const Path& path) {
  Input input = Input::open(path);
  const Bytes start = input.peek(4096).substr(0, 4096);
  return *std::ranges::find_if(all, [&](const Format& format) { return format.recognises(start); });
}

}  // namespace truekeel::logs
