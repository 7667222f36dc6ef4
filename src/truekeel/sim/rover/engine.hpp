#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include "truekeel/core/rotation.hpp"

struct mjModel_;
struct mjData_;

namespace truekeel::sim::rover {

struct Pose {
  Vec3 position = Vec3::Zero();
  Quat rotation = Quat::Identity();  ///< R_WB

  /// The vertical, in the body frame.
  Vec3 up() const { return rotation.conjugate() * Vec3::UnitZ(); }
  double tilt() const { return std::acos(std::clamp(up().z(), -1.0, 1.0)); }
};

Pose pose_of(const double* position, const double* wxyz);

// After the hull's free joint, each part has one hinge.
constexpr int position_index(int part) { return 6 + part; }
constexpr int velocity_index(int part) { return 5 + part; }

/// A stalled wheel's target runs no further than a quarter of a radian from its angle.
inline double wheel_target(double wanted, double angle) {
  return std::clamp(wanted, angle - 0.25, angle + 0.25);
}

/// Owns a compiled MuJoCo model of a rover, and its data. MuJoCo's errors are thrown as Diverged.
class Engine {
  std::unique_ptr<mjModel_, void (*)(mjModel_*)> owned_model_;
  std::unique_ptr<mjData_, void (*)(mjData_*)> owned_data_;

 public:
  explicit Engine(const std::string& mjcf);

  Pose hull_pose() const;

  mjModel_* model = owned_model_.get();
  mjData_* data = owned_data_.get();
};

}  // namespace truekeel::sim::rover
