#include "truekeel/live/ros2/velocity_gate.hpp"

#include <algorithm>
#include <utility>

namespace truekeel::live {
namespace {

constexpr double most_drift = 0.01;  // Far above any clock's, so a stepped clock is forgiven too.
constexpr std::size_t most_senders = 256;

}  // namespace

void VelocityGate::command(const guard::Velocity& velocity, Nanos now) {
  command_ = velocity;
  command_time_ = now;
  unanswered_ = true;
}

void VelocityGate::reset() {
  if (guard_.guard().verdict().level != guard::Level::stop) return;
  guard_.reset();
  command_.reset();
}

std::optional<guard::Velocity> VelocityGate::cycle(Nanos now) {
  const bool stopped = guard_.step(now).level == guard::Level::stop;
  ready_ = ready_ || guard_.guard().observation().settled;
  if (to_seconds(now - command_time_) > settings_.command_timeout) command_.reset();
  const bool unanswered = std::exchange(unanswered_, false);

  if (settings_.shadow) {
    if (command_ && unanswered) guard_.push(*command_);
    rearming_.update(now, guard_.guard().alarm() != guard::Reason::none);
    if (stopped && rearming_.armed()) guard_.reset();
    return std::nullopt;
  }

  // A guard that was restarted on a slope knows nothing of its earlier stop until it is ready.
  const guard::Velocity gated =
      guard_.gate(ready_ ? command_.value_or(guard::Velocity{}) : guard::Velocity{});
  const bool changed = gated != sent_;
  const bool repeat_zero =
      gated == guard::Velocity{} && (!sent_time_ || now - *sent_time_ >= period);
  if (!unanswered && !changed && !repeat_zero) return std::nullopt;
  sent_time_ = now;
  return sent_ = gated;
}

bool VelocityGate::locked() const {
  const guard::Verdict& verdict = guard_.guard().verdict();
  return !ready_ ||
         (verdict.level == guard::Level::stop && verdict.speed_limit == 0 && !verdict.riding_out);
}

double Lateness::seconds(std::uint64_t sender, Nanos sent, Nanos now) {
  if (senders_.size() >= most_senders) senders_.clear();
  const Quickest this_one{to_seconds(now) - to_seconds(sent), to_seconds(now)};
  Quickest& quickest = senders_.try_emplace(sender, this_one).first->second;
  quickest = {std::min(quickest.offset + most_drift * (this_one.at - quickest.at), this_one.offset),
              this_one.at};
  return this_one.offset - quickest.offset;
}

}  // namespace truekeel::live
