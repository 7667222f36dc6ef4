#pragma once

#include <map>

#include "truekeel/logs/bags/bag.hpp"
#include "truekeel/logs/bags/unpacker.hpp"
#include "truekeel/logs/log.hpp"
#include "truekeel/wire/ros.hpp"

namespace truekeel::logs::bags {

inline const Mat3 R_frd_flu = Vec3(1, -1, -1).asDiagonal();
inline const Mat3 R_ned_enu = (Mat3() << 0, 1, 0, 1, 0, 0, 0, 0, -1).finished();

/// The topics and messages of a bag, or of all the parts of a split one.
class Recording {
 public:
  using Names = std::vector<std::string>;
  using Handlers = std::multimap<std::string, Handler>;

  explicit Recording(const Log& log);

  /// By name. ROS 1 types are spelled as in ROS 2.
  const std::map<std::string, Topic>& topics() const { return topics_; }
  /// The topics that carry a stream, by type and then by --topic or by their names. Several mean
  /// that the user must choose, except for "range".
  Names sources(std::string_view stream, const Options& options) const;
  /// Recorders also list topics on which nothing was published.
  Names with_messages(Names topics);
  /// Throws InputError for a --topic that feeds no stream.
  void check_choices(const Options& options) const;
  /// "name (type)" of each topic.
  Names listing() const;

  void play(const Handlers& handlers, const std::function<void(const std::string&)>& warn);
  /// Plays, without warnings, until `enough` holds after a message.
  void play_until(Handlers handlers, const std::function<bool()>& enough);

  /// A handler that decodes messages for `take(log_time, message)`, and counts those it cannot.
  template <class Message>
  Handlers::value_type on(const std::string& topic, const auto& take) {
    using wire::ros::Encoding;
    const Encoding encoding = topics_.at(topic).encoding == "ros1" ? Encoding::ros1 : Encoding::cdr;
    return {topic,
            [this, encoding, take, message = Message()](Nanos log_time, Bytes bytes) mutable {
              if (encoding == Encoding::cdr && bytes.starts_with(zstd_magic)) {
                bytes = unpacker_.unpack_frame(bytes).value_or(Bytes());
              }
              if (!wire::ros::decode(bytes, message, encoding)) return void(++undecodable_);
              take(log_time, message);
            }};
  }
  std::size_t undecodable() const { return undecodable_; }

  /// From a frame's axes to base_link's, if /tf_static joins them.
  std::optional<Mat3> rotation_to_body(const std::string& frame);
  /// Of a stamped topic's first message.
  std::string frame_of(const std::string& topic);
  /// Whether a topic's driver leaves the stamp at zero. One zero may just be a simulation's start.
  bool is_unstamped(const std::string& topic);

 private:
  const Log& log_;
  std::map<std::string, Topic> topics_;
  Unpacker unpacker_;  ///< For bags that compress each message.
  std::size_t undecodable_ = 0;
};

/// The streams that topics can feed.
std::vector<std::string> bag_streams();

/// Nothing unless the quaternion is near unit length.
std::optional<Mat3> rotation_of(const wire::ros::Quaternion& xyzw);

}  // namespace truekeel::logs::bags
