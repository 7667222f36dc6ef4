#include "truekeel/pilot/arm_plan.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"

namespace truekeel::pilot {
namespace {

using marine::Joints;

// A joint's speed is trusted this long, whether into the future or since the last sample.
constexpr double longest_extrapolation = 0.5;

Joints reach_of(const marine::Arm& arm, const ArmCycle& cycle) {
  if (!cycle.reach.empty() && cycle.reach.size() != arm.links.size()) {
    throw InputError("'arm_cycle.reach_deg' must hold one angle for each of the arm's " +
                     std::to_string(arm.links.size()) + " joints");
  }
  Joints reach(arm.links.size());
  for (int i = 0; i < reach.size(); ++i) {
    const marine::Link& link = arm.links[i];
    if (cycle.reach.empty()) {
      const bool downwards = link.stowed - link.lower >= link.upper - link.stowed ||
                             link.stowed - pi / 2 >= link.lower - 1e-9;
      reach(i) = std::clamp(link.stowed + (downwards ? -pi : pi) / 2, link.lower, link.upper);
      continue;
    }
    reach(i) = link.slides ? degrees(cycle.reach[i]) : cycle.reach[i];
    if (reach(i) < link.lower - 1e-9 || reach(i) > link.upper + 1e-9) {
      throw InputError("'arm_cycle.reach_deg' takes joint " + std::to_string(i + 1) +
                       " beyond its limits");
    }
  }
  return reach;
}

}  // namespace

void ArmCycle::declare(Fields& f) {
  f.numbers("reach_deg", reach, "deg", {-720, 720},
            "The far pose, in metres for a sliding joint; by default each joint turns 90 degrees");
  f.number("speed", speed, "rad/s", {0.001, 10}, "Of the fastest joint, if its limits allow");
  f.number("acceleration", acceleration, "rad/s^2", {0.001, 100}, "Likewise");
  f.number("pause", pause, "s", {0, 1e4}, "Before each stroke");
}

ArmForecast::ArmForecast(const std::optional<marine::Arm>& arm,
                         const std::optional<ArmCycle>& cycle) {
  if (arm) stowed_ = arm->stowed();
  stroke_ = Joints::Zero(stowed_.size());
  reset();
  if (!arm || !cycle) return;
  stroke_ = reach_of(*arm, *cycle) - stowed_;
  // At top speed a stroke would take `cruise`; from rest at full acceleration, sqrt(2 `push`).
  double cruise = 0;
  double push = 0;
  for (int i = 0; i < stroke_.size(); ++i) {
    const marine::Link& link = arm->links[i];
    const double length = std::abs(stroke_(i));
    cruise = std::max(cruise, length / std::min(cycle->speed, link.max_speed));
    push = std::max(push, length / std::min(cycle->acceleration, link.max_acceleration));
  }
  if (cruise == 0) return;
  cruise = std::max(cruise, std::sqrt(push));
  ramp_time_ = push / cruise;
  stroke_time_ = cruise + ramp_time_;
  pause_ = cycle->pause;
}

void ArmForecast::reset() {
  time_ = 0;
  sample_.reset();
  off_plan_ = off_plan_velocity_ = Joints::Zero(stowed_.size());
}

void ArmForecast::push(const JointSample& sample) {
  if (std::ssize(stowed_) != static_cast<std::ptrdiff_t>(sample.count)) return;
  if (sample_ && sample.time <= sample_->time) return;
  for (std::size_t i = 0; i < sample.count; ++i) {
    if (!(std::abs(sample.position[i]) < 1e3 && std::abs(sample.velocity[i]) < 1e3)) return;
  }
  sample_ = sample;
}

void ArmForecast::advance(Nanos now, double dt) {
  time_ += dt;
  if (!sample_) return;
  const double age = std::max(0.0, to_seconds(now) - to_seconds(sample_->time));
  const marine::JointState then = planned(-std::min(age, time_));
  for (int i = 0; i < stowed_.size(); ++i) {
    const double drift = sample_->velocity[i] - then.velocity(i);
    off_plan_(i) =
        sample_->position[i] - then.position(i) + drift * std::min(age, longest_extrapolation);
    off_plan_velocity_(i) = age < longest_extrapolation ? drift : 0;
  }
}

marine::JointState ArmForecast::ahead(double seconds) const {
  marine::JointState joints = planned(seconds);
  joints.position += off_plan_ + off_plan_velocity_ * std::min(seconds, longest_extrapolation);
  if (seconds < longest_extrapolation) joints.velocity += off_plan_velocity_;
  return joints;
}

marine::JointState ArmForecast::planned(double seconds_ahead) const {
  if (stroke_time_ == 0) return marine::JointState::at_rest(stowed_);
  const double half_cycle = pause_ + stroke_time_;
  const double phase = std::fmod(time_ + seconds_ahead, 2 * half_cycle);
  const bool outward = phase < half_cycle;
  const double t = std::max(0.0, phase - (outward ? 0 : half_cycle) - pause_);

  // A trapezoid of speed: the share of the stroke done, and its two derivatives.
  const double top = 1 / (stroke_time_ - ramp_time_);
  const double push = top / ramp_time_;
  const double left = stroke_time_ - t;
  Vec3 share(top * (t - ramp_time_ / 2), top, 0);
  if (t < ramp_time_) share = {push * t * t / 2, push * t, t > 0 ? push : 0};
  if (left < ramp_time_) share = {1 - push * left * left / 2, push * left, -push};
  if (!outward) share = Vec3::UnitX() - share;
  return {stowed_ + share(0) * stroke_, share(1) * stroke_, share(2) * stroke_};
}

}  // namespace truekeel::pilot
