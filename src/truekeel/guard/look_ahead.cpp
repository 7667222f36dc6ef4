#include "truekeel/guard/look_ahead.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "truekeel/guard/model.hpp"

namespace truekeel::guard {
namespace {

constexpr double no_echo_depth = 3;    // m beyond level ground
constexpr double grazing_share = 0.5;  // Of the beam's dip on level ground.

/// The recent heights of the ground under one beam.
class Profile {
 public:
  Profile(const Beam& beam, const Settings& settings)
      : origin_(beam.origin),
        direction_(beam.direction()),
        longest_((beam.origin.z() + no_echo_depth) / -direction_.z()),
        reason_(beam.target.x() < 0 ? Reason::drop_behind : Reason::drop_ahead),
        brink_(settings.look_ahead.drop),
        within_(to_nanos(settings.look_ahead.within)),
        readings_(static_cast<std::size_t>(settings.look_ahead.within * settings.rate) + 5) {}

  void restart() {
    count_ = 0;
    drop_ = 0;
  }

  // A ledge shows as a sudden fall, measured along gravity so that the rover's own rocking does not
  // count. Ground far below the wheels' plane counts too, for a rover that starts at the brink.
  // Every figure needs two readings that agree, so one wild echo does nothing.
  void add(const Observation& now, double range) {
    const Vec3 hit = origin_ + std::clamp(range, 0.0, longest_) * direction_;
    std::shift_right(readings_.begin(), readings_.end(), 1);
    readings_[0] = {now.imu.stamp, now.up.dot(hit), -hit.z()};
    count_ = std::min(count_ + 1, readings_.size());
    if (count_ < 2) return;
    const double weight = weight_of_reading(now.up);
    const double height = std::max(readings_[0].height, readings_[1].height);
    // On the move a ledge has shown as a fall already. To a rover that rears, level ground is far
    // below the wheels' plane, but not below the wheels.
    const double allowance = std::abs(now.speed) > 0 ? 4 : 2;
    drop_ = weight * std::min({readings_[0].below_wheels, readings_[1].below_wheels, -height}) /
            allowance;
    for (std::size_t i = 2; i + 1 < count_; ++i) {
      if (i > 2 && readings_[1].stamp - readings_[i].stamp > within_) break;
      const double fall =
          weight * (std::min(readings_[i].height, readings_[i + 1].height) - height);
      drop_ = std::max(drop_, fall);
      if (fall > brink_ && !level_before_) level_before_ = readings_[i].below_wheels;
    }
    // The fall is soon past, but the ledge is there until the beam meets the ground again.
    if (!level_before_) return;
    const double depth =
        std::max(readings_[0].below_wheels, readings_[1].below_wheels) - *level_before_;
    if (depth > brink_ / 2) {
      drop_ = std::max({drop_, depth, 1.01 * brink_});
    } else {
      level_before_.reset();
    }
  }

  Reason reason() const { return reason_; }
  double drop() const { return drop_; }

 private:
  struct Reading {
    Nanos stamp = 0;
    double height = 0;
    double below_wheels = 0;
  };

  // A beam that rearing has lifted towards the horizon sweeps metres of far ground at once, and a
  // small error of attitude makes that a fall.
  double weight_of_reading(const Vec3& up) const {
    return std::clamp(up.dot(direction_) / (grazing_share * direction_.z()), 0.0, 1.0);
  }

  Vec3 origin_;
  Vec3 direction_;
  double longest_;
  Reason reason_;
  double brink_;
  Nanos within_;
  std::vector<Reading> readings_;  ///< The latest first.
  std::size_t count_ = 0;
  double drop_ = 0;
  std::optional<double> level_before_;  ///< Below the wheels, while a drop stays in view.
};

class LookAhead : public Copyable<LookAhead> {
 public:
  explicit LookAhead(const Model& model) {
    for (const Beam& beam : model.vehicle.beams) profiles_.emplace_back(beam, model.settings);
  }

  Score update(const Observation& now) override {
    Score worst{0, Reason::drop_ahead};
    for (std::size_t i = 0; i < profiles_.size(); ++i) {
      if (now.settled && !std::isnan(now.ranges[i])) profiles_[i].add(now, now.ranges[i]);
      if (profiles_[i].drop() > worst.value) worst = {profiles_[i].drop(), profiles_[i].reason()};
    }
    return worst;
  }

  void restart() override { std::ranges::for_each(profiles_, &Profile::restart); }

 private:
  std::vector<Profile> profiles_;
};

}  // namespace

std::unique_ptr<Detector> make_look_ahead(const Model& model) {
  return model.vehicle.beams.empty() ? nullptr : std::make_unique<LookAhead>(model);
}

Bounds look_ahead_bounds(const Model& model) {
  return {.low = model.settings.look_ahead.drop, .high = model.settings.look_ahead.drop};
}

}  // namespace truekeel::guard
