#pragma once

#include <optional>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/trace.hpp"
#include "truekeel/files/io.hpp"

namespace truekeel::logs {

struct McapFrames {
  /// Positions and angles are north-east-down with a forward-right-down body. Poses and /tf are
  /// turned into ROS's east-north-up and forward-left-up.
  bool marine = false;
  std::optional<Mat3> R_BS;  ///< The IMU's mounting, for /tf_static.
};

/// Writes a ROS 2 bag of standard messages, whole or not at all:
///
///   stream "imu"                 /imu/data_raw    sensor_msgs/Imu
///   stream "range" or "ranges"   /range/NAME      sensor_msgs/Range, for each channel
///   stream "joints"              /joint_states    sensor_msgs/JointState
///   stream "command"             /cmd_vel         geometry_msgs/TwistStamped, from forward and
///   turn channels x y z roll pitch yaw  /STREAM/pose   geometry_msgs/PoseStamped; the first also
///   on /tf any other stream's channels  /STREAM/CHANNEL  std_msgs/Float64 events /events
///   std_msgs/String
///
/// Streams whose names start with "replay" are left out. Stamps must lie between 1970 and 2038.
void write_mcap(const files::Path& path, const Trace& trace, const McapFrames& frames = {});

}  // namespace truekeel::logs
