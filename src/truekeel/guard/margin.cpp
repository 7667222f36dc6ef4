#include "truekeel/guard/margin.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "truekeel/core/rotation.hpp"
#include "truekeel/guard/model.hpp"

namespace truekeel::guard {
namespace {

constexpr double assumed_height =
    0.25;  // m, of the centre of mass, when only angles were measured.

/// Up, in the body frame, once the rover has stopped.
Vec3 up_at_rest(const Model& model, const Observation& now, const Vec3& trend, double speed) {
  const MarginSettings& settings = model.settings.margin;
  const double stopping_time =
      model.vehicle.stop_latency + std::abs(speed) / (2 * model.vehicle.deceleration);
  Vec3 turn = settings.lead * now.fast_rate + (settings.slow_lead + stopping_time) * now.slow_rate;
  // Limits learned from driving already lie beyond its rocking. Physical ones do not.
  if (model.vehicle.has_limits()) {
    // Going back along the low-passed rate by its time constant gives the low-passed attitude.
    const double filter = model.settings.attitude.slow_filter;
    turn -= settings.smoothing * filter * now.slow_rate;
    // A bump's turn does not last through a long stop: the rate dies away to the trend.
    const double died_away = stopping_time + filter * std::expm1(-stopping_time / filter);
    turn -= died_away * (now.slow_rate - trend);
  }
  return rotation_exp(-turn / std::max(1.0, turn.norm())) * now.up;
}

// Steady braking tilts the apparent gravity by atan(d / g). A short, hard stop does less: only the
// velocity across the lever r from the edge to the centre of mass, v cos(limit), survives it, and
// that lifts the rover through about v cos(limit) / sqrt(g r).
double leading_limit(const Model& model, double limit, double speed) {
  const Vehicle& vehicle = model.vehicle;
  const MarginSettings& settings = model.settings.margin;
  const double height = vehicle.wheelbase > 0 ? vehicle.centre_of_mass.z() : assumed_height;
  const double across = std::max(std::cos(limit), 0.05);
  const double impulsive = std::abs(speed) * across / std::sqrt(vehicle.gravity * height / across);
  const double steady = std::atan2(vehicle.deceleration, vehicle.gravity);
  const double thrown = std::min(settings.braking_share * std::min(impulsive, steady), limit / 2);
  return std::min(limit - thrown, settings.steepest_descent);
}

Score margin_score(const Model& model, const Observation& now, const Vec3& trend) {
  const double speed = std::isnan(now.speed) ? model.vehicle.top_speed : now.speed;
  const Vec3 up = up_at_rest(model, now, trend, speed);
  if (!model.vehicle.has_limits()) return {tilt_of(up), Reason::tilt};

  EdgeAngles limits = now.limits;
  if (speed > 0) limits.front = leading_limit(model, limits.front, speed);
  if (speed < 0) limits.rear = leading_limit(model, limits.rear, speed);
  const double roll = std::atan2(up.y(), up.z());
  const double pitch = std::atan2(up.x(), up.z());
  return std::ranges::max({Score{-roll - limits.left, Reason::left_edge},
                           Score{roll - limits.right, Reason::right_edge},
                           Score{-pitch - limits.front, Reason::front_edge},
                           Score{pitch - limits.rear, Reason::rear_edge}},
                          {}, &Score::value);
}

class Margin : public Copyable<Margin> {
 public:
  explicit Margin(const Model& model) : model_(&model) {}
  Score update(const Observation& now) override {
    if (!now.settled) return {};
    const double trend_time = model_->settings.margin.trend_time;
    if (trend_time < now.dt) return margin_score(*model_, now, now.slow_rate);
    if (!trend_) trend_ = now.slow_rate;
    *trend_ += now.dt / trend_time * (now.imu.gyro - *trend_);
    return margin_score(*model_, now, *trend_);
  }
  void restart() override { trend_.reset(); }

 private:
  const Model* model_;
  std::optional<Vec3> trend_;  ///< The gyro, low-passed over `trend_time`.
};

class Tilt : public Copyable<Tilt> {
 public:
  Score update(const Observation& now) override {
    return now.settled ? Score{tilt_of(now.up), Reason::tilt} : Score{};
  }
};

// With no vehicle, driving shows only what is safe. Gentle driving gives a limit not far above it,
// and steep driving one that stops short of where most rovers fall.
Bounds learned_bounds(double highest) {
  return {
      .low = radians(15), .high = highest, .headroom = radians(8), .headroom_until = radians(38)};
}

}  // namespace

std::unique_ptr<Detector> make_margin(const Model& model) {
  return std::make_unique<Margin>(model);
}

std::unique_ptr<Detector> make_tilt(const Model& /*model*/) { return std::make_unique<Tilt>(); }

Bounds margin_bounds(const Model& model) {
  if (!model.vehicle.has_limits()) return learned_bounds(radians(80));
  const double reserve =
      std::min(model.settings.margin.most_reserve, model.vehicle.limits().least() / 4);
  return {.low = -reserve, .high = 0, .follows_terrain = true};
}

Bounds tilt_bounds(const Model& model) {
  if (!model.vehicle.has_limits()) return learned_bounds(radians(45));
  const double limit = model.vehicle.limits().least();
  return {.low = 0.7 * limit, .high = limit};
}

}  // namespace truekeel::guard
