// Drives the task through stand-ins for ROCK's ports: level ground, a lurch, a reset, a silent IMU.
#include "Task.hpp"

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <thread>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  tip_guard::Task task;
  task._guard_file.value = argv[1];
  if (!task.configureHook() || !task.startHook()) return 1;

  std::int64_t microseconds = 0;
  double roll = 0;
  const auto drive = [&](double seconds, double roll_rate) {
    for (int i = 0; i < seconds * 100; ++i) {
      roll += roll_rate / 100;
      const base::Vector3d accel(0.2 * std::sin(i), 9.81 * std::sin(roll), 9.81 * std::cos(roll));
      task._imu_samples.buffer.push_back({{microseconds += 10000}, accel, {roll_rate, 0, 0}});
      task._motion_command_in.buffer.push_back({0.5, 0});
      task.updateHook();
    }
  };
  const auto expect = [&](tip_guard::Task::States state, double speed, const char* what) {
    if (task.state() == state && task._motion_command.last.translation == speed) return;
    std::cerr << "wrong after " << what << '\n';
    std::exit(1);
  };

  drive(4, 0);
  expect(tip_guard::Task::RUNNING, 0.5, "level ground");
  drive(1, 0.9);
  drive(1, -0.9);
  drive(2, 0);
  expect(tip_guard::Task::HALTED, 0, "a lurch");
  task._reset.buffer.push_back(true);
  drive(4, 0);
  expect(tip_guard::Task::RUNNING, 0.5, "a reset");
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  task.updateHook();
  expect(tip_guard::Task::HALTED, 0, "a silence");
  std::cout << "The task works against the stand-ins.\n";
}
