#pragma once

#include <functional>
#include <optional>

#include "truekeel/live/ardusub/parameters.hpp"
#include "truekeel/live/ardusub/remote_clock.hpp"
#include "truekeel/live/ardusub/settings.hpp"
#include "truekeel/wire/mavlink.hpp"

namespace truekeel::live {

/// MAV_COMP_ID_ONBOARD_COMPUTER
inline constexpr std::uint8_t own_component = 191;
inline constexpr std::uint32_t depth_hold_mode = 2, manual_mode = 19;

/// When something last happened.
class Recency {
 public:
  void note(Nanos now) { time_ = now; }
  bool is_within(double seconds, Nanos now) const {
    return time_ && now - *time_ <= to_nanos(seconds);
  }

 private:
  std::optional<Nanos> time_;
};

/// What the autopilot, the topside and the DVL have said.
class Telemetry {
 public:
  struct Identity {
    std::uint8_t system, component;
  };
  struct Heard {
    bool autopilot = false, centred_joystick = false, hold_button = false;
  };
  using OnSample = std::function<void(const pilot::Measurement&)>;

  /// The settings and the mixer must outlive this.
  Telemetry(const CompanionSettings& settings, const pilot::ArduSubMixer& mixer,
            OnSample on_sample);

  Heard hear_mavlink(Nanos now, wire::Bytes datagram);
  void hear_dvl(Nanos now, std::string_view line);

  /// Why the link, the autopilot or its settings forbid commanding; empty if nothing does.
  std::string objection(Nanos now) const;
  /// Requests for each stream that has come too slowly of late.
  std::vector<wire::mavlink::CommandLong> stream_requests(Nanos now);

  /// Empty if the autopilot has not lately reported them.
  std::optional<pilot::MotorOutputs> motor_outputs(Nanos now) const;
  /// The DVL's and the gyro's last word, in body axes; NaN for what is stale.
  Vec6 measured_nu(Nanos now) const;
  /// Above the seabed; NaN if the DVL has not lately said.
  double altitude(Nanos now) const { return bottom_lock_.is_within(2, now) ? altitude_ : NAN; }
  bool is_operator_steering(Nanos now) const { return steering_.is_within(0.3, now); }

  std::optional<Identity> autopilot;
  Parameters parameters;
  bool is_armed = false;
  std::uint32_t mode = 0;

 private:
  struct Feed {
    std::uint32_t message_id;
    double rate;
    int count = 0;
  };

  void hear_heartbeat(Nanos now, const wire::mavlink::Frame& frame);
  void hear_autopilot(Nanos now, const wire::mavlink::Frame& frame);
  void hear_operator(Nanos now, const wire::mavlink::Frame& frame, Heard& heard);
  Nanos stamp(Nanos since_boot, Nanos now);

  const CompanionSettings& settings_;
  const pilot::ArduSubMixer& mixer_;
  OnSample on_sample_;
  RemoteClock autopilot_clock_, dvl_clock_;
  Recency heartbeat_, topside_, steering_, outputs_, bottom_lock_, attitude_, streams_counted_;
  std::vector<Feed> feeds_;
  std::array<std::uint16_t, 8> pwm_us_{};
  Vec6 nu_ = Vec6::Zero();
  double altitude_ = NAN;
  bool has_sick_sensor_ = false, is_button_down_ = false;
};

}  // namespace truekeel::live
