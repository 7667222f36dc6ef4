#pragma once

// Stand-ins for ROCK's types and for the class that oroGen would generate from tip_guard.orogen.
// They have only what Task.cpp uses. None of this is ROCK's code.

#include <Eigen/Core>
#include <cstdint>
#include <deque>
#include <string>

namespace base {

struct Time {
  std::int64_t microseconds = 0;
  std::int64_t toMicroseconds() const { return microseconds; }
};

using Vector3d = Eigen::Matrix<double, 3, 1, Eigen::DontAlign>;

namespace samples {
struct IMUSensors {
  Time time;
  Vector3d acc, gyro, mag;
};
}  // namespace samples

namespace commands {
struct Motion2D {
  double translation = 0;
  double rotation = 0;
};
}  // namespace commands

}  // namespace base

namespace RTT {

enum FlowStatus { NoData, OldData, NewData };

template <class T>
struct InputPort {
  std::deque<T> buffer;

  FlowStatus read(T& sample, bool /*copy_old_data*/) {
    if (buffer.empty()) return OldData;
    sample = buffer.front();
    buffer.pop_front();
    return NewData;
  }
};

template <class T>
struct OutputPort {
  T last;
  void write(const T& sample) { last = sample; }
};

template <class T>
struct Property {
  T value;
  const T& get() const { return value; }
};

}  // namespace RTT

namespace tip_guard {

class TaskBase {
 public:
  enum States { RUNNING, SLOWED, HALTED };

  virtual ~TaskBase() = default;
  virtual bool configureHook() { return true; }
  virtual bool startHook() { return true; }
  virtual void updateHook() {}
  virtual void stopHook() {}

  States state() const { return state_; }
  void state(States next) { state_ = next; }

  RTT::Property<std::string> _guard_file;
  RTT::Property<bool> _imu_only{false};
  RTT::Property<double> _command_timeout{0.5};
  RTT::InputPort<base::samples::IMUSensors> _imu_samples;
  RTT::InputPort<base::commands::Motion2D> _motion_command_in;
  RTT::InputPort<bool> _reset;
  RTT::OutputPort<base::commands::Motion2D> _motion_command;

 private:
  States state_ = RUNNING;
};

}  // namespace tip_guard
