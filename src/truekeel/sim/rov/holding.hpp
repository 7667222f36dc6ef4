#pragma once

#include <vector>

#include "truekeel/marine/sea.hpp"
#include "truekeel/marine/vehicle.hpp"
#include "truekeel/pilot/allocation.hpp"

namespace truekeel::sim::rov {

/// Whether a vehicle can hold one place and heading against a current and the sea's waves, level,
/// with its arm stowed and its tether in equilibrium. A `bearing` is where the current comes from,
/// clockwise from the bow.
class Holding {
 public:
  static constexpr double fastest_current = 5;

  Holding(const marine::Vehicle& vehicle, marine::Sea sea, const Vec3& p_W, double heading);

  /// The share of thrust to spare at the worst moment of a wave: 1 with no load, 0 at the limit,
  /// negative beyond it.
  double margin(double current, double bearing) const;
  /// In the sea's own current: from its heading if it has one, and otherwise from the worst side.
  double least_margin() const;
  /// The current at which the margin runs out, up to `fastest_current`.
  double limit(double bearing) const;
  /// Of the tether on the hull, in W.
  Vec3 tether_force(double current, double bearing) const;

 private:
  marine::Water water(double current, double bearing) const;
  Vec6 load(const Mat3& R_WB, const marine::Flow& flow, const Vec3& pull_W) const;
  bool keels_over(int axis, const marine::Flow& flow, const Vec3& pull_W) const;

  marine::Model model_;
  pilot::Allocator allocator_;
  marine::Sea sea_;
  marine::BodyState body_;
  double heading_;
  std::vector<marine::Flow> waves_;
};

}  // namespace truekeel::sim::rov
