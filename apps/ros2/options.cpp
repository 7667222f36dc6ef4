#include "options.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "truekeel/core/text.hpp"
#include "truekeel/files/toml.hpp"

namespace truekeel::ros2 {
namespace {

bool is_ros_name(const std::string& absolute) {
  return !absolute.ends_with('/') &&
         std::ranges::all_of(split(absolute.substr(1), '/'), [](const std::string& word) {
           const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
           return !word.empty() && std::ranges::all_of(word, allowed) && std::isdigit(word[0]) == 0;
         });
}

}  // namespace

std::string Options::resolved(const std::string& topic) const {
  if (topic.starts_with('/')) return topic;
  std::string prefix = ros_namespace.starts_with('/') ? ros_namespace : "/" + ros_namespace;
  if (!prefix.ends_with('/')) prefix += '/';
  return prefix + topic;
}

void Options::declare(Fields& f) {
  f.required({"guard"});
  f.path("guard", guard, "The guard file, from truekeel train");
  f.text("with", setup.with, "The detector that stops the rover");
  f.numbers("mount_deg", setup.mount, "deg", {-360, 360},
            "The IMU's roll,pitch,yaw on the body, if not as in the guard file");
  f.flag("shadow", gate.shadow, "Only watch and record: send no commands and no lock");
  f.number("command_timeout", gate.command_timeout, "s", {0.05, 5},
           "Zeros are sent once the input has been silent this long");
  f.path("record", record, "Where to record the run; by default a new file under out/");
  f.text("imu", imu, "Topic of sensor_msgs/Imu");
  f.texts("ranges", ranges, "Topics of sensor_msgs/Range, one for each of the vehicle's beams");
  f.text("joints", joints, "Topic of sensor_msgs/JointState for the vehicle's arm");
  f.flag("allow_missing_sensors", allow_missing_sensors,
         "Drive without the beams or the joint states that the guard file lists");
  f.text("input", input, "Topic of the commands to guard");
  f.text("output", output, "Topic that the base listens to");
  f.flag("stamped_input", stamped_input, "The input is TwistStamped, not Twist");
  f.flag("stamped_output", stamped_output, "The output is TwistStamped, not Twist");
  f.flag("sim_time", sim_time, "Stamp the output on the IMU's clock, as a simulator needs");
  f.text("name", name, "Prefix of the topics verdict, lock, reset and recover");
  f.text("namespace", ros_namespace, "For topics that do not start with a slash; or ROS_NAMESPACE");
  f.integer("domain", domain, "", {0, 232}, "DDS domain; or ROS_DOMAIN_ID");
  f.text("interface", interface,
         "Network interface, or auto; by default loopback, or what CYCLONEDDS_URI says");

  const auto check = [&](std::string_view key, const std::string& topic) {
    f.require(is_ros_name(resolved(topic)), key,
              "gives '" + resolved(topic) +
                  "', but a ROS name is letters, digits and underscores between slashes");
  };
  check("namespace", "topic");
  check("imu", imu);
  for (const std::string& topic : ranges) check("ranges", topic);
  if (!joints.empty()) check("joints", joints);
  check("input", input);
  check("output", output);
  check("name", name);
  f.require(gate.shadow || resolved(input) != resolved(output), "input",
            "must differ from the output, or every command would bypass the guard");
  f.require(setup.mount.empty() || setup.mount.size() == 3, "mount_deg",
            "must hold roll, pitch and yaw");
  f.require(!sim_time || stamped_output, "sim_time", "applies only with --stamped-output");
  setup.ranges = !ranges.empty();
  setup.joints = !joints.empty();
}

Options read_options(const Value& typed) {
  Value all = Value::table();
  for (const auto& [key, variable] :
       {std::pair("domain", "ROS_DOMAIN_ID"), std::pair("namespace", "ROS_NAMESPACE")}) {
    const char* text = std::getenv(variable);
    if (text != nullptr && *text != '\0') all[key] = files::parse_word(text, variable);
  }
  all.merge(typed);
  Options options;
  from_value(all, options);
  return options;
}

}  // namespace truekeel::ros2
