#pragma once

#include <dds/dds.h>
#include <messages.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "truekeel/core/time.hpp"

// Cyclone DDS under ROS 2's conventions for names, types and quality of service.
namespace truekeel::ros2 {

using Bool = std_msgs_msg_dds__Bool_;
using Empty = std_msgs_msg_dds__Empty_;
using String = std_msgs_msg_dds__String_;
using Twist = geometry_msgs_msg_dds__Twist_;
using TwistStamped = geometry_msgs_msg_dds__TwistStamped_;
using Imu = sensor_msgs_msg_dds__Imu_;
using Range = sensor_msgs_msg_dds__Range_;
using JointState = sensor_msgs_msg_dds__JointState_;

struct MessageType {
  const dds_topic_descriptor_t* descriptor;
  std::string_view hash;  ///< Releases after Humble warn of an endpoint that has none.
};

extern const MessageType bool_type, empty_type, string_type, twist_type, twist_stamped_type,
    imu_type, range_type, joint_state_type;

/// Readers are best-effort unless said, since that kind hears both kinds of writer.
enum class Delivery : std::uint8_t { best_effort, reliable };

struct Reader {
  dds_entity_t entity = 0;

  /// Calls `use(message, info)` for each message that has come, oldest first.
  template <class Message>
  void drain(const auto& use) const {
    void* sample = nullptr;
    dds_sample_info_t info;
    for (int i = 0; i < depth && dds_take(entity, &sample, &info, 1, 1) > 0; ++i) {
      if (info.valid_data) use(*static_cast<const Message*>(sample), info);
      dds_return_loan(entity, &sample, 1);
      sample = nullptr;
    }
  }
  std::uint32_t publishers() const;

  static constexpr int depth = 256;
};

struct Writer {
  dds_entity_t entity = 0;

  void write(const auto& message) const { dds_write(entity, &message); }
  std::uint32_t subscribers() const;
};

/// Owns every reader and writer that it makes. They never match one another.
class Participant {
 public:
  /// `interface` is a name or "auto". If empty, CYCLONEDDS_URI decides where that is
  /// set, and otherwise nothing but loopback is used.
  Participant(std::uint32_t domain, const std::string& interface);
  Participant(const Participant&) = delete;
  Participant& operator=(const Participant&) = delete;
  ~Participant();

  /// Topics are full ROS names, such as "/imu/data". Unless `wakes`, `wait` ignores the reader.
  Reader reader(const std::string& topic, const MessageType& type, bool wakes = true,
                Delivery delivery = Delivery::best_effort);
  Writer writer(const std::string& topic, const MessageType& type);

  /// Until a message comes, or for `timeout` at most.
  void wait(Nanos timeout) const;

 private:
  dds_entity_t topic(const std::string& name, const MessageType& type) const;

  dds_entity_t participant_ = 0;
  dds_entity_t waitset_ = 0;
};

}  // namespace truekeel::ros2
