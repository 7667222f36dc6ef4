#include "truekeel/live/ardusub/uplink.hpp"

#include <algorithm>

namespace truekeel::live {
namespace {

namespace mav = wire::mavlink;

constexpr int do_set_mode = 176, custom_mode_enabled = 1;
constexpr std::uint16_t leave_alone = 65535;

}  // namespace

Uplink::Uplink(Telemetry& telemetry, bool shadow, Send send)
    : telemetry_(telemetry), shadow_(shadow), send_(std::move(send)) {}

void Uplink::keep_in_touch(Nanos now, int state) {
  if (!telemetry_.autopilot) return;
  const auto [system, component] = *telemetry_.autopilot;
  if (!as_companion_) as_companion_.emplace(system, own_component);
  const int station = telemetry_.parameters.ground_station().value_or(station_);
  if (station != std::exchange(station_, station)) as_station_.emplace(station, own_component);

  if (!heartbeat_.is_within(0.99, now)) {
    heartbeat_.note(now);
    send_(as_companion_->encode(own_heartbeat));
  }
  for (const std::string& name : telemetry_.parameters.to_ask(now)) {
    mav::ParamRequestRead request{-1, system, component};
    mav::set_text(request.param_id, name);
    send_(as_companion_->encode(request));
  }
  for (const mav::CommandLong& request : telemetry_.stream_requests(now))
    send_(as_companion_->encode(request));

  mav::NamedValueFloat report{static_cast<std::uint32_t>(now / 1'000'000),
                              static_cast<float>(state)};
  mav::set_text(report.name, "truekeel");
  send_(as_companion_->encode(report));
}

void Uplink::announce(Severity severity, std::string_view text) {
  if (!as_companion_) return;
  mav::Statustext message{static_cast<std::uint8_t>(severity)};
  mav::set_text(message.text, text);
  send_(as_companion_->encode(message));
}

mav::RcChannelsOverride Uplink::override_of(const pilot::RcChannels& channels) const {
  mav::RcChannelsOverride message{.target_system = telemetry_.autopilot->system,
                                  .target_component = telemetry_.autopilot->component};
  message.chan_raw.fill(leave_alone);
  std::ranges::copy(channels, message.chan_raw.begin());
  return message;
}

void Uplink::command(const pilot::RcChannels& channels) {
  if (!shadow_) send_(as_station_->encode(override_of(channels)));
}

void Uplink::ask_for_depth_hold() {
  if (shadow_) return;
  send_(as_station_->encode(mav::CommandLong{.param1 = custom_mode_enabled,
                                             .param2 = depth_hold_mode,
                                             .command = do_set_mode,
                                             .target_system = telemetry_.autopilot->system,
                                             .target_component = telemetry_.autopilot->component}));
}

std::string Uplink::neutral_frame() const {
  if (shadow_) return {};
  mav::Encoder encoder = *as_station_;
  return std::string(encoder.encode(override_of(pilot::neutral_channels)));
}

}  // namespace truekeel::live
