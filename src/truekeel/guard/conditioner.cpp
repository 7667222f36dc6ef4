#include "truekeel/guard/conditioner.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "truekeel/core/units.hpp"

namespace truekeel::guard {
namespace {

constexpr double most_gyro = 100;    // rad/s; the widest MEMS range is 70.
constexpr double most_accel = 4000;  // m/s^2
constexpr Nanos latest_stamp = 4'500'000'000 * nanos_per_second;  // Differences must not overflow.
constexpr Nanos stamp_tolerance = 1000;  // Stamps that went through a double are this far off.
constexpr int interval_memory = 500;
constexpr double cutoff_share = 0.35;  // Of the output rate.

/// Above 1, no rover moves like that from one sample to the next.
double jump(const Vec6& a, const Vec6& b) {
  const Vec6 step = (a - b).cwiseAbs();
  return std::max(step.head<3>().maxCoeff() / 2, step.tail<3>().maxCoeff() / 100);
}

}  // namespace

bool is_valid(const ImuSample& sample) {
  return (sample.gyro.array().abs() <= most_gyro).all() &&
         (sample.accel.array().abs() <= most_accel).all() && sample.stamp > -latest_stamp &&
         sample.stamp < latest_stamp;
}

void Conditioner::LowPass::rest_at(const Vec6& value) {
  band.fill(Vec6::Zero());
  low.fill(value);
}

Vec6 Conditioner::LowPass::step(const Vec6& value, double cutoff_times_step) {
  constexpr std::array damping{1.8477590650, 0.7653668647};  // 2 cos(pi/8), 2 cos(3 pi/8)
  const double g = std::tan(pi * std::min(cutoff_times_step, 0.45));
  Vec6 signal = value;
  for (std::size_t i = 0; i < damping.size(); ++i) {
    const Vec6 band_now = (band[i] + g * (signal - low[i])) / (1 + g * (g + damping[i]));
    signal = low[i] + g * band_now;
    band[i] = 2 * band_now - band[i];
    low[i] = 2 * signal - low[i];
  }
  return signal;
}

Conditioner::Conditioner(const Settings& settings)
    : settings_(settings), period_(to_nanos(1 / settings.rate)) {
  low_pass_.rest_at(Vec6::Zero());
}

void Conditioner::push(const ImuSample& raw) {
  ++counts_.samples;
  if (!is_valid(raw)) {
    ++counts_.invalid;
    return;
  }
  Point point{raw.stamp};
  point.value << settings_.R_BS * raw.gyro, settings_.R_BS * raw.accel;
  if (last_ && to_seconds(std::abs(raw.stamp - last_->stamp)) > settings_.longest_hole) {
    ++counts_.gaps;
    restart();
  }
  if (last_ &&
      (raw.stamp < last_->stamp || (raw.stamp == last_->stamp && point.value == last_->value))) {
    ++counts_.duplicates;
    return;
  }
  const Nanos stamp = last_ ? spread(raw.stamp) : raw.stamp;
  const bool advances = !last_ || stamp > last_spread_;
  last_ = point;
  if (!advances) {
    ++counts_.duplicates;
    return;
  }
  point.stamp = last_spread_ = stamp;
  if (point_count_ > 0) points_[0] = points_[point_count_ - 1];
  point_count_ = std::min<std::size_t>(point_count_, 1);
  settings_.drop_wild ? screen(point) : accept(point);
}

void Conditioner::restart() {
  last_.reset();
  trusted_.reset();
  suspect_.reset();
  point_count_ = 0;
  first_ = true;
}

// After a hole it is not yet known whether samples were lost or only held up, so the first is put
// where a held-up one belongs. If the next comes at the usual interval, time catches up there.
Nanos Conditioner::spread(Nanos stamp) {
  const auto interval = static_cast<double>(stamp - last_->stamp);
  intervals_ = std::min(intervals_ + 1, interval_memory);
  mean_interval_ += (interval - mean_interval_) / intervals_;
  const Nanos usual = std::llround(mean_interval_);
  if (interval > 1.5 * mean_interval_) return last_->stamp + usual;
  return interval < 0.5 * mean_interval_ ? std::min(stamp, last_spread_ + usual) : stamp;
}

// A sample that jumps is held until the next one shows whether the signal stayed there.
void Conditioner::screen(const Point& point) {
  if (suspect_) {
    const double from_suspect = jump(point.value, suspect_->value);
    if (trusted_ ? 2 * jump(point.value, *trusted_) < from_suspect : from_suspect > 1) {
      ++counts_.wild;
    } else {
      accept(*suspect_);
    }
    suspect_.reset();
  }
  if (trusted_ && jump(point.value, *trusted_) <= 1) {
    accept(point);
  } else {
    suspect_ = point;
  }
}

void Conditioner::accept(Point point) {
  trusted_ = point.value;
  if (point_count_ == 0) next_tick_ = point.stamp;
  if (point_count_ > 0 && mean_interval_ < 0.85 * static_cast<double>(period_)) {
    const double step = to_seconds(point.stamp - points_[point_count_ - 1].stamp);
    point.value = low_pass_.step(point.value, cutoff_share * settings_.rate * step);
  } else {
    low_pass_.rest_at(point.value);
  }
  points_[point_count_++] = point;
}

std::optional<Conditioner::Tick> Conditioner::pop() {
  std::size_t after = 0;
  while (after < point_count_ && points_[after].stamp + stamp_tolerance < next_tick_) ++after;
  if (after == point_count_) return std::nullopt;
  Vec6 value = points_[after].value;
  if (const Nanos early = points_[after].stamp - next_tick_; after > 0 && early > stamp_tolerance) {
    const Point& before = points_[after - 1];
    value += (before.value - value) * to_seconds(early) /
             to_seconds(points_[after].stamp - before.stamp);
  }
  const Tick tick{{next_tick_, value.head<3>(), value.tail<3>()}, first_};
  first_ = false;
  next_tick_ += period_;
  return tick;
}

}  // namespace truekeel::guard
