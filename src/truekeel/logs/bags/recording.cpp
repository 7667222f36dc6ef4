#include "truekeel/logs/bags/recording.hpp"

#include <set>

#include "truekeel/core/error.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs::bags {
namespace {

namespace ros = wire::ros;

struct Source {
  std::string_view name;  ///< Of the stream.
  std::array<std::string_view, 2> types;
  std::string_view hints;  ///< If the type could mean anything: words of the topic's name.
};

constexpr auto known_sources = std::to_array<Source>({
    {"imu", {ros::Imu::type}},
    {"range", {ros::Range::type}},
    {"joints", {ros::JointState::type}},
    {"command", {ros::Twist::type, ros::TwistStamped::type}, " cmd "},
    {"dvl", {ros::TwistStamped::type, ros::TwistWithCovarianceStamped::type}, " dvl "},
    {"attitude", {ros::Imu::type}},
    {"depth", {ros::PoseStamped::type, ros::PoseWithCovarianceStamped::type}, " depth "},
    {"fix", {ros::PoseStamped::type, ros::PoseWithCovarianceStamped::type}, " fix usbl ugps "},
});

std::string rooted(std::string_view name) {
  return (name.starts_with('/') ? "" : "/") + std::string(name);
}

bool is_hinted(const Source& source, const std::string& topic) {
  const std::vector<std::string> parts = words(topic);
  if (source.name == "dvl" && std::ranges::count(parts, "water") > 0) return false;
  return source.hints.empty() || std::ranges::any_of(parts, [&](const auto& word) {
           return is_listed(word, source.hints);
         });
}

struct HeaderOnly {
  ros::Header header;
  void fields(auto& io) { io(header); }
};

/// Each frame's parent, and the rotation into it.
class FrameTree {
 public:
  void add(const ros::TransformStamped& transform) {
    const auto R_PC = rotation_of(transform.rotation);
    if (!R_PC || parents_.size() >= most_topics) return;
    const std::string parent = rooted(printable(transform.header.frame_id));
    const std::string child = rooted(printable(transform.child_frame_id));
    parents_[child] = {parent, *R_PC};
    for (const std::string& frame : {parent, child}) {
      if (frame.ends_with("/base_link") && (body_.empty() || frame.size() < body_.size()))
        body_ = frame;
    }
  }

  std::optional<Mat3> to_body(const std::string& frame) const {
    const auto [root, R_RS] = to_root(rooted(frame));
    const auto [body_root, R_RB] = to_root(body_);
    // A driver that names base_link itself has often not been told otherwise.
    if (root != body_root || rooted(frame) == body_) return std::nullopt;
    return R_RB.transpose() * R_RS;
  }

 private:
  using Link = std::pair<std::string, Mat3>;

  Link to_root(const std::string& frame) const {
    constexpr int deepest = 100;  // Ends a loop.
    Link link{frame, Mat3::Identity()};
    for (int depth = 0; depth < deepest && parents_.contains(link.first); ++depth) {
      const Link& up = parents_.at(link.first);
      link = Link(up.first, up.second * link.second);
    }
    return link;
  }

  std::map<std::string, Link> parents_;
  std::string body_;
};

}  // namespace

std::vector<std::string> bag_streams() { return names_of(known_sources); }

std::optional<Mat3> rotation_of(const ros::Quaternion& xyzw) {
  const Quat quaternion(xyzw.data());
  if (!(std::abs(quaternion.norm() - 1) < 0.05)) return std::nullopt;
  return quaternion.normalized().toRotationMatrix();
}

Recording::Recording(const Log& log) : log_(log), unpacker_(log.name) {
  const auto note = [&](Topic topic) {
    const std::size_t slash = topic.type.find('/');
    if (topic.encoding == "ros1" && slash != std::string::npos) topic.type.insert(slash, "/msg");
    topic.name = rooted(topic.name);
    check_topic_count(log.name, topics_.size());
    topics_.emplace(topic.name, topic);
    return Handler();
  };
  for (const Path& part : log.files) read_bag(part, {note, [](const std::string&) {}, true});
}

Recording::Names Recording::listing() const {
  Names lines;
  lines.reserve(topics_.size());
  for (const auto& [name, topic] : topics_) {
    lines.push_back(name + " (" + (topic.type.empty() ? "no type" : topic.type) + ")");
  }
  return lines;
}

Recording::Names Recording::sources(std::string_view stream, const Options& options) const {
  const Source& source = *std::ranges::find(known_sources, stream, &Source::name);
  const auto fits = [&](const std::string& name) {
    const auto found = topics_.find(name);
    return found != topics_.end() && is_listed(found->second.encoding, " cdr ros1 ") &&
           !found->second.type.empty() && std::ranges::count(source.types, found->second.type) > 0;
  };
  Names named, bare, hinted;
  for (const std::string& item : options.topic) {
    const std::size_t equals = item.find('=');
    const std::string name = rooted(item.substr(equals + 1));
    if (!fits(name)) continue;
    if (item.substr(0, equals) == stream) named.push_back(name);
    if (equals == std::string::npos && is_hinted(source, name)) bare.push_back(name);
  }
  if (!named.empty() || !bare.empty()) return named.empty() ? bare : named;
  for (const auto& [name, topic] : topics_) {
    if (fits(name) && is_hinted(source, name)) hinted.push_back(name);
  }
  // The last link of a chain of commands is the one that the base obeys.
  if (stream == "command" && std::ranges::count(hinted, "/cmd_vel") > 0) return {"/cmd_vel"};
  return hinted;
}

Recording::Names Recording::with_messages(Names topics) {
  std::set<std::string> heard;
  Handlers handlers;
  for (const std::string& topic : topics)
    handlers.emplace(topic, [&heard, topic](Nanos, Bytes) { heard.insert(topic); });
  play_until(handlers, [&] { return heard.size() == topics.size(); });
  std::erase_if(topics, [&](const std::string& topic) { return !heard.contains(topic); });
  return topics;
}

void Recording::check_choices(const Options& options) const {
  for (const std::string& item : options.topic) {
    const std::size_t equals = item.find('=');
    const std::string name = rooted(item.substr(equals + 1));
    const bool feeds = std::ranges::any_of(known_sources, [&](const Source& source) {
      return (equals == std::string::npos || item.substr(0, equals) == source.name) &&
             std::ranges::count(sources(source.name, options), name) > 0;
    });
    if (feeds) continue;
    const std::string fault =
        topics_.contains(name)
            ? " feeds no stream; give STREAM=TOPIC, with a topic of the right type, for one of " +
                  join(bag_streams())
            : " is not in it";
    throw InputError(log_.name + ": --topic " + item + fault + "; it holds " + join(listing()));
  }
}

void Recording::play(const Handlers& handlers,
                     const std::function<void(const std::string&)>& warn) {
  const auto subscribe = [&](const Topic& topic) -> Handler {
    const auto found = handlers.equal_range(rooted(topic.name));
    if (found.first == found.second) return {};
    if (std::next(found.first) == found.second) return found.first->second;
    return [found](Nanos log_time, Bytes message) {
      for (auto each = found.first; each != found.second; ++each) each->second(log_time, message);
    };
  };
  for (const Path& part : log_.files) read_bag(part, {subscribe, warn});
}

void Recording::play_until(Handlers handlers, const std::function<bool()>& enough) {
  struct Enough {};
  for (auto& entry : handlers) {
    entry.second = [&enough, inner = entry.second](Nanos log_time, Bytes message) {
      inner(log_time, message);
      if (enough()) throw Enough{};
    };
  }
  const std::size_t counted = undecodable_;
  try {
    play(handlers, [](const std::string&) {});
    undecodable_ = counted;
  } catch (const Enough&) {
    undecodable_ = counted;
  }
}

std::string Recording::frame_of(const std::string& topic) {
  std::optional<std::string> frame;
  const auto take = [&](Nanos, const HeaderOnly& message) {
    frame = printable(message.header.frame_id);
  };
  play_until({on<HeaderOnly>(topic, take)}, [&] { return frame.has_value(); });
  return frame.value_or("");
}

bool Recording::is_unstamped(const std::string& topic) {
  std::vector<Nanos> stamps;
  const auto take = [&](Nanos, const HeaderOnly& message) {
    stamps.push_back(message.header.stamp);
  };
  play_until({on<HeaderOnly>(topic, take)}, [&] { return stamps.size() == 100; });
  return stamps.size() > 1 && std::ranges::count(stamps, 0) == std::ssize(stamps);
}

std::optional<Mat3> Recording::rotation_to_body(const std::string& frame) {
  FrameTree tree;
  Handlers handlers;
  for (const auto& [name, topic] : topics_) {
    if (!name.ends_with("/tf_static") || topic.type != ros::TfMessage::type) continue;
    handlers.insert(on<ros::TfMessage>(name, [&](Nanos, const ros::TfMessage& message) {
      for (const ros::TransformStamped& transform : message.transforms) tree.add(transform);
    }));
  }
  if (handlers.empty()) return std::nullopt;
  play_until(handlers, [&] { return tree.to_body(frame).has_value(); });
  return tree.to_body(frame);
}

}  // namespace truekeel::logs::bags
