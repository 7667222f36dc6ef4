#include "truekeel/pilot/navigator.hpp"

#include <algorithm>
#include <vector>

#include "truekeel/marine/vehicle.hpp"
#include "truekeel/pilot/navigation/filter.hpp"

namespace truekeel::pilot {
namespace {

using navigation::Belief;
using navigation::Step;

constexpr std::size_t most_moments = 128, most_waiting = 1024;
/// How much later than its data sheet says a sample may come, and how far ahead its clock may run.
constexpr double lateness = 0.5, earliness = 0.1;
constexpr double largest_wrench = 1e7;
/// Two stamps within this of zero can be subtracted.
constexpr Nanos latest_stamp = 4'000'000'000 * nanos_per_second;

/// One step, and the belief that it led to.
struct Moment {
  Step step;
  Belief belief;
};

// Each noisy sample makes the filter's position jump, and the thrusters would chase every jump. So
// the position moves on with the velocity, and closes the gap to the filter's gradually.
Estimate eased(Estimate now, const Estimate& before) {
  constexpr double easing_time = 5, widest_gap = 0.03;  // s, m
  if (before.status == NavigationStatus::starting) return now;
  const double dt = to_seconds(now.time - before.time);
  const Vec3 v_W = (before.R_WB * before.nu.head<3>() + now.R_WB * now.nu.head<3>()) / 2;
  Vec3 gap_W = (now.p_W - before.p_W - dt * v_W) * std::exp(-dt / easing_time);
  gap_W /= std::max(1.0, gap_W.norm() / widest_gap);
  now.p_W -= gap_W;
  now.p_covariance += gap_W * gap_W.transpose();
  return now;
}

}  // namespace

// A late sample is filed under the step in which it was taken, and the filter runs again from
// there.
struct Navigator::Parts {
  Parts(const NavigatorSettings& settings, const marine::Vehicle& model, double water_density)
      : filter(settings, model.sensors, navigation::body_of(model, water_density)),
        memory(to_nanos(model.sensors.extremes().delay + lateness)),
        moments(most_moments) {
    for (auto& moment : moments) moment = std::make_unique_for_overwrite<Moment>();
    waiting.reserve(most_waiting);
  }

  void restart(const Vec2& start_W) {
    filter.start(moments[0]->belief, start_W);
    count = 1;
    has_stepped = false;
    estimate = filter.estimate(moments[0]->belief);
  }

  void open_step(Nanos now, const Vec6& applied) {
    if (!has_stepped) moments[0]->step.time = now - memory;
    has_stepped = true;
    // The oldest moment is recycled at once, so that the few in use stay in the cache.
    while (count == most_moments || (count > 1 && moments[1]->step.time < now - memory)) {
      std::rotate(moments.begin(), moments.begin() + 1, moments.begin() + count);
      --count;
    }
    moments[count++]->step = {.time = now, .applied = applied};
  }

  /// Gives the first moment that has to be worked out.
  std::size_t file_waiting(Nanos now) {
    std::size_t first_changed = count - 1;
    for (const Measurement& measurement : waiting) {
      const Nanos time = time_of(measurement);
      if (time <= moments[0]->step.time || time > now + to_nanos(earliness)) continue;
      std::size_t i = count - 1;
      while (moments[i - 1]->step.time >= time) --i;
      if (moments[i]->step.add(measurement)) first_changed = std::min(first_changed, i);
    }
    waiting.clear();
    return first_changed;
  }

  const Belief& newest() const { return moments[count - 1]->belief; }

  navigation::Filter filter;
  Nanos memory;
  std::vector<std::unique_ptr<Moment>> moments;  ///< The first `count` are in use, oldest first.
  std::size_t count = 0;
  bool has_stepped = false;
  std::vector<Measurement> waiting;
  Estimate estimate;
};

Navigator::Navigator(const NavigatorSettings& settings, const marine::Vehicle& model,
                     double water_density)
    : parts_(std::make_unique<Parts>(settings, model, water_density)) {
  reset();
}

Navigator::Navigator(Navigator&&) noexcept = default;
Navigator& Navigator::operator=(Navigator&&) noexcept = default;
Navigator::~Navigator() = default;

void Navigator::push(const Measurement& measurement) {
  if (parts_->waiting.size() < most_waiting) parts_->waiting.push_back(measurement);
}

const Estimate& Navigator::step(Nanos now, const Vec6& applied) {
  Parts& parts = *parts_;
  now = std::clamp(now, -latest_stamp, latest_stamp);
  const Vec2 last_position_W = parts.estimate.p_W.head<2>();
  if (parts.has_stepped && now <= parts.estimate.time) {
    if (now >= parts.estimate.time - parts.memory) return parts.estimate;
    parts.restart(last_position_W);  // The clock has been set back.
  }

  const bool is_sane = (applied.array().abs() < largest_wrench).all();
  parts.open_step(now, is_sane ? applied : parts.newest().applied);
  for (std::size_t i = parts.file_waiting(now); i < parts.count; ++i) {
    Moment& moment = *parts.moments[i];
    moment.belief = parts.moments[i - 1]->belief;
    parts.filter.advance(moment.belief, moment.step);
  }

  if (parts.newest().x.allFinite() && parts.newest().P.diagonal().allFinite())
    parts.estimate = eased(parts.filter.estimate(parts.newest()), parts.estimate);
  else
    parts.restart(last_position_W);
  return parts.estimate;
}

void Navigator::reset(const Vec2& start_W) {
  parts_->waiting.clear();
  parts_->restart(start_W);
}

const Estimate& Navigator::estimate() const { return parts_->estimate; }

Calibration Navigator::calibration() const { return navigation::calibration_of(parts_->newest()); }

}  // namespace truekeel::pilot
