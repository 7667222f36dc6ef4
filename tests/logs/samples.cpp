#include "samples.hpp"

#include <bzlib.h>
#include <libdeflate.h>
#include <lz4frame.h>
#include <sqlite3.h>
#include <zstd.h>

#include <map>

#include "truekeel/core/text.hpp"
#include "truekeel/files/csv.hpp"
#include "truekeel/wire/mavlink.hpp"

namespace truekeel::logs::samples {
namespace {

namespace ros = wire::ros;
namespace mav = wire::mavlink;
using std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;

std::string raw(auto... values) {
  std::string out;
  (wire::append(out, values), ...);
  return out;
}

std::string counted(std::string_view bytes) { return raw(uint32_t(bytes.size())).append(bytes); }

std::string compressed(std::string bytes, const std::string& compression) {
  if (compression == "zstd") return zstd_of(bytes);
  std::string out(2 * bytes.size() + 70000, '\0');
  auto size = static_cast<unsigned>(out.size());
  if (compression == "lz4") {
    const LZ4F_preferences_t checked{
        .frameInfo = {.contentChecksumFlag = LZ4F_contentChecksumEnabled}};
    size = LZ4F_compressFrame(out.data(), size, bytes.data(), bytes.size(), &checked);
  } else if (compression == "bz2") {
    BZ2_bzBuffToBuffCompress(out.data(), &size, bytes.data(), bytes.size(), 1, 0, 0);
  } else {
    return bytes;
  }
  return out.substr(0, size);
}

bool ends_chunk(std::size_t i, const Messages& messages) {
  return (i + 1) % messages_per_chunk == 0 || i + 1 == messages.size();
}

}  // namespace

std::array<double, 6> imu_row(int i) {
  return {0.125, -0.25, (i % 64) / 128.0, 0.5 + (i % 8) / 16.0, -0.375, 9.75};
}

ros::Imu imu_message(int i) {
  const auto [wx, wy, wz, ax, ay, az] = imu_row(i);
  return {.header = {start + i * period, "imu_link"},
          .angular_velocity = {wx, wy, wz},
          .linear_acceleration = {ax, ay, az}};
}

Messages imu_messages(int count, const std::string& topic) {
  Messages messages;
  for (int i = 0; i < count; ++i)
    messages.push_back(message(topic, start + i * period + 777, imu_message(i)));
  return messages;
}

Messages mixed_messages() {
  const double half = std::sqrt(0.5);
  // The IMU is rolled half a turn on a mast that is yawed a quarter turn.
  Messages messages{message("/tf_static", start,
                            ros::TfMessage{{{{start, "base_link"}, "mast", {}, {0, 0, half, half}},
                                            {{start, "mast"}, "imu_link", {}, {1, 0, 0, 0}}}})};
  for (int i = 0; i < 2; ++i) {
    const Nanos now = start + i * period;
    messages.insert(messages.end(),
                    {message("/imu/data", now + 777, imu_message(i)),
                     message("/beam/left", now, ros::Range{{now, "left"}, 1, 0, 0, 4, 1.5}),
                     message("/beam/right", now, ros::Range{{now, "right"}, 1, 0, 0, 4, 4}),
                     message("/cmd_vel", now + 777, ros::Twist{{0.5, 0, 0}, {0, 0, -0.25}}),
                     message("/joint_states", now,
                             ros::JointState{{now}, {i == 0 ? "wheel" : "elbow"}, {0.75}}),
                     message("/dvl/twist", now, ros::TwistStamped{{now, "mast"}, {{1, 0, 0.5}}}),
                     message("/depth", now, ros::PoseStamped{{now, "map"}, {0, 0, -12}}),
                     message("/usbl", now, ros::PoseStamped{{now, "map"}, {3, 4, 0}})});
  }
  return messages;
}

std::string zstd_of(std::string_view bytes) {
  std::string out(ZSTD_compressBound(bytes.size()), '\0');
  out.resize(ZSTD_compress(out.data(), out.size(), bytes.data(), bytes.size(), 1));
  return out;
}

std::string mcap(const Messages& messages, const std::string& compression, bool checksums) {
  const auto record = [](uint8_t op, const std::string& body) {
    return raw(op, uint64_t{body.size()}) + body;
  };
  const auto crc = [&](const std::string& bytes) {
    return checksums ? libdeflate_crc32(0, bytes.data(), bytes.size()) : 0;
  };
  const std::string magic = "\x89MCAP0\r\n";
  std::string file = magic + record(1, counted("ros2") + counted(""));
  std::string chunk, summary;
  std::map<std::string, uint16_t> ids;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const Message& m = messages[i];
    const auto [entry, is_new] = ids.try_emplace(m.topic, ids.size() + 1);
    const uint16_t id = entry->second;
    if (is_new) {
      const std::string declared =
          record(3, raw(id) + counted(m.type) + counted("") + counted("")) +
          record(4, raw(id, id) + counted(m.topic) + counted("cdr") + counted(""));
      chunk += declared;
      summary += declared;
    }
    chunk += record(5, raw(id, uint32_t{0}, m.log_time, m.log_time) + m.cdr);
    if (!ends_chunk(i, messages)) continue;
    const std::string packed = compressed(chunk, compression);
    file += compression == "loose"
                ? chunk
                : record(6, raw(Nanos{0}, Nanos{0}, uint64_t{chunk.size()}, crc(chunk)) +
                                counted(compression) + raw(uint64_t{packed.size()}) + packed);
    chunk.clear();
  }
  file += record(15, raw(crc(file)));
  const uint32_t chunks =
      compression == "loose" ? 0 : (messages.size() + messages_per_chunk - 1) / messages_per_chunk;
  summary += record(11, std::string(22, '\0') + raw(chunks) + std::string(20, '\0'));
  summary += raw(uint8_t{2}, uint64_t{20}, uint64_t{file.size()}, uint64_t{0});
  return file + summary + raw(crc(summary)) + magic;
}

std::string ros1_bag(const Messages& messages, const std::string& compression, bool killed) {
  const auto record = [](char op, const std::string& fields, const std::string& data) {
    return counted(counted("op=" + raw(op)) + fields) + counted(data);
  };
  std::string chunks, chunk, index;
  std::map<std::string, uint32_t> ids;
  uint32_t chunk_count = 0;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const Message& m = messages[i];
    const auto [entry, is_new] = ids.try_emplace(m.topic, ids.size());
    const std::string connection = counted("conn=" + raw(entry->second));
    if (is_new) {
      const std::string type = std::string(m.type).erase(m.type.find("/msg"), 4);
      const std::string declared =
          record(7, connection + counted("topic=" + m.topic), counted("type=" + type));
      chunk += declared;
      index += declared;
    }
    const std::string time =
        raw(uint32_t(m.log_time / nanos_per_second), uint32_t(m.log_time % nanos_per_second));
    chunk += record(2, connection + counted("time=" + time), m.ros1);
    if (!ends_chunk(i, messages)) continue;
    const bool open = killed && i + 1 == messages.size();
    const std::string fields = counted("compression=" + compression) +
                               counted("size=" + raw(uint32_t(open ? 0 : chunk.size())));
    chunks += open ? record(5, fields, "") + compressed(chunk, compression)
                   : record(5, fields, compressed(chunk, compression));
    ++chunk_count;
    chunk.clear();
  }
  for (uint32_t i = 0; i < chunk_count; ++i)
    index += record(6, counted("count=" + raw(1)), raw(0, 1));
  const auto header = [&](uint64_t index_position) {
    return "#ROSBAG V2.0\n" + record(3,
                                     counted("index_pos=" + raw(index_position)) +
                                         counted("conn_count=" + raw(uint32_t(ids.size()))) +
                                         counted("chunk_count=" + raw(chunk_count)),
                                     "    ");
  };
  return killed ? header(0) + chunks : header(header(0).size() + chunks.size()) + chunks + index;
}

std::string db3(const Messages& messages) {
  std::string script =
      "PRAGMA page_size = 1024; CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, "
      "serialization_format TEXT); CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, "
      "timestamp INTEGER, data BLOB); CREATE INDEX timestamp_idx ON messages(timestamp);";
  std::map<std::string, std::string> ids;
  for (const Message& m : messages) {
    const auto [entry, is_new] = ids.try_emplace(m.topic, std::to_string(ids.size() + 1));
    if (is_new)
      script += "INSERT INTO topics VALUES(NULL, '" + m.topic + "', '" + m.type + "', 'cdr');";
    script += "INSERT INTO messages VALUES(NULL, " + entry->second + ", " +
              std::to_string(m.log_time) + ", x'";
    for (const uint8_t byte : m.cdr)
      script += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    script += "');";
  }
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr);
  sqlite3_int64 size = 0;
  unsigned char* bytes = sqlite3_serialize(database, "main", &size, 0);
  std::string file(bytes, bytes + size);
  sqlite3_free(bytes);
  sqlite3_close(database);
  return file;
}

std::string tlog(int count) {
  mav::Encoder vehicle(1, 1);
  std::string file;
  for (int i = 0; i < count; ++i) {
    const auto add = [&](auto content) {
      (file += raw(wire::byte_swapped((start + i * period) / 1000))) += vehicle.encode(content);
    };
    add(mav::RawImu{.zacc = -1000, .zgyro = static_cast<std::int16_t>(i)});
    add(mav::Attitude{.roll = 0.125, .yaw = -3, .yawspeed = 0.25});
    add(mav::GlobalPositionInt{.lat = 1, .relative_alt = -2500, .vx = 50});
    add(mav::GpsRawInt{.lat = 600'000'000 + 10'000 * i, .lon = 10'000 * i, .fix_type = 3});
    add(mav::ServoOutputRaw{.servo_raw = {1400, 1600}});
    add(mav::ParamValue{.param_value = -1, .param_id = {'M', 'O', 'T'}});
    add(mav::VisionPositionDelta{.time_delta_usec = 250'000,
                                 .position_delta = {0.125, 0, 0},
                                 .confidence = i == 0 ? 0.F : 90.F});
  }
  return file;
}

std::string dataflash(int count) {
  const auto record = [](uint8_t type, const std::string& body) {
    return "\xA3\x95" + raw(type) + body;
  };
  const auto padded = [](std::string text, std::size_t size) {
    return text.append(size - text.size(), '\0');
  };
  const auto format = [&](uint8_t type, uint8_t size, const char* name, const char* letters,
                          const char* fields) {
    return record(128,
                  raw(type, size) + padded(name, 4) + padded(letters, 16) + padded(fields, 64));
  };
  std::string file = format(1, 36, "IMU", "QBffffff", "TimeUS,I,GyrX,GyrY,GyrZ,AccX,AccY,AccZ") +
                     format(2, 17, "ATT", "QccC", "TimeUS,Roll,Pitch,Yaw") +
                     format(3, 31, "VISO", "Qfffff", "TimeUS,dt,PosDX,PosDY,PosDZ,conf") +
                     format(4, 20, "GPS", "QBLL", "TimeUS,Status,Lat,Lng") +
                     format(5, 23, "PARM", "Nf", "Name,Value") +
                     record(5, padded("MOT", 16) + raw(-1.F));
  for (int i = 0; i < count; ++i) {
    const Nanos time = i * period / 1000;
    file += record(1, raw(time, uint8_t{0}) +
                          std::apply([](auto... x) { return raw(float(x)...); }, imu_row(i)));
    file += record(1, raw(time, uint8_t{1}, 0.F, 0.F, 0.F, 0.F, 0.F, -9.5F));
    file += record(2, raw(time, std::int16_t{-4500}, std::int16_t{0}, uint16_t{27000}));
    file += record(3, raw(time, 0.25F, 0.125F, 0.F, 0.F, 90.F));
    file += record(4, raw(time, uint8_t{3}, 600'000'000 + 10'000 * i, 10'000 * i));
  }
  return file;
}

std::string dvl_json(int count) {
  std::string file;
  for (int i = 0; i < count; ++i) {
    file += R"({"time":100.5,"vx":0.5,"vy":0,"vz":-0.25,"fom":0.002,"altitude":)" +
            std::string(i == 1 ? R"(-1,"velocity_valid":false)" : R"(2.5,"velocity_valid":true)") +
            R"(,"time_of_validity":)" + std::to_string(start / 1000 + i * 100'000) +
            R"(,"type":")" + (i == 2 ? "velocity_water" : "velocity") +
            "\"}\n"
            R"({"ts":1.5,"x":0,"type":"position_local"})"
            "\n";
  }
  return file;
}

std::string csv(int count) {
  std::string file = "time,wx,wy,wz,ax,ay,az\n";
  for (int i = 0; i < count; ++i) {
    file += files::seconds_text(start + i * period);
    for (const double value : imu_row(i)) file += "," + exact_text(value);
    file += "\n";
  }
  return file;
}

std::vector<Sample> seeds() {
  const Messages mixed = mixed_messages();
  const Messages few = imu_messages(2);
  std::vector<Sample> all{{"mcap", mcap(mixed, "", false)},
                          {"mcap", mcap(few, "zstd")},
                          {"mcap", mcap(few, "lz4", false)},
                          {"mcap", mcap(few, "loose")},
                          {"mcap", zstd_of(mcap(few, "", false))},
                          {"ros1", ros1_bag(mixed, "none")},
                          {"ros1", ros1_bag(few, "lz4")},
                          {"ros1", ros1_bag(few, "bz2")},
                          {"ros1", ros1_bag(few, "none", true)},
                          {"db3", db3(few)},
                          {"db3", db3(mixed).substr(0, 7000)},
                          {"tlog", tlog(2)},
                          {"dataflash", dataflash(2)},
                          {"dvl", dvl_json(3)},
                          {"mavlink", tlog(1)},
                          {"text", csv(4)},
                          {"text",
                           "// Sample rate: "
                           "50Hz\nCounter\tAcc_X\tAcc_Y\tAcc_Z\tGyr_X\tGyr_Y\tGyr_"
                           "Z\n65535\t0\t0\t9.8\t0\t0\t0\n0\t0\t0\t9.8\t0\t0\t0\n"},
                          {"text",
                           "Dive 3\r\nDate;Time;u;v;w;depth "
                           "(cm)\r\n31.01.2024;10:00:00,5+01:00;\"0,5\";;;1.234,5\r\n;;\r\n"},
                          {"text",
                           "sec nanosec gyro_x_dps gyro_y_dps gyro_z_dps ax ay az\ns ns - - - g g "
                           "g\n1 5e8 0 0 1 NaN NaN NaN\n2 0 nan nan nan 0 0 1\n"},
                          {"text", std::string("\xFF\xFEt\0,\0q\0\n\0001\0,\0002\0", 16)},
                          {"sheet", "time,x,y,z\n0,1,2,3\n1,1,2,4\n"},
                          {"sheet", "Tips\nFile;T impact\n\"a;b.csv\";1,5\n"}};
  for (std::size_t i = 0; i < 9; ++i)
    all.insert(all.end(), {{"cdr", mixed[i].cdr}, {"cdr", mixed[i].ros1}});
  return all;
}

}  // namespace truekeel::logs::samples
