#include "truekeel/logs/mounting.hpp"

#include <fast_float/fast_float.h>

#include <array>
#include <optional>

#include "truekeel/core/error.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs {
namespace {

// Along the body's +x, +y, +z, then -x, -y, -z.
constexpr std::array<std::string_view, 6> directions{"forward",  "left",  "up",
                                                     "backward", "right", "down"};

Vec3 direction(std::size_t index) { return Vec3::Unit(index % 3) * (index < 3 ? 1 : -1); }

std::optional<Mat3> from_directions(std::string_view text) {
  std::vector<std::string> names = words(text);
  if (names.size() == 1 && names[0].size() == 3) {
    names = {names[0].substr(0, 1), names[0].substr(1, 1), names[0].substr(2)};
  }
  if (names.size() != 3 || text.find('-') == 0 || text.find(",-") != text.npos) return std::nullopt;
  Mat3 R_BS;
  for (int axis = 0; axis < 3; ++axis) {
    const auto* found = std::ranges::find_if(
        directions, [&](std::string_view name) { return name.starts_with(names[axis]); });
    if (found == directions.end()) return std::nullopt;
    R_BS.col(axis) = direction(found - directions.begin());
  }
  return R_BS;
}

std::optional<Mat3> from_angles(std::string_view text) {
  std::vector<std::string> angles = split(text, ',');
  if (angles.size() != 3) return std::nullopt;
  Vec3 rpy;
  for (int axis = 0; axis < 3; ++axis) {
    std::erase(angles[axis], ' ');
    const char* end = angles[axis].data() + angles[axis].size();
    const auto [stop, error] = fast_float::from_chars(angles[axis].c_str(), end, rpy[axis]);
    if (error != std::errc() || stop != end || !(std::abs(rpy[axis]) <= 360)) return std::nullopt;
  }
  return rotation_from_rpy(rpy * radians(1));
}

std::size_t nearest_direction(const Vec3& vector) {
  Eigen::Index axis = 0;
  vector.cwiseAbs().maxCoeff(&axis);
  return axis + (vector[axis] < 0 ? 3 : 0);
}

}  // namespace

Mat3 parse_mounting(std::string_view text) {
  const std::string quoted = "--mount: '" + std::string(text) + "' ";
  if (const auto R_BS = from_angles(text)) return *R_BS;
  const auto R_BS = from_directions(text);
  if (!R_BS) {
    throw InputError(quoted +
                     "must say where the IMU's x, y and z point, as in forward,right,down, or "
                     "give its roll,pitch,yaw in degrees");
  }
  if (R_BS->determinant() < 0.5) throw InputError(quoted + "is not a right-handed set of axes");
  return *R_BS;
}

std::string mounting_text(const Mat3& R_BS) {
  const bool aligned = (R_BS - R_BS.array().round().matrix()).norm() < 1e-6;
  const Vec3 rpy = rpy_from_rotation(R_BS);
  std::vector<std::string> parts(3);
  for (int axis = 0; axis < 3; ++axis) {
    parts[axis] = aligned ? std::string(directions[nearest_direction(R_BS.col(axis))])
                          : exact_text(std::round(degrees(rpy[axis]) * 1e4) / 1e4 + 0.0);
  }
  return join(parts, ",");
}

void check_upright(const std::string& log_name, const Vec3& mean_accel, const Mat3& R_BS) {
  const Vec3 up_B = R_BS * mean_accel;
  const double tilt = std::atan2(up_B.head<2>().norm(), up_B.z());
  if (tilt <= radians(60)) return;

  const std::size_t up = nearest_direction(mean_accel);
  const Vec3 up_S = direction(up);
  const Vec3 forward_S = direction(up % 3 == 0 ? 1 : 0);
  Mat3 fitting;
  fitting << forward_S.transpose(), up_S.cross(forward_S).transpose(), up_S.transpose();
  throw InputError(log_name + ": the IMU's " + "xyz"[up % 3] + " axis points " +
                   (up < 3 ? "up" : "down") + ", so under the mounting " + mounting_text(R_BS) +
                   " the robot is " + (tilt > radians(120) ? "upside down" : "on its side") +
                   ". Say where its x, y and z point, such as --mount " + mounting_text(fitting) +
                   "; gravity cannot tell which way is forward");
}

}  // namespace truekeel::logs
