#pragma once

#include "truekeel/live/ardusub/identification.hpp"
#include "truekeel/live/ardusub/order.hpp"
#include "truekeel/live/ardusub/sign_check.hpp"
#include "truekeel/live/ardusub/uplink.hpp"

namespace truekeel::live {

/// The pilot beside an ArduSub autopilot. It has no clock and no socket: the same calls always lead
/// to the same decisions.
class Companion {
 public:
  enum class State : std::uint8_t { waiting, ready, holding, identifying, releasing };

  struct Decision {
    State state = State::waiting;
    pilot::RcChannels channels = pilot::neutral_channels;
  };

  struct Outlets {
    Uplink::Send send = [](wire::Bytes) {};
    std::function<void(const std::string& line)> say = [](const std::string&) {};
    Telemetry::OnSample on_sample = [](const pilot::Measurement&) {};
  };

  /// Throws InputError for a vehicle that ArduSub's mixer cannot drive.
  Companion(CompanionSettings settings, Outlets outlets);
  Companion(const Companion&) = delete;
  Companion& operator=(const Companion&) = delete;
  ~Companion() = default;

  /// Whether the datagram came by way of the autopilot.
  bool hear_mavlink(Nanos now, wire::Bytes datagram);
  void hear_dvl(Nanos now, std::string_view line) { telemetry_.hear_dvl(now, line); }
  void hear_order(Nanos now, std::string_view line);
  /// Call at the pilot's rate.
  void step(Nanos now);
  /// After a replayed step that decided otherwise: what the vehicle was really told.
  void overrule(Nanos now, const Decision& recorded);

  const Decision& decision() const { return decision_; }
  /// What the thrusters were asked at the last step, by us or by anyone else.
  const marine::Thrusts& thrusts() const { return thrusts_; }
  const pilot::Pilot& pilot() const { return pilot_; }
  const Telemetry& telemetry() const { return telemetry_; }
  /// The frame that stops the vehicle, should this program die now; empty if none is needed.
  std::string last_words() const { return is_engaged() ? uplink_.neutral_frame() : ""; }

 private:
  using Severity = Uplink::Severity;

  bool is_engaged() const { return decision_.state >= State::holding; }
  std::string objection(Nanos now) const;
  std::string trouble(Nanos now) const;
  void engage(Nanos now, State state);
  void nudge(Nanos now, const Order& order);
  void report_joints(Nanos now, const Order& order);

  void note_thrusts(Nanos now, const Decision& sent);
  void stand_by(Nanos now);
  void fly(Nanos now);
  Vec6 wrench(Nanos now);
  void check_obedience(Nanos now);
  void hand_back(Nanos now, Severity severity, const std::string& reason);
  void tell(Severity severity, const std::string& text);

  CompanionSettings settings_;
  Outlets outlets_;
  pilot::ArduSubMixer mixer_;
  HoldOrIdentify* controller_ = nullptr;  ///< The pilot owns it.
  pilot::Pilot pilot_;
  Telemetry telemetry_;
  Uplink uplink_;
  SignCheck signs_;

  Decision decision_;
  marine::Thrusts thrusts_;
  std::string standing_;  ///< What the operator was last told while we were not engaged.
  Recency stepped_, obeyed_, handed_back_, depth_hold_wanted_;
  std::array<pilot::RcChannels, 16> recent_commands_{};
  std::size_t commands_sent_ = 0;
  Nanos released_at_ = 0;
  double goal_depth_ = 0;  ///< With every nudge so far.
  Vec6 last_wrench_ = Vec6::Zero();
  bool is_bridging_ = false;
};

}  // namespace truekeel::live
