#include "truekeel/logs/bags/definitions.hpp"

#include <algorithm>
#include <map>

#include "truekeel/core/text.hpp"

namespace truekeel::logs::bags {
namespace {

const std::map<std::string, std::string_view> fields_by_type{
    {"builtin_interfaces/Time", "int32 sec,uint32 nanosec"},
    {"std_msgs/Header", "builtin_interfaces/Time stamp,string frame_id"},
    {"std_msgs/Float64", "float64 data"},
    {"std_msgs/String", "string data"},
    {"geometry_msgs/Vector3", "float64 x,float64 y,float64 z"},
    {"geometry_msgs/Point", "float64 x,float64 y,float64 z"},
    {"geometry_msgs/Quaternion", "float64 x,float64 y,float64 z,float64 w"},
    {"geometry_msgs/Pose", "geometry_msgs/Point position,geometry_msgs/Quaternion orientation"},
    {"geometry_msgs/PoseStamped", "std_msgs/Header header,geometry_msgs/Pose pose"},
    {"geometry_msgs/Twist", "geometry_msgs/Vector3 linear,geometry_msgs/Vector3 angular"},
    {"geometry_msgs/TwistStamped", "std_msgs/Header header,geometry_msgs/Twist twist"},
    {"geometry_msgs/Transform",
     "geometry_msgs/Vector3 translation,geometry_msgs/Quaternion rotation"},
    {"geometry_msgs/TransformStamped",
     "std_msgs/Header header,string child_frame_id,geometry_msgs/Transform transform"},
    {"tf2_msgs/TFMessage", "geometry_msgs/TransformStamped[] transforms"},
    {"sensor_msgs/Imu",
     "std_msgs/Header header,geometry_msgs/Quaternion orientation,float64[9] "
     "orientation_covariance,"
     "geometry_msgs/Vector3 angular_velocity,float64[9] angular_velocity_covariance,"
     "geometry_msgs/Vector3 linear_acceleration,float64[9] linear_acceleration_covariance"},
    {"sensor_msgs/Range",
     "uint8 ULTRASOUND=0,uint8 INFRARED=1,std_msgs/Header header,uint8 radiation_type,"
     "float32 field_of_view,float32 min_range,float32 max_range,float32 range,float32 variance"},
    {"sensor_msgs/JointState",
     "std_msgs/Header header,string[] name,float64[] position,float64[] velocity,float64[] effort"},
};

}  // namespace

std::string definition_of(std::string_view type) {
  std::vector<std::string> types{std::string(type).erase(type.find("/msg"), 4)};
  std::string text;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (i > 0) text += std::string(80, '=') + "\nMSG: " + types[i] + "\n";
    for (const std::string& field : split(fields_by_type.at(types[i]), ',')) {
      text += field + "\n";
      const std::string used = field.substr(0, field.find_first_of("[ "));
      if (fields_by_type.contains(used) && std::ranges::count(types, used) == 0)
        types.push_back(used);
    }
  }
  return text;
}

}  // namespace truekeel::logs::bags
