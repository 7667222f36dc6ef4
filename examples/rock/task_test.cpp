// Drives the task through stand-ins for ROCK's ports: level ground, a lurch, a reset, a silent IMU.
#include "Task.hpp"

#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <thread>
#include <truekeel/core/error.hpp>

namespace {

bool refuses_a_guard_with_beams(const char* file) {
  truekeel::guard::Model model = *truekeel::guard::load_model(file);
  model.vehicle.beams.push_back({.origin = {0.3, 0, 0.5}, .target = {1, 0}});
  tip_guard::Task task;
  task._guard_file.value =
      std::filesystem::temp_directory_path() / ("beams-" + std::to_string(getpid()) + ".guard");
  truekeel::guard::save_model(task._guard_file.value, model);
  bool refused = false;
  try {
    task.configureHook();
  } catch (const truekeel::InputError& error) {
    refused = std::string_view(error.what()).find("imu_only") != std::string_view::npos;
  }
  std::filesystem::remove(task._guard_file.value);
  return refused;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (!refuses_a_guard_with_beams(argv[1])) return 1;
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
