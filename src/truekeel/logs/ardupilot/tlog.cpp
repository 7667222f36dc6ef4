#include <map>

#include "truekeel/core/units.hpp"
#include "truekeel/logs/ardupilot/common.hpp"
#include "truekeel/logs/formats.hpp"
#include "truekeel/wire/mavlink.hpp"

// A ground station's log: a big-endian Unix time in microseconds, then a MAVLink frame, repeated.
namespace truekeel::logs {
namespace ardupilot {
namespace {

namespace mav = wire::mavlink;
using Status = mav::Parsed::Status;

constexpr std::size_t stamp_size = 8;

std::optional<Nanos> stamp_of(Bytes record) {
  return from_microseconds(
      static_cast<double>(wire::byte_swapped(wire::Cursor(record).get<std::uint64_t>())));
}

mav::Parsed frame_of(Bytes record) {
  if (record.size() < stamp_size) return {Status::incomplete};
  return mav::parse_frame(record.substr(stamp_size));
}

/// Whether something that could be a record, or the end of the file, comes `size` bytes on.
bool is_followed(Bytes bytes, std::size_t size) {
  const Bytes next = bytes.substr(size);
  return next.size() <= stamp_size ||
         (stamp_of(next) && frame_of(next).status != Status::not_a_frame);
}

class Tlog {
 public:
  Tlog(const Log& log, Collector& collector)
      : log_(log),
        collector_(collector),
        imu_source_(chosen_imu(log, collector.options(),
                               {"RAW_IMU", "SCALED_IMU", "SCALED_IMU2", "HIGHRES_IMU"})),
        imu_(collector.open("imu", imu_source_)),
        dvl_(collector.open("dvl", "VISION_POSITION_DELTA")),
        attitude_(collector.open("attitude", "ATTITUDE")),
        rates_(collector.open("rates", "ATTITUDE")),
        velocity_(collector.open("velocity", "GLOBAL_POSITION_INT")),
        depth_(collector.open("depth", "GLOBAL_POSITION_INT.relative_alt")),
        fix_(collector.open("fix", "GPS_RAW_INT")),
        pwm_(collector.open("pwm", "SERVO_OUTPUT_RAW",
                            numbered_channels("pwm", 1, pwm_channels, "us"))) {}

  void read() {
    Input input = Input::open(log_.files[0]);
    std::size_t skipped = 0;
    std::size_t skipped_last = 0;
    for (Bytes bytes; !(bytes = input.peek(2 * (stamp_size + mav::longest_frame))).empty();) {
      const mav::Parsed parsed = frame_of(bytes);
      const std::size_t size = stamp_size + parsed.size;
      const auto stamp = parsed.size > 0 ? stamp_of(bytes) : std::nullopt;
      // A frame that fails is stepped over whole only if the next one bears out its length.
      if (!stamp || (parsed.status != Status::good && !is_followed(bytes, size))) {
        ++skipped_last;
        input.drop(1);
        continue;
      }
      // After lost bytes, what stands before a frame may not be its stamp.
      const bool in_step = skipped_last == 0;
      skipped += std::exchange(skipped_last, 0);
      ++frames_[parsed.status];
      if (parsed.status == Status::good && in_step) take(*stamp, parsed.frame);
      input.drop(size);
    }
    if (skipped_last > 0 || input.cut())
      collector_.warn(log_.name + ": is cut off; the intact part is read");
    report(skipped);
  }

 private:
  void report(std::size_t skipped) {
    std::size_t all = 0;
    for (const auto& [status, count] : frames_) all += count;
    collector_.summary.contents = {std::to_string(all) + " MAVLink frames"};
    const auto warn = [&](std::size_t count, const std::string& what) {
      if (count > 0) collector_.warn(log_.name + ": " + std::to_string(count) + what);
    };
    warn(frames_[Status::bad_checksum],
         " of " + std::to_string(all) + " frames fail their CRC and are left out");
    warn(skipped, " bytes between frames are damaged and are left out");
    warn(from_others_, " frames from a second vehicle are left out");
  }

  /// A message of the autopilot of the first vehicle that is heard.
  template <class Message>
  std::optional<Message> from_vehicle(const mav::Frame& frame) {
    constexpr int autopilot = 1;
    if (frame.message_id != Message::message_id || frame.component != autopilot)
      return std::nullopt;
    if (!system_) system_ = frame.system;
    if (frame.system == system_) return frame.as<Message>();
    ++from_others_;
    return std::nullopt;
  }

  void take(Nanos stamp, const mav::Frame& frame) {
    const auto push = [&](Outlet* outlet, auto... values) {
      if (outlet != nullptr) outlet->push(stamp, {static_cast<double>(values)...});
    };
    if (imu_ != nullptr) take_imu(stamp, frame);
    if (const auto m = from_vehicle<mav::Attitude>(frame)) {
      push(attitude_, m->roll, m->pitch, m->yaw);
      push(rates_, m->rollspeed, m->pitchspeed, m->yawspeed);
    }
    if (const auto m = from_vehicle<mav::GlobalPositionInt>(frame)) {
      push(depth_, m->relative_alt / -1e3);
      // Without a position the filter has no horizontal velocity either.
      if (m->lat != 0 || m->lon != 0) push(velocity_, m->vx / 1e2, m->vy / 1e2, m->vz / 1e2);
    }
    if (const auto m = from_vehicle<mav::GpsRawInt>(frame); m && m->fix_type >= 2) {
      const Vec2 p = grid_.north_east(m->lat / 1e7, m->lon / 1e7);
      push(fix_, p.x(), p.y(), m->h_acc > 0 ? m->h_acc / 1e3 : NAN);
    }
    if (const auto m = from_vehicle<mav::ServoOutputRaw>(frame); m && m->port == 0) {
      std::apply([&](auto... pwm) { push(pwm_, pwm...); }, m->servo_raw);
    }
    if (const auto m = from_vehicle<mav::ParamValue>(frame)) {
      set_parameter(collector_.summary, mav::text_of(m->param_id), m->param_value);
    }
    if (const auto m = frame.as<mav::VisionPositionDelta>(); m && m->time_delta_usec > 0) {
      const double per_second =
          m->confidence > 0 ? 1e6 / static_cast<double>(m->time_delta_usec) : NAN;
      const auto& moved = m->position_delta;
      push(dvl_, moved[0] * per_second, moved[1] * per_second, moved[2] * per_second, NAN, NAN);
    }
  }

  void take_imu(Nanos stamp, const mav::Frame& frame) {
    const auto push = [&](const auto& m, double gyro, double accel) {
      imu_->push(stamp, {m.xgyro * gyro, m.ygyro * gyro, m.zgyro * gyro, m.xacc * accel,
                         m.yacc * accel, m.zacc * accel});
    };
    constexpr double milli_g = standard_gravity / 1000;  // ArduPilot scales RAW_IMU too.
    if (imu_source_ == "RAW_IMU") {
      if (const auto m = from_vehicle<mav::RawImu>(frame); m && m->id == 0) push(*m, 1e-3, milli_g);
    } else if (imu_source_ == "SCALED_IMU") {
      if (const auto m = from_vehicle<mav::ScaledImu>(frame)) push(*m, 1e-3, milli_g);
    } else if (imu_source_ == "SCALED_IMU2") {
      if (const auto m = from_vehicle<mav::ScaledImu2>(frame)) push(*m, 1e-3, milli_g);
    } else if (const auto m = from_vehicle<mav::HighresImu>(frame); m && m->id == 0) {
      push(*m, 1, 1);
    }
  }

  const Log& log_;
  Collector& collector_;
  std::string imu_source_;
  Outlet *imu_, *dvl_, *attitude_, *rates_, *velocity_, *depth_, *fix_, *pwm_;
  LocalGrid grid_;
  std::optional<std::uint8_t> system_;
  std::map<Status, std::size_t> frames_;
  std::size_t from_others_ = 0;
};

}  // namespace
}  // namespace ardupilot

bool is_tlog(Bytes start) {
  for (; start.size() > ardupilot::stamp_size; start.remove_prefix(1)) {
    if (ardupilot::stamp_of(start) && ardupilot::frame_of(start).status == ardupilot::Status::good)
      return true;
  }
  return false;
}

void read_tlog(const Log& log, Collector& collector) { ardupilot::Tlog(log, collector).read(); }

}  // namespace truekeel::logs
