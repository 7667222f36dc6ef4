#include "Task.hpp"

#include <truekeel/core/error.hpp>

namespace tip_guard {

using namespace truekeel;

// oroGen turns an exception in a hook into the task's exception state.
bool Task::configureHook() {
  if (!TaskBase::configureHook()) return false;
  guard::Model model = *guard::load_model(_guard_file.get());
  if (!_imu_only.get() && !(model.vehicle.beams.empty() && model.vehicle.arm.empty())) {
    throw InputError(_guard_file.get() +
                     ": has range beams or an arm, for which this task has no ports; set imu_only "
                     "to do without them");
  }
  model.vehicle.beams.clear();
  model.vehicle.arm.clear();
  model_ = std::make_shared<guard::Model>(std::move(model));
  return true;
}

bool Task::startHook() {
  guard_.emplace(model_);
  command_ = {};
  return TaskBase::startHook();
}

void Task::updateHook() {
  TaskBase::updateHook();
  const Nanos now = steady_now();
  for (base::samples::IMUSensors imu; _imu_samples.read(imu, false) == RTT::NewData;) {
    guard_->push(guard::ImuSample{imu.time.toMicroseconds() * 1000, imu.gyro, imu.acc});
  }
  for (base::commands::Motion2D motion; _motion_command_in.read(motion, false) == RTT::NewData;) {
    command_ = {motion.translation, motion.rotation};
    command_time_ = now;
  }
  if (bool reset = false; _reset.read(reset, false) == RTT::NewData && reset) {
    guard_->reset();
    command_ = {};
  }
  if (to_seconds(now - command_time_) > _command_timeout.get()) command_ = {};

  const guard::Level level = guard_->step(now).level;
  const guard::Velocity allowed = guard_->gate(command_);
  base::commands::Motion2D motion;
  motion.translation = allowed.forward;
  motion.rotation = allowed.turn;
  _motion_command.write(motion);

  const States next = level == guard::Level::stop   ? HALTED
                      : level == guard::Level::slow ? SLOWED
                                                    : RUNNING;
  if (state() != next) state(next);
}

void Task::stopHook() {
  _motion_command.write(base::commands::Motion2D());
  TaskBase::stopHook();
}

}  // namespace tip_guard
