#pragma once

#include <map>

#include "truekeel/guard/replay.hpp"
#include "truekeel/live/ros2/recorded_guard.hpp"

namespace truekeel::live {

/// The last link of a velocity chain: decides what to send to the base, and when. It knows nothing
/// of the transport.
class VelocityGate {
 public:
  struct Settings {
    double command_timeout = 0.5;
    bool shadow = false;  ///< Only watch: the commands reach the base some other way.
  };

  /// Zeros are repeated this often, and `cycle` must be called at least as often.
  static constexpr Nanos period = nanos_per_second / 50;

  VelocityGate(RecordedGuard& guard, const Settings& settings)
      : guard_(guard), settings_(settings) {}

  void command(const guard::Velocity& velocity, Nanos now);
  /// Releases a stop. Only a command that comes later may move the rover.
  void reset();

  /// Steps the guard. Gives the velocity to send now, if one is due.
  std::optional<guard::Velocity> cycle(Nanos now);

  /// Whether nothing at all may pass, for a multiplexer's lock.
  bool locked() const;
  /// Whether the sensors have been heard and the attitude has settled, at least once.
  bool ready() const { return ready_; }

 private:
  RecordedGuard& guard_;
  Settings settings_;
  std::optional<guard::Velocity> command_;
  Nanos command_time_ = 0;
  bool unanswered_ = false;
  guard::Velocity sent_;
  std::optional<Nanos> sent_time_;
  bool ready_ = false;
  guard::Rearming rearming_;
};

/// Finds messages that were held up on their way, without needing the sender's clock to be right:
/// each is compared with the quickest that the same sender has managed.
class Lateness {
 public:
  double seconds(std::uint64_t sender, Nanos sent, Nanos now);

 private:
  struct Quickest {
    double offset;
    double at;
  };
  std::map<std::uint64_t, Quickest> senders_;
};

}  // namespace truekeel::live
