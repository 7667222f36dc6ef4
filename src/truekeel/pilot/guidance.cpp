#include "truekeel/pilot/guidance.hpp"

#include <algorithm>

namespace truekeel::pilot {

// With h the impulse response of three lags T, acceleration is at most speed x the integral of
// |h'|, which is 4 / (e^2 T).
double smoothing_lag(const MotionLimits& limits) {
  return std::max(limits.smoothing, 4 * std::exp(-2.0) * limits.speed / limits.acceleration);
}

Guidance::Guidance(const MotionLimits& limits, const Path& path)
    : path_(timetable(path, limits)), limits_(limits), lag_(smoothing_lag(limits)) {
  restart();
}

void Guidance::restart() {
  on_path_ = has_path();
  detour_ = {};
  pace_ = 1;
  delay_ = 0;
  const Place start = knots().front().place;
  state_ = {0, 1, {start, start, start}};
}

std::span<const Knot> Guidance::knots() const {
  return on_path_ ? std::span<const Knot>(path_) : detour_;
}

Place Guidance::target(const State& state) const {
  if (state.next_knot >= knots().size()) return knots().back().place;
  const Knot& from = knots()[state.next_knot - 1];
  const Knot& to = knots()[state.next_knot];
  if (state.time >= to.time) return to.place;
  return from.place + (state.time - from.time) / (to.time - from.time) * (to.place - from.place);
}

void Guidance::leave_path(const Place& from, const Place& to) {
  on_path_ = false;
  detour_ = {Knot{0, from}, Knot{travel_time(to - from, limits_), to}};
  state_.time = 0;
  state_.next_knot = 1;
}

void Guidance::hold(const Estimate& estimate) {
  Place place;
  Place rate;
  place << estimate.p_W, estimate.rpy.z();
  rate << estimate.R_WB * estimate.nu.head<3>(), estimate.R_WB.row(2).dot(estimate.nu.tail<3>());
  state_.lags = {place + 2 * lag_ * rate, place + lag_ * rate, place};
  leave_path(state_.lags[0], state_.lags[0]);
}

void Guidance::nudge(const Vec3& forward_right_down, double turn) {
  const double c = std::cos(state_.lags[2].w());
  const double s = std::sin(state_.lags[2].w());
  const Vec3& move = forward_right_down;
  const Place change{c * move.x() - s * move.y(), s * move.x() + c * move.y(), move.z(), turn};
  if (!std::isfinite(change.squaredNorm())) return;
  const Place from = target(state_);
  leave_path(from, (on_path_ ? from : detour_.back().place) + change);
}

void Guidance::advance(double dt, double pace) {
  pace_ = pace;
  if (state_.time < knots().back().time) delay_ += (1 - pace) * dt;
  advance(state_, dt);
}

// Exact from knot to knot: on a ramp, lag i settles i time constants behind the target.
void Guidance::advance(State& state, double dt) const {
  const std::span<const Knot> all = knots();
  const double end = state.time + pace_ * dt;
  const double lag = pace_ * lag_;  // On the timetable.
  while (state.time < end) {
    while (state.next_knot < all.size() && all[state.next_knot].time <= state.time) {
      ++state.next_knot;
    }
    const double began = state.time;
    const Place before = target(state);
    Place trail = Place::Zero();
    state.time = end;
    if (state.next_knot < all.size()) {
      const Knot& from = all[state.next_knot - 1];
      const Knot& to = all[state.next_knot];
      trail = lag / (to.time - from.time) * (to.place - from.place);
      state.time = std::min(end, to.time);
    }
    const Place after = target(state);
    const double h = (state.time - began) / lag;
    const double decay = std::exp(-h);
    const Place d1 = state.lags[0] - before + trail;
    const Place d2 = state.lags[1] - before + 2 * trail;
    const Place d3 = state.lags[2] - before + 3 * trail;
    state.lags = {after - trail + decay * d1, after - 2 * trail + decay * (d2 + h * d1),
                  after - 3 * trail + decay * (d3 + h * d2 + h * h / 2 * d1)};
  }
}

Reference Guidance::reference_of(const State& state) const {
  const auto& [first, second, place] = state.lags;
  const Place rate = (second - place) / lag_;
  const Place acceleration = (first - 2 * second + place) / square(lag_);
  return {place.head<3>(), rate.head<3>(), acceleration.head<3>(),
          place.w(),       rate.w(),       acceleration.w()};
}

void Guidance::preview(std::span<const double> ahead, std::span<Reference> references) const {
  State state = state_;
  for (std::size_t i = 0; i < ahead.size(); ++i) {
    advance(state, ahead[i] - (i > 0 ? ahead[i - 1] : 0));
    references[i] = reference_of(state);
  }
}

}  // namespace truekeel::pilot
