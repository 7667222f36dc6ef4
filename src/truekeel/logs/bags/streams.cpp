#include <set>

#include "truekeel/core/error.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/guard/measurements.hpp"
#include "truekeel/logs/bags/recording.hpp"
#include "truekeel/logs/formats.hpp"
#include "truekeel/logs/mounting.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs {
namespace bags {
namespace {

namespace ros = wire::ros;
using Names = Recording::Names;

constexpr std::size_t most_channels = 64;

/// REP-103 marks the exceptions to its axes in the frame's name.
bool points_down(std::string_view frame) {
  return frame.ends_with("_ned") || frame.ends_with("_frd");
}

/// What the IMU's stream takes of a message, which spares copying the rest.
struct ImuReadings {
  /// Where each vector starts in `values`. Its covariance follows it.
  static constexpr std::size_t gyro = 13, accel = 25;

  ros::Header header;
  ros::Doubles<37> values;
  void fields(auto& io) { io(header, values); }
};

/// Turns the topics of a recording into streams.
class Player {
 public:
  Player(const Log& log, Collector& collector)
      : log_(log), collector_(collector), recording_(log) {}

  void play() {
    collector_.summary.contents = recording_.listing();
    recording_.check_choices(collector_.options());
    if (const auto topic = single("imu")) imu(*topic);
    if (const Names topics = sources("range"); !topics.empty()) ranges(topics);
    if (const auto topic = single("joints")) joints(*topic);
    if (const auto topic = single("command")) command(*topic);
    if (const auto topic = single("depth")) position("depth", *topic);
    if (const auto topic = single("fix")) position("fix", *topic);
    const auto dvl_topic = single("dvl");
    if (dvl_topic) dvl(*dvl_topic);
    // A rover's IMU has an orientation too, which is of no use without a DVL.
    if (dvl_topic || collector_.needs("attitude")) {
      if (const auto topic = single("attitude")) attitude(*topic);
    }
    recording_.play(handlers_, [&](const std::string& text) { collector_.warn(text); });
    if (recording_.undecodable() > 0)
      warn("messages left out for being malformed: " + std::to_string(recording_.undecodable()));
  }

 private:
  void warn(const std::string& text) { collector_.warn(log_.name + ": " + text); }

  Names sources(const std::string& stream) const {
    return collector_.wants(stream) ? recording_.sources(stream, collector_.options()) : Names();
  }

  std::optional<std::string> single(const std::string& stream) {
    Names topics = sources(stream);
    if (topics.size() > 1) topics = recording_.with_messages(topics);
    if (topics.size() <= 1) return topics.empty() ? std::nullopt : std::optional(topics[0]);
    const std::string text = "several topics could be '" + stream + "': " + join(topics) +
                             "; choose one, as in --topic " +
                             (stream == "imu" ? "" : stream + "=") + topics[0];
    if (stream == "imu" || collector_.needs(stream)) throw InputError(log_.name + ": " + text);
    warn(text);
    return std::nullopt;
  }

  /// Calls `take(stamp, message)` with the header's stamp, unless the topic's driver sets none.
  template <class Message>
  void on_stamped(const std::string& topic, const auto& take) {
    handlers_.insert(
        recording_.on<Message>(topic, [=, this](Nanos log_time, const Message& message) {
          Nanos stamp = message.header.stamp;
          if (stamp == 0 && is_unstamped(topic)) stamp = log_time;
          if (std::is_same_v<Message, ImuReadings>) last_imu_ = {stamp, log_time};
          take(stamp, message);
        }));
  }

  bool is_unstamped(const std::string& topic) {
    if (!unstamped_.contains(topic)) {
      unstamped_[topic] = Recording(log_).is_unstamped(topic);  // `recording_` is busy playing.
      if (unstamped_[topic]) warn(topic + " has no stamps, so the times of recording are used");
    }
    return unstamped_[topic];
  }

  void imu(const std::string& topic) {
    const double gyro = stated_scale(collector_.options().units, "rad/s");
    const double accel = stated_scale(collector_.options().units, "m/s^2");
    Outlet* out =
        collector_.open("imu", topic + (gyro != 1 || accel != 1 ? ", scaled by --units" : ""));
    last_imu_.log_time = INT64_MIN;
    on_stamped<ImuReadings>(topic, [=, this](Nanos stamp, const ImuReadings& message) {
      const auto w = [&](std::size_t i) { return message.values[ImuReadings::gyro + i]; };
      const auto a = [&](std::size_t i) { return message.values[ImuReadings::accel + i]; };
      if (w(3) == -1 || a(3) == -1) [[unlikely]] {
        return warn(topic + " has messages without a gyro or an accelerometer; they are left out");
      }
      out->push(stamp,
                {gyro * w(0), gyro * w(1), gyro * w(2), accel * a(0), accel * a(1), accel * a(2)});
    });
  }

  void ranges(const Names& topics) {
    const std::size_t beams = std::min(topics.size(), most_channels);
    Outlet* out = collector_.open("range", join(topics), numbered_channels("range", 0, beams, "m"));
    for (std::size_t beam = 0; beam < beams; ++beam) {
      on_stamped<ros::Range>(topics[beam], [=](Nanos stamp, const ros::Range& message) {
        std::array<double, most_channels> row{};
        row.fill(NAN);
        row[beam] = guard::range_from(message.range, message.min_range, message.max_range);
        out->push(stamp, std::span(row).first(beams));
      });
    }
  }

  void joints(const std::string& topic) {
    std::set<std::string> found;
    const auto note_names = [&](Nanos, const ros::JointState& message) {
      for (const Bytes name : message.name) {
        if (found.size() < most_channels) found.insert(printable(name));
      }
    };
    int to_survey = 500;  // Wheels and arm often take turns on one topic.
    recording_.play_until({recording_.on<ros::JointState>(topic, note_names)},
                          [&] { return --to_survey == 0; });
    if (found.empty()) return;
    const Names names(found.begin(), found.end());
    std::vector<Channel> channels;
    channels.reserve(names.size());
    for (const std::string& name : names) channels.push_back({name, "rad"});
    Outlet* out = collector_.open("joints", topic, channels);
    on_stamped<ros::JointState>(topic, [=](Nanos stamp, const ros::JointState& message) {
      std::vector<double> row(names.size(), NAN);
      for (std::size_t i = 0; i < std::min(message.name.size(), message.position.size()); ++i) {
        const auto name = std::ranges::find(names, message.name[i]);
        if (name != names.end()) row[name - names.begin()] = message.position[i];
      }
      out->push(stamp, row);
    });
  }

  /// A plain Twist has no stamp, so commands are moved from the recorder's clock to the IMU's.
  void command(const std::string& topic) {
    Outlet* out = collector_.open("command", topic);
    const auto push = [=, this](Nanos log_time, const ros::Twist& twist) {
      if (!is_stamp(log_time) || !is_stamp(last_imu_.log_time) || !is_stamp(last_imu_.stamp))
        return;
      const Nanos offset = last_imu_.stamp - last_imu_.log_time;
      if (is_stamp(offset)) out->push(log_time + offset, {twist.linear[0], twist.angular[2]});
    };
    handlers_.insert(
        recording_.topics().at(topic).type == ros::Twist::type
            ? recording_.on<ros::Twist>(topic, push)
            : recording_.on<ros::TwistStamped>(topic, [=](Nanos log_time, const auto& message) {
                push(log_time, message.twist);
              }));
  }

  /// From a sensor's axes to forward, right, down.
  Mat3 to_marine_body(const std::string& topic, const std::string& frame) {
    if (const auto R_BS = recording_.rotation_to_body(frame)) return R_frd_flu * *R_BS;
    if (points_down(frame)) return Mat3::Identity();
    if (!frame.ends_with("base_link")) {
      warn("/tf_static does not place the frame '" + frame + "' of " + topic +
           ", so its axes are taken as forward, left, up");
    }
    return R_frd_flu;
  }

  void dvl(const std::string& topic) {
    Outlet* out = collector_.open("dvl", topic);
    const Mat3 R_BS = to_marine_body(topic, recording_.frame_of(topic));
    const auto push = [=](Nanos stamp, const ros::Twist& twist, double variance) {
      Vec3 v_B = R_BS * Vec3(twist.linear.data());
      if (variance < 0) v_B.setConstant(NAN);
      out->push(stamp, {v_B.x(), v_B.y(), v_B.z(), variance > 0 ? std::sqrt(variance) : NAN, NAN});
    };
    if (recording_.topics().at(topic).type == ros::TwistStamped::type) {
      return on_stamped<ros::TwistStamped>(
          topic, [=](Nanos stamp, const auto& m) { push(stamp, m.twist, 0); });
    }
    on_stamped<ros::TwistWithCovarianceStamped>(
        topic, [=](Nanos stamp, const auto& m) { push(stamp, m.twist, m.covariance[0]); });
  }

  void attitude(const std::string& topic) {
    Outlet* out = collector_.open("attitude", topic);
    const std::string frame = recording_.frame_of(topic);
    const std::string& mount = collector_.options().mount;
    const Mat3 R_BS =
        mount.empty() ? to_marine_body(topic, frame) : Mat3(R_frd_flu * parse_mounting(mount));
    const Mat3 R_ned_world = frame.ends_with("_ned") ? Mat3(Mat3::Identity()) : R_ned_enu;
    on_stamped<ros::Imu>(topic, [=](Nanos stamp, const ros::Imu& message) {
      const auto R_WS = rotation_of(message.orientation);
      if (!R_WS || message.orientation_covariance[0] == -1) return;
      const Vec3 rpy = rpy_from_rotation(R_ned_world * *R_WS * R_BS.transpose());
      out->push(stamp, {rpy.x(), rpy.y(), rpy.z()});
    });
  }

  void position(const std::string& stream, const std::string& topic) {
    Outlet* out = collector_.open(stream, topic);
    const auto push = [=](Nanos stamp, const auto& message, double variance) {
      const Vec3 given(message.position.data());
      const Vec3 p =
          points_down(message.header.frame_id) ? given : Vec3(given.y(), given.x(), -given.z());
      if (stream == "depth") return out->push(stamp, {p.z()});
      out->push(stamp, {p.x(), p.y(), variance > 0 ? std::sqrt(variance) : NAN});
    };
    if (recording_.topics().at(topic).type == ros::PoseStamped::type) {
      return on_stamped<ros::PoseStamped>(topic,
                                          [=](Nanos stamp, const auto& m) { push(stamp, m, 0); });
    }
    on_stamped<ros::PoseWithCovarianceStamped>(
        topic, [=](Nanos stamp, const auto& m) { push(stamp, m, m.covariance[0]); });
  }

  const Log& log_;
  Collector& collector_;
  Recording recording_;
  Recording::Handlers handlers_;
  std::map<std::string, bool> unstamped_;
  /// Ties the IMU's clock to the recorder's. Until its first message, `log_time` is not a stamp.
  struct {
    Nanos stamp = 0;
    Nanos log_time = 0;
  } last_imu_;
};

}  // namespace
}  // namespace bags

void read_bags(const Log& log, Collector& collector) { bags::Player(log, collector).play(); }

std::vector<std::string> bag_offers(const Path& path, const Options& options) {
  const Log log{path.string(), {path}};
  const bags::Recording recording(log);
  std::vector<std::string> offers = bags::bag_streams();
  std::erase_if(offers,
                [&](const auto& stream) { return recording.sources(stream, options).empty(); });
  return offers;
}

std::optional<Mounting> bag_mounting(const Log& log, const Options& options) {
  bags::Recording recording(log);
  const auto is_static_tf = [](const auto& entry) { return entry.first.ends_with("/tf_static"); };
  if (std::ranges::none_of(recording.topics(), is_static_tf)) return std::nullopt;
  std::vector<std::string> topics = recording.sources("imu", options);
  if (topics.size() > 1) topics = recording.with_messages(topics);
  if (topics.size() != 1) return std::nullopt;
  const auto R_BS = recording.rotation_to_body(recording.frame_of(topics[0]));
  return R_BS ? std::optional(Mounting{*R_BS, "/tf_static"}) : std::nullopt;
}

}  // namespace truekeel::logs
