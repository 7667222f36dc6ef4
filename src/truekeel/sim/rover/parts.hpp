#pragma once

#include <optional>
#include <vector>

#include "truekeel/sim/rover/rover.hpp"

namespace truekeel::sim::rover {

/// Everything within `radius` of the segment from `from` to `to`.
struct Capsule {
  Vec3 from = Vec3::Zero();
  Vec3 to = Vec3::Zero();
  double radius = 0;
};

/// Everything within `tread` of a circle about the part's y axis.
struct Tyre {
  double circle = 0;
  double tread = 0;
};

/// A geared motor that follows an angle and a rate.
struct Servo {
  double stiffness = 0;
  double damping = 0;
  double most_torque = 0;
  double armature = 0;
};

/// One rigid body. At zero joint angles its axes are the rover's.
struct Part {
  int parent = -1;             ///< None for the hull, which moves freely.
  Vec3 origin = Vec3::Zero();  ///< Of its hinge, in the parent's frame.
  Vec3 axis = Vec3::UnitY();
  double swing = 0;  ///< A passive hinge's stops.
  double damping = 0;
  std::optional<Servo> servo;

  double mass = 0;
  Vec3 centre_of_mass = Vec3::Zero();
  Mat3 inertia = Mat3::Zero();

  std::vector<Capsule> bars;
  std::vector<Capsule> feet;  ///< Balls.
  std::optional<Tyre> tyre;

  /// No shape is further than this from the origin.
  double reach() const;
};

/// The rover as a tree, each part after its parent and before its parent's next child. The hull is
/// first, with its origin and the IMU midway between the wheels at hub height. It is placed so that
/// the whole has the vehicle's centre of mass.
struct Parts {
  std::vector<Part> all;
  std::vector<int> wheels;  ///< Left and right in turn.
  std::vector<int> arm;
  Vec3 hull_centre = Vec3::Zero();

  explicit Parts(const Rover& rover);
};

}  // namespace truekeel::sim::rover
