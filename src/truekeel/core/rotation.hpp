#pragma once

#include <Eigen/Geometry>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/units.hpp"

// R_AB turns a vector's coordinates in frame B into its coordinates in frame A.
namespace truekeel {

using Quat = Eigen::Quaterniond;

/// skew(a) b = a x b
inline Mat3 skew(const Vec3& a) {
  Mat3 result;
  result << 0, -a.z(), a.y(), a.z(), 0, -a.x(), -a.y(), a.x(), 0;
  return result;
}

/// R_WB = Rz(yaw) Ry(pitch) Rx(roll)
Mat3 rotation_from_rpy(const Vec3& rpy);
Vec3 rpy_from_rotation(const Mat3& R_WB);

/// The rotation by |turn| about `turn`, and its inverse, which takes the short way round.
Mat3 rotation_exp(const Vec3& turn);
Vec3 rotation_log(const Mat3& rotation);

}  // namespace truekeel
