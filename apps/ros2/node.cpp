#include "node.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "terminal/program.hpp"
#include "truekeel/files/json.hpp"
#include "truekeel/guard/margin.hpp"

namespace truekeel::ros2 {
namespace {

constexpr Nanos announcement_period = nanos_per_second / 10;
constexpr Nanos check_period = nanos_per_second;
constexpr Nanos discovery_time = 3 * nanos_per_second;

Vec3 vector_of(const geometry_msgs_msg_dds__Vector3_& v) { return {v.x, v.y, v.z}; }

guard::ImuSample sample_of(const Imu& message, const dds_sample_info_t& info) {
  const Nanos stamp = message.header.stamp.sec * nanos_per_second + message.header.stamp.nanosec;
  // A covariance that starts with -1 marks its field as absent.
  const bool complete = message.angular_velocity_covariance[0] != -1 &&
                        message.linear_acceleration_covariance[0] != -1;
  return {stamp != 0 ? stamp : info.source_timestamp,
          complete ? vector_of(message.angular_velocity) : Vec3::Constant(guard::not_known),
          vector_of(message.linear_acceleration)};
}

/// A paused terminal or an unread pipe must not hold up the guard, so such output is dropped.
bool has_room(int descriptor) {
  pollfd output{descriptor, POLLOUT, 0};
  return poll(&output, 1, 0) > 0;
}

const MessageType& twist_kind(bool stamped) { return stamped ? twist_stamped_type : twist_type; }
std::string twist_name(bool stamped) { return stamped ? "TwistStamped" : "Twist"; }

}  // namespace

Node::Node(const Options& options, const guard::Model& model)
    : options_(options),
      participant_(options.domain, options.interface),
      guard_(model, options.setup, options.record),
      gate_(guard_, options.gate),
      next_check_(steady_now() + discovery_time) {
  const auto own = [&](const char* topic) { return options.resolved(options.name + "/" + topic); };
  imu_ = participant_.reader(options.resolved(options.imu), imu_type);
  for (const std::string& topic : options.ranges) {
    ranges_.push_back(participant_.reader(options.resolved(topic), range_type, false));
  }
  if (options.setup.joints) {
    joints_ = participant_.reader(options.resolved(options.joints), joint_state_type, false);
  }
  input_ = participant_.reader(options.resolved(options.input), twist_kind(options.stamped_input));
  reset_ = participant_.reader(own("reset"), empty_type, true, Delivery::reliable);
  recover_ = participant_.reader(own("recover"), empty_type, true, Delivery::reliable);
  verdict_ = participant_.writer(own("verdict"), string_type);
  if (options.gate.shadow) return;
  const std::string output = options.resolved(options.output);
  output_ = participant_.writer(output, twist_kind(options.stamped_output));
  bypass_ = participant_.reader(output, twist_kind(options.stamped_output), false);
  lock_ = participant_.writer(own("lock"), bool_type);
}

Node::~Node() {
  guard_.flush();
  if (options_.gate.shadow) return;
  for (int i = 0; i < 3; ++i) {
    send({});
    lock_.write(Bool{true});
    dds_sleepfor(live::VelocityGate::period);
  }
}

void Node::spin_once() {
  participant_.wait(live::VelocityGate::period / 2);
  const Nanos now = steady_now();
  read_sensors(now);
  read_requests(now);
  if (const auto velocity = gate_.cycle(now)) send(*velocity);
  announce(now);
  if (now >= next_check_) check_wiring(now);
}

bool Node::is_late(const dds_sample_info_t& info, Nanos now, double patience) {
  const bool late =
      lateness_.seconds(info.publication_handle, info.source_timestamp, now) > patience;
  dropped_late_ = dropped_late_ || late;
  return late;
}

void Node::read_sensors(Nanos now) {
  const guard::Model& model = guard_.guard().model();
  const guard::FaultSettings& faults = model.settings.faults;
  for (std::size_t beam = 0; beam < ranges_.size(); ++beam) {
    ranges_[beam].drain<Range>([&](const Range& message, const dds_sample_info_t& info) {
      if (is_late(info, now, faults.other_silence)) return;
      guard_.push(guard::RangeSample{
          beam, guard::range_from(message.range, message.min_range, message.max_range)});
    });
  }
  joints_.drain<JointState>([&](const JointState& message, const dds_sample_info_t& info) {
    if (is_late(info, now, faults.other_silence)) return;
    const std::vector<guard::ArmLink>& arm = model.vehicle.arm;
    for (std::uint32_t i = 0; i < std::min(message.name._length, message.position._length); ++i) {
      const auto link = std::ranges::find(arm, message.name._buffer[i], &guard::ArmLink::joint);
      if (link == arm.end()) continue;
      guard_.push(guard::JointSample{static_cast<std::size_t>(link - arm.begin()),
                                     message.position._buffer[i]});
    }
  });
  imu_.drain<Imu>([&](const Imu& message, const dds_sample_info_t& info) {
    if (is_late(info, now, faults.silence)) return;
    const guard::ImuSample sample = sample_of(message, info);
    guard_.push(sample);
    imu_stamp_ = sample.stamp;
    imu_heard_ = now;
  });
}

void Node::read_requests(Nanos now) {
  const double timeout = options_.gate.command_timeout;
  const auto command = [&](const Twist& twist, const dds_sample_info_t& info) {
    if (is_late(info, now, timeout / 2)) return;
    gate_.command({twist.linear.x, twist.angular.z, twist.linear.y}, now);
  };
  if (options_.stamped_input) {
    input_.drain<TwistStamped>(
        [&](const TwistStamped& message, const auto& info) { command(message.twist, info); });
  } else {
    input_.drain<Twist>(command);
  }
  reset_.drain<Empty>([&](const Empty&, const auto&) { gate_.reset(); });
  recover_.drain<Empty>([&](const Empty&, const auto&) { guard_.allow_recovery(); });
}

void Node::send(const guard::Velocity& velocity) {
  const Twist twist{{velocity.forward, velocity.left, 0}, {0, 0, velocity.turn}};
  if (!options_.stamped_output) return output_.write(twist);
  const Nanos stamp = options_.sim_time ? imu_stamp_ : dds_time();
  std::string frame = "base_link";
  output_.write(TwistStamped{{{static_cast<std::int32_t>(stamp / nanos_per_second),
                               static_cast<std::uint32_t>(stamp % nanos_per_second)},
                              frame.data()},
                             twist});
}

void Node::announce(Nanos now) {
  const guard::Verdict& verdict = guard_.guard().verdict();
  const bool changed = verdict.level != announced_.level || verdict.reason != announced_.reason;
  if (!changed && gate_.locked() == announced_lock_ && now < next_announcement_) return;
  next_announcement_ = now + announcement_period;
  announced_lock_ = gate_.locked();
  if (!options_.gate.shadow) lock_.write(Bool{announced_lock_});
  std::string text = files::json_text(Value::table({{"level", level_text(verdict.level)},
                                                    {"reason", reason_text(verdict.reason)},
                                                    {"margin_deg", degrees(verdict.margin)},
                                                    {"speed_limit", verdict.speed_limit},
                                                    {"riding_out", verdict.riding_out},
                                                    {"shadow", options_.gate.shadow}}));
  verdict_.write(String{text.data()});
  const bool about_a_stop = std::max(verdict.level, announced_.level) == guard::Level::stop;
  if (changed && about_a_stop && has_room(STDOUT_FILENO)) {
    std::cout << text << '\n' << std::flush;
  }
  announced_ = verdict;
  if (const auto error = guard_.flush()) warn_if(true, *error + "; recording has ended");
}

void Node::check_wiring(Nanos now) {
  next_check_ = now + check_period;
  const guard::Guard& guard = guard_.guard();
  const std::string elsewhere = "check the name, ROS_DOMAIN_ID and --interface";
  warn_if(now - imu_heard_ > check_period,
          "nothing heard on " + options_.resolved(options_.imu) + "; " + elsewhere);
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    warn_if(ranges_[i].publishers() == 0,
            "nobody publishes " + options_.resolved(options_.ranges[i]));
  }
  warn_if(options_.setup.joints && joints_.publishers() == 0,
          "nobody publishes " + options_.resolved(options_.joints));
  warn_if(input_.publishers() == 0, "nobody publishes " + twist_name(options_.stamped_input) +
                                        " on " + options_.resolved(options_.input) +
                                        "; --stamped-input chooses the type");
  warn_if(std::exchange(dropped_late_, false), "messages that came late were dropped");
  warn_if(guard.observation().settled && guard::tilt_of(guard.observation().up) > radians(60),
          "the IMU says that the rover is not upright; if it is, give --mount-deg");
  if (options_.gate.shadow) return;
  const std::string output = options_.resolved(options_.output);
  warn_if(output_.subscribers() == 0, "nobody listens for " + twist_name(options_.stamped_output) +
                                          " on " + output + "; --stamped-output chooses the type");
  warn_if(bypass_.publishers() > 0, "another publisher on " + output + " bypasses the guard");
}

void Node::warn_if(bool applies, const std::string& message) {
  if (!applies) {
    warnings_.erase(message);
  } else if (has_room(STDERR_FILENO) && warnings_.insert(message).second) {
    terminal::show_warning(message);
  }
}

}  // namespace truekeel::ros2
