#pragma once

#include <functional>
#include <string>

#include "truekeel/live/ardusub/telemetry.hpp"

namespace truekeel::live {

/// An active onboard controller that is not an autopilot.
inline constexpr wire::mavlink::Heartbeat own_heartbeat{
    .type = 18, .autopilot = 8, .system_status = 4};

/// Every message that we can send. None arms the vehicle, writes a parameter or drives a motor
/// directly, and in shadow the two that command are withheld.
class Uplink {
 public:
  /// MAV_SEVERITY
  enum class Severity : std::uint8_t { critical = 2, warning = 4, info = 6 };
  using Send = std::function<void(wire::Bytes frame)>;

  /// The telemetry must outlive this.
  Uplink(Telemetry& telemetry, bool shadow, Send send);

  /// Our heartbeat and state, and whatever we still have to ask the autopilot.
  void keep_in_touch(Nanos now, int state);
  void announce(Severity severity, std::string_view text);

  void command(const pilot::RcChannels& channels);
  void ask_for_depth_hold();
  /// What `command` would send for neutral; empty in shadow.
  std::string neutral_frame() const;

 private:
  wire::mavlink::RcChannelsOverride override_of(const pilot::RcChannels& channels) const;

  Telemetry& telemetry_;
  bool shadow_;
  Send send_;
  /// We are a part of the vehicle, but ArduSub takes commands only from its ground station's id.
  std::optional<wire::mavlink::Encoder> as_companion_, as_station_;
  int station_ = 0;
  Recency heartbeat_;
};

}  // namespace truekeel::live
