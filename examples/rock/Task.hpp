#pragma once

#include <optional>
#include <tip_guard/TaskBase.hpp>
#include <truekeel/guard/guard.hpp>

namespace tip_guard {

/// The guard as a ROCK task. It has been tested against stand-ins for ROCK's types, not in ROCK.
class Task : public TaskBase {
 public:
  using TaskBase::TaskBase;

  bool configureHook() override;
  bool startHook() override;
  void updateHook() override;
  void stopHook() override;

 private:
  std::shared_ptr<const truekeel::guard::Model> model_;
  std::optional<truekeel::guard::Guard> guard_;
  truekeel::guard::Velocity command_;
  truekeel::Nanos command_time_ = 0;
};

}  // namespace tip_guard
