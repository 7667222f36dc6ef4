#include "truekeel/guard/guard.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/core/error.hpp"

namespace truekeel::guard {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();
constexpr double recovery_slack = radians(4);  // Rimless wheels rock a rover by this much.
constexpr double gravity_tolerance = 2.5;      // A factor: under 9.81, and over any long bump.
constexpr double remembered_travel = 0.3;      // m
constexpr double assumed_half_track = 0.3;     // m

bool is_sensor_fault(Reason reason) { return reason >= Reason::imu_silent; }
bool is_drop(Reason reason) {
  return reason == Reason::drop_ahead || reason == Reason::drop_behind;
}

/// `command`, slowed along the same path until no wheel is faster than `limit`.
Velocity limited(const Velocity& command, double limit, const Vehicle& vehicle) {
  const double half_track = vehicle.track > 0 ? vehicle.track / 2 : assumed_half_track;
  const double speed =
      std::max(std::hypot(command.forward, command.left), std::abs(command.turn) * half_track);
  if (speed <= limit) return command;
  const double share = limit / speed;
  return {command.forward * share, command.turn * share, command.left * share};
}

/// From 0 to 1 across the band in which the rover is slowed. `limit` is how far below zero the
/// score is on level ground; the band narrows where that leaves little room, so level ground stays
/// clear.
double pace_for(const Guard::Watch& watch, double limit, const SlowSettings& slow) {
  constexpr double most_of_room = 0.45;
  if (slow.from == 0) return 1;
  const double scale = std::clamp(most_of_room * (watch.level + limit) / slow.from, 1e-3, 1.0);
  return ((watch.level - watch.score.value) / scale - slow.to) / (slow.from - slow.to);
}

}  // namespace

std::string_view level_text(Level level) {
  return std::array{"clear", "slow", "stop"}[static_cast<std::size_t>(level)];
}

Guard::Guard(std::shared_ptr<const Model> model, std::string_view with)
    : model_(std::move(model)),
      conditioner_(conditioning(*model_)),
      health_(model_->settings.faults),
      gyro_check_(model_->vehicle.top_speed),
      attitude_(model_->settings.attitude, model_->vehicle.gravity, 1 / model_->settings.rate),
      governed_(with == "combined") {
  const Vehicle& vehicle = model_->vehicle;
  const FaultSettings& faults = model_->settings.faults;
  watchdogs_.push_back({Reason::imu_silent, faults.silence});
  watchdogs_.insert(watchdogs_.end(), vehicle.beams.size(),
                    {Reason::range_silent, faults.other_silence});
  for (const ArmLink& link : vehicle.arm) {
    watchdogs_.push_back({Reason::joints_silent, faults.other_silence});
    arm_angles_.push_back(link.angle);
  }
  now_.dt = 1 / model_->settings.rate;
  now_.ranges.fill(not_known);
  if (vehicle.has_limits()) now_.limits = vehicle.limits();

  if (with == "combined") {
    for (const Threshold& member : model_->combined) {
      // The look-ahead drops out when its beams have been taken off the vehicle.
      if (auto detector = make_detector(member.detector, *model_)) {
        const std::size_t place = enlist(std::move(detector), member, true);
        if (member.detector == "tilt") tilt_watch_ = place;
      }
    }
    if (watches_.empty()) throw InputError("this guard has not been calibrated");
  } else if (with != "none") {
    watches_[observe(with)].acts = true;
  }
  const auto is_margin = [](const Threshold& each) { return each.detector == "margin"; };
  const auto margin = std::ranges::find_if(watches_, is_margin, &Watch::threshold);
  if (margin != watches_.end()) {
    margin_watch_ = margin - watches_.begin();
  } else if (std::ranges::any_of(model_->thresholds, is_margin)) {
    margin_watch_ = observe("margin");
  }
}

std::size_t Guard::observe(std::string_view name) {
  const Threshold& threshold = model_->threshold(name);
  auto detector = make_detector(name, *model_);
  if (!detector) throw InputError("the detector '" + std::string(name) + "' lacks its sensors");
  return enlist(std::move(detector), threshold, false);
}

std::size_t Guard::add(std::unique_ptr<Detector> detector, Threshold threshold, bool acts) {
  if (std::isnan(threshold.at(0))) {
    throw InputError("the threshold of '" + threshold.detector + "' is NaN, which no score passes");
  }
  const std::size_t place = enlist(std::move(detector), std::move(threshold), acts);
  watches_[place].plugged_in = true;
  return place;
}

std::size_t Guard::enlist(std::unique_ptr<Detector> detector, Threshold threshold, bool acts) {
  const double level = threshold.at(0);
  watches_.push_back({std::move(threshold), acts, {}, level});
  detectors_.emplace_back(std::move(detector));
  return watches_.size() - 1;
}

void Guard::push(const ImuSample& sample) {
  health_.push(sample);
  conditioner_.push(sample);
  while (const auto next = conditioner_.pop()) tick(*next);
  if (health_.fault() != Reason::none) decide();
}

void Guard::push(const RangeSample& sample) {
  if (sample.beam >= model_->vehicle.beams.size() || std::isnan(sample.range)) return;
  now_.ranges[sample.beam] = sample.range;
  watchdogs_[1 + sample.beam].fed = true;
}

void Guard::push(const JointSample& sample) {
  if (sample.joint >= arm_angles_.size() || !(std::abs(sample.angle) < 1e6)) return;
  arm_angles_[sample.joint] = sample.angle;
  watchdogs_[1 + model_->vehicle.beams.size() + sample.joint].fed = true;
}

void Guard::push(const Velocity& sent) {
  if (std::abs(sent.forward) < 1e3) sent_speed_ = sent.forward;
}

void Guard::tick(const Conditioner::Tick& tick) {
  if (tick.first) {
    attitude_.restart();
    gyro_check_.restart();
    for (const Owned& detector : detectors_) detector.pointer->restart();
  }
  fresh_ = watchdogs_.front().fed = true;
  now_.imu = tick.sample;
  attitude_.update(now_);
  gyro_check_.update(now_);
  track_speed();
  if (!arm_angles_.empty()) now_.limits = model_->vehicle.limits(arm_angles_);
  for (std::size_t i = 0; i < watches_.size(); ++i) {
    watches_[i].score = detectors_[i].pointer->update(now_);
    watches_[i].level = watches_[i].threshold.at(now_.roughness);
  }
  unscored_ = std::ranges::any_of(watches_, [](const Watch& watch) {
    return watch.plugged_in && watch.acts && std::isnan(watch.score.value);
  });
  govern();
  decide();
  if (on_tick) on_tick(*this);
  now_.ranges.fill(not_known);
}

// A base may speed up at once, but it slows no faster than it can brake.
void Guard::track_speed() {
  if (!sent_speed_) return;
  const double most_change = model_->vehicle.deceleration * now_.dt;
  const bool slowing = (*sent_speed_ - now_.speed) * now_.speed < 0;
  now_.speed = slowing
                   ? std::clamp(*sent_speed_, now_.speed - most_change, now_.speed + most_change)
                   : *sent_speed_;
  if (latched_) return;
  way_in_ = std::clamp(way_in_ + now_.speed * now_.dt, -remembered_travel, remembered_travel);
}

// Slowing is braking too. Done at once it throws the rover forwards, most of all in low gravity.
double Guard::lowest_pace() const {
  const SlowSettings& slow = model_->settings.slow;
  const double span = model_->vehicle.top_speed - slow.crawl;
  if (span <= 0 || std::isnan(now_.speed)) return 0;
  const double driven = std::min(pace_, (std::abs(now_.speed) - slow.crawl) / span);
  return driven - slow.braking * model_->vehicle.gravity * now_.dt / span;
}

void Guard::govern() {
  if (!margin_watch_) return;
  const Watch& watch = watches_[*margin_watch_];
  const double margin = verdict_.margin = watch.level - watch.score.value;
  if (std::isnan(margin)) return recovery_margin_.reset();
  nearest_edge_ = watch.score.reason;
  const SlowSettings& slow = model_->settings.slow;
  double allowed = pace_for(watch, now_.limits.least(), slow);
  if (tilt_watch_) allowed = std::min(allowed, pace_for(watches_[*tilt_watch_], 0, slow));
  if (allowed < std::min(pace_ + now_.dt, 1.0)) slowed_for_ = nearest_edge_;
  allowed = std::max(allowed, lowest_pace());
  pace_ = std::clamp(std::min(allowed, pace_ + now_.dt / slow.recovery_time), 0.0, 1.0);
  if (recovery_margin_) {
    recovery_margin_ = std::max(*recovery_margin_, std::min(margin, 0.0));
    if (margin < *recovery_margin_ - recovery_slack) recovery_margin_.reset();
  }
}

const Verdict& Guard::step(Nanos now) {
  const double elapsed = std::max(0.0, to_seconds(now) - to_seconds(last_step_.value_or(now)));
  last_step_ = now;
  for (Watchdog& watchdog : watchdogs_) {
    watchdog.silent_for = watchdog.fed ? 0 : watchdog.silent_for + elapsed;
    watchdog.heard = watchdog.heard || watchdog.fed;
    watchdog.fed = false;
  }
  ride_out_left_ -= elapsed;
  decide();
  return verdict_;
}

Reason Guard::fault() const {
  if (health_.fault() != Reason::none) return health_.fault();
  if (gyro_check_.fault() != Reason::none) return gyro_check_.fault();
  for (const Watchdog& watchdog : watchdogs_) {
    if (watchdog.heard && !watchdog.fed && watchdog.silent_for > watchdog.patience) {
      return watchdog.reason;
    }
  }
  if (!fresh_ || !now_.settled) return Reason::none;
  if (unscored_) return Reason::no_score;
  const double share = attitude_.gravity().norm() / model_->vehicle.gravity;
  const bool plausible = share > 1 / gravity_tolerance && share < gravity_tolerance;
  return plausible ? Reason::none : Reason::imu_contradicts;
}

bool Guard::sees(Reason reason) const {
  return std::ranges::any_of(watches_, [&](const Watch& watch) {
    return watch.acts && watch.alarmed() && watch.score.reason == reason;
  });
}

Reason Guard::alarm() const {
  if (const Reason reason = fault(); reason != Reason::none) return reason;
  for (const Reason drop : {Reason::drop_ahead, Reason::drop_behind}) {
    if (sees(drop)) return drop;
  }
  for (const Watch& watch : watches_) {
    if (!watch.acts || !watch.alarmed()) continue;
    return watch.score.reason == Reason::none ? Reason::custom : watch.score.reason;
  }
  return Reason::none;
}

void Guard::decide() {
  const Reason reason = alarm();
  if (reason != Reason::none && !latched_) stop(reason);
  if (latched_) {
    if (is_sensor_fault(reason)) recovery_margin_.reset();
    verdict_.riding_out =
        verdict_.riding_out && ride_out_left_ > 0 && !is_sensor_fault(reason) && !is_drop(reason);
    verdict_.speed_limit = recovery_margin_ ? model_->settings.slow.crawl : 0;
    return;
  }
  const auto say = [&](Level level, Reason why, double speed_limit) {
    verdict_ = {level, why, verdict_.margin, speed_limit};
  };
  // A sensor that has never spoken holds the rover without latching, so that the order in which
  // programs start does not matter.
  for (const Watchdog& watchdog : watchdogs_) {
    if (watchdog.heard || watchdog.fed) continue;
    return watchdog.silent_for > watchdog.patience ? say(Level::stop, watchdog.reason, 0)
                                                   : say(Level::slow, Reason::starting, 0);
  }
  const double crawl = model_->settings.slow.crawl;
  if (!fresh_) return say(Level::slow, Reason::starting, 0);
  if (governed_ && !now_.settled) return say(Level::slow, Reason::starting, crawl);
  for (const Watchdog& watchdog : std::span(watchdogs_).subspan(1)) {
    const bool faltering = !watchdog.fed && watchdog.silent_for > watchdog.patience / 3;
    if (governed_ && faltering) return say(Level::slow, watchdog.reason, crawl);
  }
  if (!governed_ || pace_ == 1) return say(Level::clear, Reason::none, unlimited);
  say(Level::slow, slowed_for_,
      std::lerp(crawl, std::max(crawl, model_->vehicle.top_speed), pace_));
}

void Guard::stop(Reason reason) {
  latched_ = true;
  verdict_ = {Level::stop, reason, verdict_.margin, 0, false, now_.imu.stamp};
  const RideOutSettings& ride_out = model_->settings.ride_out;
  const bool leading_edge_drops =
      now_.speed * now_.slow_rate.y() > 0 && std::abs(now_.slow_rate.y()) >= ride_out.rate;
  if (governed_ && model_->forward_known && leading_edge_drops) {
    verdict_.riding_out = true;
    ride_out_left_ = ride_out.time;
    ride_out_speed_ = now_.speed;
  }
}

Velocity Guard::gate(const Velocity& command) {
  Velocity sent;
  if (!std::isfinite(command.forward + command.turn + command.left)) {
    sent = {};
  } else if (verdict_.riding_out) {
    const double through = model_->settings.ride_out.speed;
    const double direction = std::copysign(1, ride_out_speed_);
    const double asked = std::clamp(direction * command.forward, 0.0, std::abs(ride_out_speed_));
    sent.forward = asked > 0 ? direction * std::max(asked, through) : 0;
  } else if (verdict_.speed_limit > 0) {
    sent = limited(latched_ ? recovery(command) : command, verdict_.speed_limit, model_->vehicle);
  }
  push(sent);
  return sent;
}

// From a drop the way out is away from it. Otherwise it is back over ground that was safe, or
// either way if the way in is not known. Turning helps only when it brings the low side up.
Velocity Guard::recovery(const Velocity& command) const {
  const auto drop = [&](Reason where) { return verdict_.reason == where || sees(where); };
  const bool at_drop = drop(Reason::drop_ahead) || drop(Reason::drop_behind);
  const bool leads_out = at_drop
                             ? !drop(command.forward > 0 ? Reason::drop_ahead : Reason::drop_behind)
                             : command.forward * way_in_ <= 0;
  const double roll_change = -command.turn * now_.up.x();
  const bool turn_helps = (nearest_edge_ == Reason::left_edge && roll_change > 0) ||
                          (nearest_edge_ == Reason::right_edge && roll_change < 0);
  return {leads_out ? command.forward : 0, turn_helps && !at_drop ? command.turn : 0};
}

void Guard::reset() {
  if (!latched_) return;
  latched_ = fresh_ = false;
  pace_ = 0;
  slowed_for_ = Reason::starting;
  recovery_margin_.reset();
  health_.forgive();
  if (gyro_check_.fault() != Reason::none) gyro_check_ = GyroCheck(model_->vehicle.top_speed);
  for (Watch& watch : watches_) watch.score = {};
  verdict_ = {.margin = verdict_.margin};
}

void Guard::allow_recovery() {
  if (!latched_ || std::isnan(verdict_.margin)) return;
  recovery_margin_ = std::min(verdict_.margin, 0.0);
  decide();
}

}  // namespace truekeel::guard
