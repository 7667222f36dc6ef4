#pragma once

#include <set>

#include "dds.hpp"
#include "options.hpp"

namespace truekeel::ros2 {

/// The guard between its topics.
class Node {
 public:
  Node(const Options& options, const guard::Model& model);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  /// Leaves the rover stopped and locked.
  ~Node();

  /// Waits for messages, though never longer than the gate's period, and acts on them.
  void spin_once();

 private:
  void read_sensors(Nanos now);
  void read_requests(Nanos now);
  bool is_late(const dds_sample_info_t& info, Nanos now, double patience);
  void send(const guard::Velocity& velocity);
  void announce(Nanos now);
  void check_wiring(Nanos now);
  /// Each warning is shown when it starts to apply.
  void warn_if(bool applies, const std::string& message);

  Options options_;
  Participant participant_;
  live::RecordedGuard guard_;
  live::VelocityGate gate_;
  live::Lateness lateness_;

  Reader imu_, joints_, input_, reset_, recover_, bypass_;
  std::vector<Reader> ranges_;
  Writer output_, verdict_, lock_;

  Nanos imu_stamp_ = 0;
  Nanos imu_heard_ = 0;
  Nanos next_announcement_ = 0;
  Nanos next_check_;
  guard::Verdict announced_;
  bool announced_lock_ = true;
  bool dropped_late_ = false;
  std::set<std::string> warnings_;
};

}  // namespace truekeel::ros2
