#pragma once

#include <functional>
#include <optional>

#include "truekeel/guard/guard.hpp"
#include "truekeel/live/recorder.hpp"

namespace truekeel::live {

inline constexpr std::string_view guard_program = "truekeel-ros2";

/// How a live run departs from its guard file. It is the first record of a recording.
struct GuardSetup {
  std::string with = "combined";
  std::vector<double> mount;  ///< Empty for the guard file's.
  bool ranges = false;
  bool joints = false;

  std::shared_ptr<const guard::Model> applied_to(guard::Model model) const;
  void declare(Fields& f);
};

/// A guard whose every call is recorded, so that `repeat` comes to the same decisions.
class RecordedGuard {
 public:
  RecordedGuard(const guard::Model& model, const GuardSetup& setup, const files::Path& recording);

  void push(const guard::ImuSample& sample);
  void push(const guard::RangeSample& sample);
  void push(const guard::JointSample& sample);
  void push(const guard::Velocity& sent);
  const guard::Verdict& step(Nanos now);
  guard::Velocity gate(const guard::Velocity& command);
  void reset();
  void allow_recovery();

  const guard::Guard& guard() const { return guard_; }
  /// Why recording has ended, if it has just now. A full disk must not take the guard down.
  std::optional<std::string> flush();

 private:
  void record(std::string_view kind, Nanos time, std::initializer_list<double> numbers = {});

  guard::Guard guard_;
  std::optional<Recorder> recorder_;
  Nanos now_ = 0;
  guard::Verdict recorded_;
};

/// Makes on `guard` the call that a record stands for. Throws InputError for an unknown record.
void repeat(const Record& record, guard::Guard& guard);

}  // namespace truekeel::live
