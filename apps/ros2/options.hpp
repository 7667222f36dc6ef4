#pragma once

#include <string>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/live/ros2/velocity_gate.hpp"

namespace truekeel::ros2 {

struct Options {
  std::string guard;
  live::GuardSetup setup;
  live::VelocityGate::Settings gate;
  std::string record;

  std::string imu = "imu/data";
  std::vector<std::string> ranges;
  std::string joints;
  std::string input = "cmd_vel_in";
  std::string output = "cmd_vel";
  bool allow_missing_sensors = false;
  bool stamped_input = false;
  bool stamped_output = false;
  bool sim_time = false;
  std::string name = "guard";
  std::string ros_namespace;
  int domain = 0;
  std::string interface;

  /// With the namespace, as in "/robot/cmd_vel".
  std::string resolved(const std::string& topic) const;
  void declare(Fields& f);
};

/// What was typed, over ROS_DOMAIN_ID and ROS_NAMESPACE.
Options read_options(const Value& typed);

}  // namespace truekeel::ros2
