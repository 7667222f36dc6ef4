#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/core/units.hpp"
#include "truekeel/guard/measurements.hpp"

// Positions are in the body frame, from the point on the ground midway between the wheels.
namespace truekeel::guard {

/// An angle for each edge of the footprint that the rover can tip over.
struct EdgeAngles {
  double left = 0;
  double right = 0;
  double front = 0;
  double rear = 0;

  double least() const;
  void declare(Fields& f);
};

/// A revolute joint and the link that it carries. At zero angles every link's axes are the body's.
struct ArmLink {
  std::string joint;
  Vec3 origin = Vec3::Zero();  ///< From the joint before, in that link's frame.
  Vec3 axis = Vec3::UnitZ();
  double mass = 0;
  Vec3 centre_of_mass = Vec3::Zero();  ///< From this joint, in this link's frame.
  double angle = 0;                    ///< The pose in which the rover was measured.

  void declare(Fields& f);
};

/// A range sensor that looks down at the ground ahead.
struct Beam {
  Vec3 origin = Vec3::Zero();
  Vec2 target = Vec2::Zero();  ///< Where it meets level ground.

  Vec3 direction() const;
  void declare(Fields& f);
};

/// What the guard knows of its rover: the top level of a vehicle file. All of it may be left out.
struct Vehicle {
  double wheelbase = 0;  ///< The geometry is unknown while this is zero.
  double track = 0;
  double mass = 0;                     ///< With the arm.
  Vec3 centre_of_mass = Vec3::Zero();  ///< With the arm at its links' `angle`.
  std::vector<ArmLink> arm;
  std::optional<EdgeAngles> tip_angles;  ///< Measured; they overrule the geometry's.
  std::vector<double> mount;             ///< Roll, pitch and yaw of R_BS; empty if unknown.
  double gravity = standard_gravity;
  double stop_latency = 0.25;
  double deceleration = 2;
  double top_speed = 1;
  std::vector<Beam> beams;
  Value simulation;  ///< For the simulator alone.

  bool has_limits() const { return wheelbase > 0 || tip_angles; }
  /// No `arm_angles` means the pose in which the rover was measured.
  Vec3 centre_of_mass_at(std::span<const double> arm_angles) const;
  /// The static tip angles. Needs `has_limits()`.
  EdgeAngles limits(std::span<const double> arm_angles = {}) const;
  void declare(Fields& f);
};

}  // namespace truekeel::guard
