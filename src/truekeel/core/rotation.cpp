#include "truekeel/core/rotation.hpp"

#include <cmath>

namespace truekeel {

Mat3 rotation_from_rpy(const Vec3& rpy) {
  const double sr = std::sin(rpy.x());
  const double cr = std::cos(rpy.x());
  const double sp = std::sin(rpy.y());
  const double cp = std::cos(rpy.y());
  const double sy = std::sin(rpy.z());
  const double cy = std::cos(rpy.z());
  Mat3 R_WB;
  R_WB << cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr,  //
      sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr,      //
      -sp, cp * sr, cp * cr;
  return R_WB;
}

Vec3 rpy_from_rotation(const Mat3& R_WB) {
  const double cos_pitch = std::hypot(R_WB(0, 0), R_WB(1, 0));
  const double pitch = std::atan2(-R_WB(2, 0), cos_pitch);
  // Pointing straight up or down, roll and yaw are one angle.
  if (cos_pitch < 1e-9) return {0, pitch, std::atan2(-R_WB(0, 1), R_WB(1, 1))};
  return {std::atan2(R_WB(2, 1), R_WB(2, 2)), pitch, std::atan2(R_WB(1, 0), R_WB(0, 0))};
}

Mat3 rotation_exp(const Vec3& turn) {
  const double angle = turn.norm();
  if (angle < 1e-12) return Mat3::Identity() + skew(turn);
  return Eigen::AngleAxisd(angle, turn / angle).toRotationMatrix();
}

Vec3 rotation_log(const Mat3& rotation) {
  const Eigen::AngleAxisd turn(rotation);
  return turn.angle() * turn.axis();
}

}  // namespace truekeel
