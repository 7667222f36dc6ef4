#include "truekeel/pilot/thrust_model.hpp"

#include <algorithm>

namespace truekeel::pilot {

ThrustModel::ThrustModel(const marine::Propulsion& propulsion, double period)
    : propulsion_(propulsion) {
  queue_.reserve(8 + static_cast<std::size_t>(4 * propulsion.delay() / period));
  reset();
}

void ThrustModel::reset() {
  wrench_.setZero();
  queue_.assign(1, {0, Vec6::Zero()});
}

void ThrustModel::demand(const marine::Thrusts& thrusts) {
  const Vec6 wrench = propulsion_.wrench(propulsion_.settled(thrusts));
  if (queue_.back().wait == propulsion_.delay() || queue_.size() == queue_.capacity()) {
    queue_.back().wrench = wrench;
  } else {
    queue_.push_back({propulsion_.delay(), wrench});
  }
}

// Every thruster has the same lag, so their wrench has it too.
Vec6 ThrustModel::advance(double dt) {
  if (!(dt > 0)) return wrench_;
  const double lag = propulsion_.lag();
  Vec6 impulse = Vec6::Zero();
  for (std::size_t i = 0; i < queue_.size() && queue_[i].wait < dt; ++i) {
    const double until = i + 1 < queue_.size() ? std::min(queue_[i + 1].wait, dt) : dt;
    const double span = until - queue_[i].wait;
    const Vec6 change = (lag > 0 ? -std::expm1(-span / lag) : 1) * (queue_[i].wrench - wrench_);
    impulse += span * queue_[i].wrench - lag * change;
    wrench_ += change;
  }
  for (Demand& each : queue_) each.wait = std::max(0.0, each.wait - dt);
  while (queue_.size() > 1 && queue_[1].wait == 0) queue_.erase(queue_.begin());
  return impulse / dt;
}

Vec6 ThrustModel::pending() const {
  const double delay = propulsion_.delay();
  if (delay == 0) return queue_.back().wrench;
  Vec6 impulse = Vec6::Zero();
  for (std::size_t i = 0; i < queue_.size(); ++i) {
    const double until = i + 1 < queue_.size() ? queue_[i + 1].wait : delay;
    impulse += (until - queue_[i].wait) * queue_[i].wrench;
  }
  return impulse / delay;
}

}  // namespace truekeel::pilot
