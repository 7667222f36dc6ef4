#include "truekeel/guard/learned.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/core/error.hpp"
#include "truekeel/guard/model.hpp"

namespace truekeel::guard {
namespace {

// Time constants on Earth, in seconds.
constexpr std::array lean_times{0.3, 1.5};
constexpr double rate_time = 0.1;
constexpr double lift_time = 0.1;
constexpr double climb_memory = 0.5;

class Learned : public Copyable<Learned> {
 public:
  Learned(const Vehicle& vehicle, const nn::ClassifierModel& network)
      : signs_(vehicle), classifier_(network) {}

  Score update(const Observation& now) override {
    if (!now.settled) return {};
    const float log_odds = classifier_.push(signs_.update(now));
    return now.speed < 0 ? Score{} : Score{log_odds, Reason::tip_predicted};
  }

  void restart() override {
    signs_.restart();
    classifier_.reset();
  }

 private:
  TipSigns signs_;
  nn::Classifier classifier_;
};

}  // namespace

TipSigns::TipSigns(const Vehicle& vehicle)
    : gravity_(vehicle.gravity),
      top_speed_(vehicle.top_speed),
      pace_(std::sqrt(vehicle.gravity / standard_gravity)) {}

std::array<float, TipSigns::count> TipSigns::update(const Observation& now) {
  const Vec2 lean(now.roll, now.pitch);
  if (!started_) {
    leans_.fill(lean);
    rate_ = now.fast_rate;
    lift_ = climb_rate_ = 0;
    started_ = true;
  }
  const auto gain = [&](double time) { return std::min(pace_ * now.dt / time, 1.0); };
  for (std::size_t i = 0; i < leans_.size(); ++i) {
    leans_[i] += gain(lean_times[i]) * (lean - leans_[i]);
  }
  rate_ += gain(rate_time) * (now.imu.gyro - rate_);
  const double upward = now.imu.accel.dot(now.up) - gravity_;
  lift_ += gain(lift_time) * (upward - lift_);
  climb_rate_ += now.dt * upward - gain(climb_memory) * climb_rate_;

  const double side = leans_[0].x() < 0 ? -1 : 1;
  const std::array<double, count> signs{
      side * now.roll,
      side * leans_[0].x(),
      side * leans_[1].x(),
      now.pitch,
      leans_[0].y(),
      leans_[1].y(),
      side * now.fast_rate.x(),
      side * rate_.x(),
      side * now.slow_rate.x(),
      now.fast_rate.y(),
      rate_.y(),
      now.slow_rate.y(),
      side * now.slow_rate.z(),
      lift_,
      climb_rate_,
      std::isnan(now.speed) ? top_speed_ : now.speed,
      (side > 0 ? now.limits.right : now.limits.left) - side * now.roll,
      now.limits.front + now.pitch,
      now.limits.rear - now.pitch};
  std::array<float, count> narrowed{};
  std::ranges::copy(signs, narrowed.begin());
  return narrowed;
}

std::unique_ptr<Detector> make_learned(const Model& model) {
  const auto found = model.classifiers.find(learned_name);
  if (found == model.classifiers.end()) return nullptr;
  if (found->second.channels() != TipSigns::count) {
    throw InputError("the guard's learned network takes other inputs than this version gives it");
  }
  return std::make_unique<Learned>(model.vehicle, found->second);
}

}  // namespace truekeel::guard
