#pragma once

#include <optional>
#include <vector>

#include "truekeel/guard/vehicle.hpp"

namespace truekeel::sim::rover {

/// What the simulator needs beyond the guard's description of a rover. Whatever is left out is
/// scaled from the rover's size and mass.
struct Build {
  std::optional<double> wheel_radius;
  int spokes = 0;
  std::optional<double> tread_radius;
  std::optional<double> wheel_mass;
  std::optional<double> wheel_torque;
  double axle_swing = 0;
  std::optional<double> axle_mass;
  std::vector<double> hull;
  double mast_mass = 0;
  std::vector<double> mast_top;
  std::vector<double> arm_swing;

  void declare(Fields& f);
};

/// A four-wheeled skid-steer rover. One file describes it to both the guard and the simulator.
struct Rover {
  guard::Vehicle vehicle;
  Build build;

  double wheel_radius() const { return build.wheel_radius.value_or(0.3 * vehicle.wheelbase); }
  /// Of a spoke's foot, or of a tyre's cross-section.
  double tread_radius() const;
  /// The hub's mean height, which is also the distance rolled per radian.
  double rolling_radius() const;
  double wheel_mass() const { return build.wheel_mass.value_or(0.04 * vehicle.mass); }
  double wheel_torque() const;
  double axle_mass() const;
  Vec3 hull_size() const;
  /// What the wheels, axle, mast and arm leave of the whole.
  double hull_mass() const;

  void declare(Fields& f);
};

}  // namespace truekeel::sim::rover
