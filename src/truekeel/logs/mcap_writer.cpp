#include "truekeel/logs/mcap_writer.hpp"

#include "truekeel/core/error.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/logs/bags/definitions.hpp"
#include "truekeel/logs/bags/mcap_file.hpp"
#include "truekeel/logs/bags/recording.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs {
namespace {

namespace ros = wire::ros;

/// Newer releases need the variance, and older ones pass over it.
struct RangeWithVariance : ros::Range {
  float variance = 0;
  void fields(auto& io) {
    Range::fields(io);
    io(variance);
  }
};

ros::Quaternion quaternion_of(const Mat3& rotation) {
  const Quat q(rotation);
  return {q.x(), q.y(), q.z(), q.w()};
}

std::string topic_part(std::string_view name) {
  const std::string part = join(words(name), "_");
  return part.empty() || part[0] <= '9' ? "/n" + part : "/" + part;
}

bool has_all(const Stream& stream, std::initializer_list<std::string_view> channels) {
  return std::ranges::all_of(channels, [&](std::string_view name) { return stream.has(name); });
}

class Writer {
 public:
  Writer(const Path& path, const McapFrames& frames) : path_(path), file_(path), frames_(frames) {}

  void write(const Trace& trace) {
    for (const Stream& stream : trace.streams) {
      if (!stream.name.starts_with("replay") && stream.size() > 0) add(stream);
    }
    std::vector<Event> events = trace.events;
    std::ranges::stable_sort(events, {}, &Event::time);
    if (!events.empty()) add_events(events);
    write_in_order();
    file_.commit();
  }

 private:
  /// Rows or events that are still to be written.
  struct Source {
    std::vector<Nanos> stamps;
    std::vector<std::function<void(std::size_t index, Nanos stamp)>> publishers;
    std::size_t next = 0;
  };

  /// `make(index, stamp)` gives the message, or nothing for none.
  template <class Message>
  void publish(const std::string& topic, auto make) {
    const std::uint16_t channel =
        file_.add_channel(topic, Message::type, bags::definition_of(Message::type));
    sources_.back().publishers.emplace_back([=, this](std::size_t index, Nanos stamp) {
      const std::optional<Message> message = make(index, stamp);
      if (!message) return;
      ros::encode(*message, cdr_);
      file_.write(channel, stamp, cdr_);
    });
  }

  void add(const Stream& stream) {
    sources_.push_back({stream.stamps});
    if (stream.name == "imu" && has_all(stream, {"wx", "wy", "wz", "ax", "ay", "az"}))
      return add_imu(stream);
    if (stream.name == "range" || stream.name == "ranges") return add_ranges(stream);
    if (stream.name == "joints") return add_joints(stream);
    if (stream.name == "command" && has_all(stream, {"forward", "turn"}))
      return add_command(stream);
    if (has_all(stream, {"x", "y", "z", "roll", "pitch", "yaw"})) add_pose(stream);
    for (std::size_t j = 0; j < stream.width(); ++j) {
      publish<ros::Float64>(topic_part(stream.name) + topic_part(stream.channels[j].name),
                            [&stream, j](std::size_t i, Nanos) {
                              return std::isnan(stream.at(i, j))
                                         ? std::nullopt
                                         : std::optional(ros::Float64{stream.at(i, j)});
                            });
    }
  }

  static ros::Vector3 three(const Stream& stream, std::size_t i,
                            std::array<std::string_view, 3> names) {
    return {stream.at(i, stream.index(names[0])), stream.at(i, stream.index(names[1])),
            stream.at(i, stream.index(names[2]))};
  }

  void add_imu(const Stream& stream) {
    if (frames_.R_BS) {
      publish<ros::TfMessage>("/tf_static", [this](std::size_t i, Nanos stamp) {
        const ros::TfMessage tf{
            {{{stamp, "base_link"}, "imu_link", {}, quaternion_of(*frames_.R_BS)}}};
        return i == 0 ? std::optional(tf) : std::nullopt;
      });
    }
    publish<ros::Imu>("/imu/data_raw", [&stream](std::size_t i, Nanos stamp) {
      return ros::Imu{.header = {stamp, "imu_link"},
                      .orientation_covariance = {-1},
                      .angular_velocity = three(stream, i, {"wx", "wy", "wz"}),
                      .linear_acceleration = three(stream, i, {"ax", "ay", "az"})};
    });
  }

  void add_ranges(const Stream& stream) {
    for (std::size_t j = 0; j < stream.width(); ++j) {
      publish<RangeWithVariance>(
          "/range" + topic_part(stream.channels[j].name), [&stream, j](std::size_t i, Nanos stamp) {
            const RangeWithVariance range{{.header = {stamp, stream.channels[j].name},
                                           .radiation_type = 1,
                                           .max_range = HUGE_VALF,
                                           .range = static_cast<float>(stream.at(i, j))}};
            return std::isnan(range.range) ? std::nullopt : std::optional(range);
          });
    }
  }

  void add_joints(const Stream& stream) {
    publish<ros::JointState>("/joint_states", [&stream](std::size_t i, Nanos stamp) {
      ros::JointState state{.header = {stamp},
                            .position = {stream.row(i).begin(), stream.row(i).end()}};
      for (const Channel& joint : stream.channels) state.name.emplace_back(joint.name);
      return state;
    });
  }

  void add_command(const Stream& stream) {
    publish<ros::TwistStamped>("/cmd_vel", [&stream](std::size_t i, Nanos stamp) {
      return ros::TwistStamped{
          {stamp, "base_link"},
          {{stream.at(i, stream.index("forward"))}, {0, 0, stream.at(i, stream.index("turn"))}}};
    });
  }

  void add_pose(const Stream& stream) {
    const auto pose = [&stream, this](std::size_t i, Nanos stamp) {
      Vec3 p(three(stream, i, {"x", "y", "z"}).data());
      Mat3 R_WB = rotation_from_rpy(Vec3(three(stream, i, {"roll", "pitch", "yaw"}).data()));
      if (frames_.marine) {
        p = bags::R_ned_enu.transpose() * p;
        R_WB = bags::R_ned_enu.transpose() * R_WB * bags::R_frd_flu;
      }
      return ros::PoseStamped{{stamp, "map"}, {p.x(), p.y(), p.z()}, quaternion_of(R_WB)};
    };
    publish<ros::PoseStamped>(topic_part(stream.name) + "/pose", pose);
    if (std::exchange(has_tf_, true)) return;
    publish<ros::TfMessage>("/tf", [pose](std::size_t i, Nanos stamp) {
      const ros::PoseStamped now = pose(i, stamp);
      return ros::TfMessage{{{now.header, "base_link", now.position, now.orientation}}};
    });
  }

  void add_events(const std::vector<Event>& events) {
    Source& source = sources_.emplace_back();
    for (const Event& event : events) source.stamps.push_back(event.time);
    publish<ros::String>("/events", [&events, this](std::size_t i, Nanos) {
      text_ = events[i].kind + ": " + events[i].text;
      return ros::String{text_};
    });
  }

  void write_in_order() {
    constexpr Nanos year_2038 = (Nanos{1} << 31) * nanos_per_second;
    while (!sources_.empty()) {
      const auto source =
          std::ranges::min_element(sources_, {}, [](const Source& s) { return s.stamps[s.next]; });
      const Nanos stamp = source->stamps[source->next];
      if (stamp < 0 || stamp >= year_2038) {
        throw InputError(path_.string() + ": a ROS 2 stamp must lie between 0 and 2^31 s");
      }
      for (const auto& publisher : source->publishers) publisher(source->next, stamp);
      if (++source->next == source->stamps.size()) sources_.erase(source);
    }
  }

  const Path& path_;
  bags::McapFile file_;
  const McapFrames& frames_;
  std::vector<Source> sources_;
  std::string cdr_;
  std::string text_;
  bool has_tf_ = false;
};

}  // namespace

void write_mcap(const Path& path, const Trace& trace, const McapFrames& frames) {
  Writer(path, frames).write(trace);
}

}  // namespace truekeel::logs
