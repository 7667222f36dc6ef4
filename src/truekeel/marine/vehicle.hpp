#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "truekeel/marine/arm.hpp"
#include "truekeel/marine/hull.hpp"
#include "truekeel/marine/sensors.hpp"
#include "truekeel/marine/tether.hpp"
#include "truekeel/marine/thruster.hpp"

namespace truekeel::marine {

struct NamedPoint {
  std::string name;
  Vec3 position = Vec3::Zero();

  void declare(Fields& f);
};

/// A vehicle file.
struct Vehicle {
  Hull hull;
  ThrusterType thruster;
  std::vector<Thruster> thrusters;
  std::optional<Arm> arm;
  std::optional<Tether> tether;
  Vec3 tow_point = Vec3::Zero();
  std::vector<NamedPoint> points;
  Sensors sensors;

  /// `points`, then "tow_point" and "arm_base" if there is a tether or an arm.
  std::vector<NamedPoint> named_points() const;

  void declare(Fields& f);
};

/// The same vehicle with its added mass, damping, righting arm, arm mass and tether drag each wrong
/// by `share`, and each thruster by a third of that. The seed picks the signs.
Vehicle with_model_error(Vehicle vehicle, double share, std::uint64_t seed);

/// A vehicle's constants in one water, for the pilot and the plant alike. After construction
/// nothing here allocates.
///
///   mass_matrix(q) nu_dot = hull.wrench + propulsion.wrench + arm_wrench + tether_wrench
struct Model {
  explicit Model(const Vehicle& vehicle, double density = 1025);

  HullModel hull;
  Propulsion propulsion;
  std::optional<ArmModel> arm;
  std::optional<Tether> tether;
  Vec3 tow_point;
  double water_density;

  /// Empty without an arm.
  Joints stowed() const;
  /// Hull and arm, with added mass.
  Mat6 mass_matrix(const Joints& position) const;
  /// Zero without an arm.
  Vec6 arm_wrench(const Mat3& R_WB, const Vec6& nu_B, const JointState& joints,
                  const Flow& flow = {}) const;
  /// Quasi-static; zero without a tether. `time` matters only to a scheduled winch.
  Vec6 tether_wrench(const BodyState& body, const Vec3& current_W, double time = 0) const;
};

}  // namespace truekeel::marine
