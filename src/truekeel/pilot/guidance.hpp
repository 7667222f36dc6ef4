#pragma once

#include <array>
#include <span>
#include <vector>

#include "truekeel/pilot/estimate.hpp"
#include "truekeel/pilot/path.hpp"

namespace truekeel::pilot {

/// Where the vehicle should be. It should also be level.
struct Reference {
  Vec3 p_W = Vec3::Zero();
  Vec3 v_W = Vec3::Zero();
  Vec3 a_W = Vec3::Zero();
  double yaw = 0;  ///< Not wrapped.
  double yaw_rate = 0;
  double yaw_acceleration = 0;
};

/// The time constant of each of Guidance's lags.
double smoothing_lag(const MotionLimits& limits);

/// A target that moves in straight lines, seen through three equal lags, which are long enough to
/// keep the limits. Only construction allocates.
class Guidance {
 public:
  Guidance(const MotionLimits& limits, const Path& path);

  bool has_path() const { return !path_.empty(); }
  /// At rest on the path's first point.
  void restart();
  /// Leaves the path: from the vehicle's own motion, the reference comes smoothly to rest.
  void hold(const Estimate& estimate);
  /// Leaves the path and moves the goal, along the reference's heading.
  void nudge(const Vec3& forward_right_down, double turn);
  /// The target moves at `pace` times its speed, which the preview then takes to last.
  void advance(double dt, double pace = 1);

  /// The seconds that a slower pace has cost on the way.
  double delay() const { return delay_; }
  Reference reference() const { return reference_of(state_); }
  /// The reference at each of these rising times from now.
  void preview(std::span<const double> ahead, std::span<Reference> references) const;

 private:
  struct State {
    double time = 0;  ///< On the timetable.
    std::size_t next_knot = 0;
    std::array<Place, 3> lags{Place::Zero(), Place::Zero(), Place::Zero()};
  };

  std::span<const Knot> knots() const;
  Place target(const State& state) const;
  void advance(State& state, double dt) const;
  void leave_path(const Place& from, const Place& to);
  Reference reference_of(const State& state) const;

  std::vector<Knot> path_;
  std::array<Knot, 2> detour_{};
  bool on_path_ = false;
  MotionLimits limits_;
  double lag_;
  double pace_ = 1;
  double delay_ = 0;
  State state_;
};

}  // namespace truekeel::pilot
