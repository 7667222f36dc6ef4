#include "truekeel/live/ardusub/companion.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"

namespace truekeel::live {
namespace {

using pilot::NavigationStatus;

constexpr double release_time = 1, longest_pause = 0.5, longest_disobedience = 2;  // s
/// Messages get lost, so neutral and the request for depth hold are repeated for this long.
constexpr double neutral_time = 1, depth_hold_time = 3;
constexpr double longest_nudge = 5, clearance = 0.3;  // m
constexpr double widest_heading_error = radians(60), steepest_tilt = radians(60);

CompanionSettings without_plan(CompanionSettings settings) {
  if (pilot::Guidance(settings.pilot.limits, settings.pilot.path).has_path() ||
      settings.pilot.arm_cycle)
    throw InputError("pilot.path and pilot.arm_cycle are for simulation; here the operator leads");
  return settings;
}

}  // namespace

Companion::Companion(CompanionSettings settings, Outlets outlets)
    : settings_(without_plan(std::move(settings))),
      outlets_(std::move(outlets)),
      mixer_(settings_.vehicle),
      pilot_(settings_.pilot, settings_.vehicle, settings_.water_density,
             [this](const pilot::Craft& craft) {
               auto made = std::make_unique<HoldOrIdentify>(settings_, craft);
               controller_ = made.get();
               return made;
             }),
      telemetry_(settings_, mixer_,
                 [this](const pilot::Measurement& sample) {
                   pilot_.push(sample);
                   outlets_.on_sample(sample);
                 }),
      uplink_(telemetry_, settings_.shadow, outlets_.send) {}

bool Companion::hear_mavlink(Nanos now, wire::Bytes datagram) {
  const Telemetry::Heard heard = telemetry_.hear_mavlink(now, datagram);
  if (is_engaged()) {
    if (const std::string reason = telemetry_.objection(now); !reason.empty())
      hand_back(now, Severity::warning, reason);
    // A joystick at rest has just set the same six channels to neutral.
    else if (heard.centred_joystick && stepped_.is_within(longest_pause, now))
      uplink_.command(decision_.channels);
  }
  if (heard.hold_button) engage(now, State::holding);
  return heard.autopilot;
}

void Companion::hear_order(Nanos now, std::string_view line) {
  if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
  const auto order = parse_order(line, pilot_.craft().model.stowed().size());
  if (!order) return outlets_.say("not understood; the orders are " + std::string(order_help));
  switch (order->verb) {
    case Order::Verb::hold:
      return engage(now, State::holding);
    case Order::Verb::identify:
      return engage(now, State::identifying);
    case Order::Verb::nudge:
      return nudge(now, *order);
    case Order::Verb::joints:
      return report_joints(now, *order);
    case Order::Verb::status:
      return outlets_.say(is_engaged() ? "engaged" : standing_);
    case Order::Verb::release:
      depth_hold_wanted_ = {};
      if (!is_engaged()) return outlets_.say("not engaged");
      if (decision_.state != State::releasing) released_at_ = now;
      decision_.state = State::releasing;
      pilot_.release();
  }
}

/// Why we may not engage.
std::string Companion::objection(Nanos now) const {
  if (std::string reason = telemetry_.objection(now); !reason.empty()) return reason;
  if (!telemetry_.motor_outputs(now)) return "ArduSub does not report its motors";
  const pilot::Estimate& estimate = pilot_.estimate();
  if (estimate.status == NavigationStatus::starting) return "no attitude or no depth yet";
  if (estimate.status != NavigationStatus::good)
    return estimate.seconds_without_lock > 1 ? "no DVL lock" : "attitude, depth or DVL is silent";
  if (std::string reason = signs_.objection(); !reason.empty()) return reason;
  const std::string unseen = settings_.trust_signs ? "" : signs_.unconfirmed();
  return unseen.empty() ? "" : "first push " + unseen;
}

/// Why we cannot go on, although the autopilot would let us.
std::string Companion::trouble(Nanos now) const {
  const pilot::Estimate& estimate = pilot_.estimate();
  if (estimate.status == NavigationStatus::lost || estimate.status == NavigationStatus::starting)
    return estimate.seconds_without_lock >= settings_.pilot.navigator.bridge_time
               ? "DVL lock did not return"
               : "attitude or depth is lost";
  if (pilot_.output().status == pilot::Status::fault) return "the controller failed";
  if (!obeyed_.is_within(longest_disobedience, now)) return "the motors do not follow";
  if (estimate.R_WB(2, 2) < std::cos(steepest_tilt)) return "tilted too far";
  if (!pilot_.output().in_control()) return {};
  if (decision_.state == State::identifying)
    return controller_->share_of_box(estimate.p_W, pilot_.situation().reference) > 1
               ? "outside the box"
               : "";
  const Vec6& error = pilot_.situation().error;
  const bool has_strayed =
      error.head<3>().norm() > settings_.stray_limit || std::abs(error[5]) > widest_heading_error;
  return has_strayed ? "strayed too far" : "";
}

void Companion::engage(Nanos now, State state) {
  std::string reason = objection(now);
  if (reason.empty() && !stepped_.is_within(longest_pause, now)) reason = "the program stalled";
  const double needed_room = settings_.box.depth + clearance;
  if (reason.empty() && state == State::identifying && pilot_.estimate().p_W.z() < needed_room)
    reason = "the box needs a depth of " + rounded_text(needed_room) + " m";
  if (reason.empty() && state == State::identifying && !(telemetry_.altitude(now) >= needed_room))
    reason = "the box needs an altitude of " + rounded_text(needed_room) + " m";
  if (!reason.empty()) return tell(Severity::warning, "refused: " + reason);

  if (!is_engaged()) {
    obeyed_.note(now);
    commands_sent_ = 0;
    decision_.channels = mixer_.channels(last_wrench_);
  }
  handed_back_ = depth_hold_wanted_ = {};
  is_bridging_ = false;
  decision_.state = state;
  goal_depth_ = pilot_.estimate().p_W.z();
  pilot_.hold_here();
  controller_->set_identifying(state == State::identifying);
  tell(Severity::info, state == State::holding ? "holding" : "identifying");
  if (const std::string axes = signs_.unconfirmed(); !axes.empty())
    tell(Severity::info, "signs not yet seen: " + axes);
}

void Companion::nudge(Nanos now, const Order& order) {
  const Vec3 move(order.numbers.data());
  const double turn_deg = order.numbers.size() > 3 ? order.numbers[3] : 0;
  if (decision_.state != State::holding) return outlets_.say("refused: not holding");
  if (move.norm() > longest_nudge || std::abs(turn_deg) > 180)
    return outlets_.say("refused: a nudge is at most " + rounded_text(longest_nudge) +
                        " m and 180 degrees");
  const double depth = goal_depth_ + move.z();
  if (move.z() < 0 && depth < 0) return outlets_.say("refused: that is above the surface");
  if (move.z() > 0 && std::isnan(telemetry_.altitude(now)))
    return outlets_.say("refused: the DVL does not see the seabed");
  if (move.z() > 0 && depth > pilot_.estimate().p_W.z() + telemetry_.altitude(now) - clearance)
    return outlets_.say("refused: that is too near the seabed");
  goal_depth_ = depth;
  pilot_.nudge(move, radians(turn_deg));
  outlets_.say("nudged");
}

void Companion::report_joints(Nanos now, const Order& order) {
  pilot::JointSample sample{now, static_cast<std::size_t>(pilot_.craft().model.stowed().size())};
  const std::span<const double> numbers = order.numbers;
  std::ranges::copy(numbers.first(sample.count), sample.position.begin());
  std::ranges::copy(numbers.subspan(sample.count), sample.velocity.begin());
  pilot_.push(sample);
}

void Companion::step(Nanos now) {
  const bool has_stalled = !stepped_.is_within(longest_pause, now);
  stepped_.note(now);
  pilot_.step(now);

  if (is_engaged()) {
    check_obedience(now);
    if (const std::string reason = telemetry_.objection(now); !reason.empty()) {
      hand_back(now, Severity::warning, reason);
    } else if (const std::string cause = has_stalled ? "the program stalled" : trouble(now);
               !cause.empty()) {
      hand_back(now, Severity::critical, cause + "; depth hold");
      depth_hold_wanted_.note(now);
    }
  }
  if (is_engaged()) fly(now);
  if (!is_engaged()) stand_by(now);

  note_thrusts(now, decision_);
  if (!is_engaged()) last_wrench_ = pilot_.craft().model.propulsion.wrench(thrusts_);
  uplink_.keep_in_touch(now, static_cast<int>(decision_.state));
}

void Companion::overrule(Nanos now, const Decision& recorded) {
  recent_commands_[commands_sent_++ % recent_commands_.size()] = recorded.channels;
  note_thrusts(now, recorded);
}

void Companion::note_thrusts(Nanos now, const Decision& sent) {
  const bool was_ours = sent.state >= State::holding && !settings_.shadow;
  const auto outputs = was_ours ? mixer_.mix(sent.channels) : telemetry_.motor_outputs(now);
  thrusts_ = mixer_.thrusts_of(outputs.value_or(pilot::MotorOutputs::Zero(mixer_.motor_count())));
  pilot_.sent(thrusts_);
}

void Companion::stand_by(Nanos now) {
  const bool is_manual = telemetry_.mode == manual_mode;
  if (telemetry_.is_operator_steering(now)) handed_back_ = depth_hold_wanted_ = {};
  if (!is_manual || !telemetry_.is_armed) depth_hold_wanted_ = {};
  if (handed_back_.is_within(neutral_time, now)) uplink_.command(pilot::neutral_channels);
  if (depth_hold_wanted_.is_within(depth_hold_time, now)) uplink_.ask_for_depth_hold();

  // In any other mode the thrust opposes the motion as often as it causes it.
  const Vec6 push = last_wrench_.cwiseQuotient(pilot_.craft().scales.authority.cwiseMax(1e-9));
  signs_.watch(now, is_manual ? push : Vec6::Zero(), telemetry_.measured_nu(now));

  const std::string reason = objection(now);
  decision_.state = reason.empty() ? State::ready : State::waiting;
  const std::string standing = reason.empty() ? "ready" : "waiting: " + reason;
  if (standing != std::exchange(standing_, standing)) outlets_.say(standing);
}

void Companion::fly(Nanos now) {
  if (decision_.state == State::releasing && now - released_at_ >= to_nanos(release_time))
    return hand_back(now, Severity::info, "as ordered");

  const bool is_bridging = pilot_.estimate().status == NavigationStatus::bridging;
  if (is_bridging != std::exchange(is_bridging_, is_bridging))
    tell(Severity::warning, is_bridging ? "DVL lock lost; bridging" : "DVL lock is back");

  decision_.channels = mixer_.channels(wrench(now));
  recent_commands_[commands_sent_++ % recent_commands_.size()] = decision_.channels;
  uplink_.command(decision_.channels);
}

Vec6 Companion::wrench(Nanos now) {
  if (decision_.state == State::releasing)
    return last_wrench_ * (1 - to_seconds(now - released_at_) / release_time);
  if (decision_.state == State::identifying && controller_->has_finished()) {
    decision_.state = State::holding;
    tell(Severity::info, "manoeuvre finished; holding");
  }
  return last_wrench_ = pilot_.output().wrench;
}

// The motors must do what our copy of the mixer says for some recent command. This catches commands
// that are ignored, and any setting or version of ArduSub that mixes otherwise.
void Companion::check_obedience(Nanos now) {
  const auto outputs = telemetry_.motor_outputs(now);
  const auto explains_outputs = [&](const pilot::RcChannels& channels) {
    const pilot::MotorOutputs expected = mixer_.mix(channels);
    return (expected - *outputs).cwiseAbs().maxCoeff() <=
           0.02 + 0.1 * expected.cwiseAbs().maxCoeff();
  };
  const auto recent =
      std::span(recent_commands_).first(std::min(commands_sent_, recent_commands_.size()));
  if (settings_.shadow || (outputs && std::ranges::any_of(recent, explains_outputs)))
    obeyed_.note(now);
}

// Neutral, not MAVLink's "release": with no radio behind it, a released channel keeps its value.
void Companion::hand_back(Nanos now, Severity severity, const std::string& reason) {
  pilot_.release();
  decision_ = {};
  standing_.clear();
  handed_back_.note(now);
  uplink_.command(pilot::neutral_channels);
  tell(severity, "released: " + reason);
}

void Companion::tell(Severity severity, const std::string& text) {
  const std::string line = settings_.shadow ? "shadow: " + text : text;
  outlets_.say(line);
  uplink_.announce(severity, line);
}

}  // namespace truekeel::live
