#pragma once

#include "truekeel/core/rotation.hpp"

// W is north-east-down with its origin in the mean surface; B is the hull's forward-right-down
// frame. Six-vectors run surge, sway, heave, roll, pitch, yaw, in B and about its origin. A wrench
// is what acts ON the hull.
namespace truekeel::marine {

struct Pose {
  Vec3 position = Vec3::Zero();
  Mat3 rotation = Mat3::Identity();

  Vec3 operator*(const Vec3& point) const { return position + rotation * point; }
  Pose operator*(const Pose& inner) const {
    return {*this * inner.position, rotation * inner.rotation};
  }
};

struct BodyState {
  Vec3 p_W = Vec3::Zero();
  Mat3 R_WB = Mat3::Identity();
  Vec6 nu_B = Vec6::Zero();  ///< Over the ground.

  Vec3 position_of(const Vec3& point_B) const { return p_W + R_WB * point_B; }
  /// In W.
  Vec3 velocity_of(const Vec3& point_B) const {
    return R_WB * (nu_B.head<3>() + nu_B.tail<3>().cross(point_B));
  }
};

/// The water's motion at one place.
struct Flow {
  Vec3 velocity_W = Vec3::Zero();
  Vec3 acceleration_W = Vec3::Zero();
};

inline Vec6 stacked(const Vec3& linear, const Vec3& angular) {
  return {linear.x(), linear.y(), linear.z(), angular.x(), angular.y(), angular.z()};
}

inline Vec6 wrench_of(const Vec3& force, const Vec3& point) {
  return stacked(force, point.cross(force));
}

}  // namespace truekeel::marine
