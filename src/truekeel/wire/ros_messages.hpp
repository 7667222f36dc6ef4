#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "truekeel/core/time.hpp"

// Standard ROS messages. `fields` lists the members in wire order for wire/ros.hpp. Text members
// are views of the bytes that were decoded.
namespace truekeel::wire::ros {

using Vector3 = std::array<double, 3>;
using Quaternion = std::array<double, 4>;   ///< x, y, z, w
using Covariance3 = std::array<double, 9>;  ///< A first element of -1 marks the field as absent.
using Covariance6 = std::array<double, 36>;

struct Header {
  Nanos stamp = 0;
  std::string_view frame_id;
};

struct Bool {
  static constexpr std::string_view type = "std_msgs/msg/Bool";
  std::uint8_t data = 0;
  void fields(auto& io) { io(data); }
};

struct Float64 {
  static constexpr std::string_view type = "std_msgs/msg/Float64";
  double data = 0;
  void fields(auto& io) { io(data); }
};

struct String {
  static constexpr std::string_view type = "std_msgs/msg/String";
  std::string_view data;
  void fields(auto& io) { io(data); }
};

struct Twist {
  static constexpr std::string_view type = "geometry_msgs/msg/Twist";
  Vector3 linear{}, angular{};
  void fields(auto& io) { io(linear, angular); }
};

struct TwistStamped {
  static constexpr std::string_view type = "geometry_msgs/msg/TwistStamped";
  Header header;
  Twist twist;
  void fields(auto& io) { io(header, twist); }
};

struct TwistWithCovarianceStamped {
  static constexpr std::string_view type = "geometry_msgs/msg/TwistWithCovarianceStamped";
  Header header;
  Twist twist;
  Covariance6 covariance{};
  void fields(auto& io) { io(header, twist, covariance); }
};

struct PoseStamped {
  static constexpr std::string_view type = "geometry_msgs/msg/PoseStamped";
  Header header;
  Vector3 position{};
  Quaternion orientation{0, 0, 0, 1};
  void fields(auto& io) { io(header, position, orientation); }
};

struct PoseWithCovarianceStamped {
  static constexpr std::string_view type = "geometry_msgs/msg/PoseWithCovarianceStamped";
  Header header;
  Vector3 position{};
  Quaternion orientation{0, 0, 0, 1};
  Covariance6 covariance{};
  void fields(auto& io) { io(header, position, orientation, covariance); }
};

/// The pose of `child_frame_id` in the header's frame.
struct TransformStamped {
  Header header;
  std::string_view child_frame_id;
  Vector3 translation{};
  Quaternion rotation{0, 0, 0, 1};
  void fields(auto& io) { io(header, child_frame_id, translation, rotation); }
};

struct TfMessage {
  static constexpr std::string_view type = "tf2_msgs/msg/TFMessage";
  std::vector<TransformStamped> transforms;
  void fields(auto& io) { io(transforms); }
};

struct Imu {
  static constexpr std::string_view type = "sensor_msgs/msg/Imu";
  Header header;
  Quaternion orientation{0, 0, 0, 1};
  Covariance3 orientation_covariance{};
  Vector3 angular_velocity{};
  Covariance3 angular_velocity_covariance{};
  Vector3 linear_acceleration{};
  Covariance3 linear_acceleration_covariance{};
  void fields(auto& io) {
    io(header, orientation, orientation_covariance, angular_velocity, angular_velocity_covariance,
       linear_acceleration, linear_acceleration_covariance);
  }
};

/// As up to Humble. Later releases add a variance, which decoding passes over.
struct Range {
  static constexpr std::string_view type = "sensor_msgs/msg/Range";
  Header header;
  std::uint8_t radiation_type = 0;
  float field_of_view = 0, min_range = 0, max_range = 0, range = 0;
  void fields(auto& io) { io(header, radiation_type, field_of_view, min_range, max_range, range); }
};

struct JointState {
  static constexpr std::string_view type = "sensor_msgs/msg/JointState";
  Header header;
  std::vector<std::string_view> name;
  std::vector<double> position, velocity, effort;
  void fields(auto& io) { io(header, name, position, velocity, effort); }
};

}  // namespace truekeel::wire::ros
