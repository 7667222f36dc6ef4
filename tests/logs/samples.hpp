#pragma once

#include <string>
#include <vector>

#include "truekeel/logs/log.hpp"
#include "truekeel/wire/ros.hpp"

// Small logs of every format, for the tests and as seeds for the fuzzers.
namespace truekeel::logs::samples {

inline constexpr Nanos start = 1'700'000'000'123'456'789;
inline constexpr Nanos period = 10'000'000;

/// The IMU's sample `i` in every log here.
std::array<double, 6> imu_row(int i);
wire::ros::Imu imu_message(int i);

struct Message {
  std::string topic;
  std::string type;
  Nanos log_time = 0;
  std::string cdr;
  std::string ros1;
};
using Messages = std::vector<Message>;

struct Ros1Encoder {
  void operator()(auto&... fields) { (write(fields), ...); }

  template <class T>
  void write(T& value) {
    if constexpr (std::is_same_v<T, wire::ros::Header>) {
      for (const Nanos part :
           {Nanos{0}, value.stamp / nanos_per_second, value.stamp % nanos_per_second}) {
        wire::append(out, static_cast<std::uint32_t>(part));
      }
      write(value.frame_id);
    } else if constexpr (std::is_trivially_copyable_v<T> && !std::is_same_v<T, std::string_view> &&
                         !requires { value.fields(*this); }) {
      wire::append(out, value);
    } else if constexpr (requires { value.size(); }) {
      wire::append(out, static_cast<std::uint32_t>(value.size()));
      for (auto item : value) write(item);
    } else {
      value.fields(*this);
    }
  }

  std::string out;
};

template <class T>
Message message(std::string topic, Nanos log_time, T content) {
  Ros1Encoder ros1;
  content.fields(ros1);
  Message result{std::move(topic), std::string(T::type), log_time, {}, ros1.out};
  wire::ros::encode(content, result.cdr);
  return result;
}

Messages imu_messages(int count, const std::string& topic = "/imu/data");
/// Every type that feeds a stream.
Messages mixed_messages();

std::string zstd_of(std::string_view bytes);

/// `compression` is "", "zstd" or "lz4"; "loose" puts messages outside chunks.
std::string mcap(const Messages& messages, const std::string& compression, bool checksums = true);
/// `compression` is "none", "lz4" or "bz2". A recorder that was killed leaves its last chunk open.
std::string ros1_bag(const Messages& messages, const std::string& compression, bool killed = false);
std::string db3(const Messages& messages);
inline constexpr std::size_t messages_per_chunk = 5;

std::string tlog(int count);
std::string dataflash(int count);
std::string dvl_json(int count);
std::string csv(int count);

struct Sample {
  std::string parser;
  std::string bytes;
};
/// A few for each parser.
std::vector<Sample> seeds();

/// Runs a parser over any bytes, which it is handed in `file`. It may only refuse them with
/// InputError, which is caught. Throws std::logic_error if its output breaks a promise of log.hpp.
void exercise(std::string_view parser, std::string_view bytes, const Path& file);

}  // namespace truekeel::logs::samples
