#pragma once

#include "truekeel/live/ardusub/companion.hpp"
#include "truekeel/live/recorder.hpp"

// A companion whose calls are recorded, and the replay of such a recording.
namespace truekeel::live {

inline constexpr std::string_view ardusub_program = "truekeel-ardusub";

class Session {
 public:
  /// Checks the settings before it starts the recording.
  Session(const CompanionSettings& settings, Companion::Outlets outlets,
          const files::Path& recording);

  bool hear_mavlink(Nanos now, wire::Bytes datagram);
  void hear_dvl(Nanos now, std::string_view line);
  void hear_order(Nanos now, std::string_view line);
  void step(Nanos now);

  const Companion& companion() const { return companion_; }

 private:
  template <class Content>
  void record(std::string_view kind, Nanos now, const Content& content) {
    if (recorder_) recorder_->write(kind, now, content);
  }

  std::function<void(const std::string& line)> say_;
  std::string settings_text_;
  Companion companion_;
  std::optional<Recorder> recorder_;  ///< A full disk ends the recording, not the dive.
};

struct Replayed {
  std::size_t decisions = 0;
  std::size_t differing = 0;
  std::string first_difference;  ///< "file:line"
};

/// Repeats a recording's calls, and compares each decision with the one recorded.
Replayed replay_session(const files::Path& recording, const Companion::Outlets& outlets,
                        const std::function<void(Nanos now, const Companion&)>& after_step);

}  // namespace truekeel::live
