#pragma once

#include "truekeel/marine/sea.hpp"
#include "truekeel/marine/vehicle.hpp"
#include "truekeel/pilot/allocation.hpp"

namespace truekeel::sim::rov {

/// Whether a vehicle can hold one place and heading against a steady current, level, with its arm
/// stowed and its tether in equilibrium. Waves are left out. A `bearing` is where the current comes
/// from, clockwise from the bow.
class Holding {
 public:
  static constexpr double fastest_current = 5;

  Holding(const marine::Vehicle& vehicle, marine::Sea sea, const Vec3& p_W, double heading);

  /// The share of thrust to spare: 1 with no load, 0 at the limit, negative beyond it.
  double margin(double current, double bearing) const;
  /// In the sea's own current: from its heading if it has one, and otherwise from the worst side.
  double least_margin() const;
  /// The current at which the margin runs out, up to `fastest_current`.
  double limit(double bearing) const;
  /// Of the tether on the hull, in W.
  Vec3 tether_force(double current, double bearing) const;

 private:
  marine::Water water(double current, double bearing) const;

  marine::Model model_;
  pilot::Allocator allocator_;
  marine::Sea sea_;
  marine::BodyState body_;
  double heading_;
};

}  // namespace truekeel::sim::rov
