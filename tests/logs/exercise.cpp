#include <fstream>
#include <map>

#include "samples.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/logs/formats.hpp"
#include "truekeel/wire/mavlink.hpp"

namespace truekeel::logs::samples {
namespace {

namespace ros = wire::ros;
namespace mav = wire::mavlink;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

/// Whatever decodes must come back the same from its own encoding.
template <class... Messages>
void exercise_ros(Bytes bytes) {
  const auto round_trip = [&](auto message, ros::Encoding encoding) {
    if (!ros::decode(bytes, message, encoding)) return;
    std::string once, twice;
    ros::encode(message, once);
    require(ros::decode(once, message), "our own CDR decodes");
    ros::encode(message, twice);
    require(once == twice, "CDR round-trips");
  };
  for (const auto encoding : {ros::Encoding::cdr, ros::Encoding::ros1})
    (round_trip(Messages(), encoding), ...);
}

void exercise_mavlink(Bytes bytes) {
  mav::Encoder encoder(1, 1);
  while (const auto frame = mav::next_frame(bytes)) {
    const auto round_trip = [&]<class Message>(const Message&) {
      const auto message = frame->as<Message>();
      require(!message ||
                  mav::parse_frame(encoder.encode(*message)).status == mav::Parsed::Status::good,
              "our own frames parse");
    };
    std::apply([&](auto... messages) { (round_trip(messages), ...); }, mav::AllMessages());
  }
}

void exercise_format(std::string_view name, const Path& file) {
  std::map<std::string, Nanos> last_stamps;
  const auto check = [&](const Trace& block) {
    for (const Stream& stream : block.streams) {
      require(stream.values.size() == stream.size() * stream.width(), "rows are whole");
      require(stream.name != "imu" ||
                  std::ranges::all_of(stream.values, [](double x) { return std::isfinite(x); }),
              "the IMU is finite");
      for (const Nanos stamp : stream.stamps) {
        const auto is_its_jump = [&](const Event& event) {
          return event.time == stamp && event.kind == "jump";
        };
        require(!last_stamps.contains(stream.name) || stamp > last_stamps[stream.name] ||
                    std::ranges::any_of(block.events, is_its_jump),
                "stamps rise except at a jump");
        last_stamps[stream.name] = stamp;
      }
    }
  };
  const Log log{"log", {file}};
  const Options options;
  const Wanted wanted{.optional = {"imu", "range", "command", "joints", "dvl", "water", "attitude",
                                   "depth", "fix", "pwm", "table"}};
  const Format& format = *std::ranges::find(formats(), name, &Format::name);
  format_of(file);
  Collector collector(log, options, wanted, check);
  format.read(log, collector);
  collector.finish();
  if (format.mounting != nullptr) format.mounting(log, options);
}

}  // namespace

void exercise(std::string_view parser, std::string_view bytes, const Path& file) {
  if (parser == "mavlink") return exercise_mavlink(bytes);
  if (parser == "cdr") {
    return exercise_ros<ros::Imu, ros::Range, ros::JointState, ros::TfMessage, ros::String,
                        ros::TwistWithCovarianceStamped, ros::PoseWithCovarianceStamped>(bytes);
  }
  static const std::map<std::string_view, std::string_view> format_names{
      {"mcap", "MCAP"},          {"ros1", "ROS 1 bag"},           {"db3", "db3"},
      {"tlog", "MAVLink .tlog"}, {"dataflash", "ArduPilot .bin"}, {"dvl", "DVL JSON"},
      {"text", "text"}};
  std::filesystem::remove(file);  // Quicker than truncating, which flushes.
  std::ofstream(file, std::ios::binary) << bytes;
  try {
    if (parser != "sheet") return exercise_format(format_names.at(parser), file);
    const Table sheet = read_sheet(file);
    for (const auto& row : sheet.rows)
      require(row.size() == sheet.columns.size(), "rows are whole");
    read_table(file, std::to_array<Channel>({{"x", "m"}, {"y", "m"}, {"z", "m"}}));
  } catch (const InputError& error) {
    require(Bytes(error.what()).find('\n') == Bytes::npos, "a message is one line");
  }
}

}  // namespace truekeel::logs::samples
