#include "truekeel/live/ardusub/identification.hpp"

#include <algorithm>

#include "truekeel/pilot/manoeuvre.hpp"

namespace truekeel::live {
namespace {

constexpr double turning_back = 0.8, near_centre = 0.2;  // Shares of the box.
constexpr double stopping_time = 0.5, settling_time = 2;
constexpr double steepest_tilt = radians(40);

/// So that the model expects the manoeuvre to use half of the box.
double manoeuvre_size(const Box& box) {
  return std::min({1.0, box.distance / 2.4, box.depth / 1.6});
}

}  // namespace

HoldOrIdentify::HoldOrIdentify(const CompanionSettings& settings, const pilot::Craft& craft)
    : box_(settings.box),
      hold_(settings.pilot.controller.make(craft)),
      manoeuvre_(pilot::manoeuvre(manoeuvre_size(box_))(craft)) {}

void HoldOrIdentify::set_identifying(bool is_identifying) {
  is_identifying_ = is_identifying;
  is_exciting_ = false;
  flown_ = settled_for_ = 0;
}

bool HoldOrIdentify::has_finished() const {
  return flown_ >= box_.duration && !is_exciting_ && is_near_centre_;
}

double HoldOrIdentify::share_of_box(const Vec3& p_W, const pilot::Reference& reference) const {
  const Vec3 offset_W = p_W - reference.p_W;
  return std::max(offset_W.head<2>().norm() / box_.distance, std::abs(offset_W.z()) / box_.depth);
}

Vec6 HoldOrIdentify::wrench(const pilot::Situation& situation) {
  const pilot::Estimate& estimate = situation.estimate;
  const Vec3 stop_W = estimate.p_W + stopping_time * estimate.R_WB * estimate.nu.head<3>();
  const double share = share_of_box(stop_W, situation.reference);
  const bool may_excite = is_identifying_ && flown_ < box_.duration && share < turning_back &&
                          estimate.status == pilot::NavigationStatus::good &&
                          estimate.R_WB(2, 2) > std::cos(steepest_tilt);
  is_near_centre_ = share < near_centre;
  settled_for_ = may_excite && is_near_centre_ ? settled_for_ + situation.dt : 0;
  is_exciting_ = may_excite && (is_exciting_ || settled_for_ > settling_time);

  if (!is_exciting_) {
    const Vec6 holding = hold_->wrench(situation);
    if (holding.allFinite())
      trim_ += (holding - trim_) * std::min(2 * situation.dt / settling_time, 1.0);
    return holding;
  }
  pilot::Situation on_its_own_clock = situation;
  on_its_own_clock.time = flown_ += situation.dt;
  return trim_ + manoeuvre_->wrench(on_its_own_clock);
}

}  // namespace truekeel::live
