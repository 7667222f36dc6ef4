#include <csignal>
#include <iostream>

#include "node.hpp"
#include "terminal/arguments.hpp"
#include "terminal/program.hpp"
#include "truekeel/core/error.hpp"

namespace truekeel::ros2 {
namespace {

void check_sensors(const Options& options, const guard::Vehicle& vehicle) {
  if (!options.ranges.empty() && options.ranges.size() != vehicle.beams.size()) {
    throw InputError("--ranges names " + std::to_string(options.ranges.size()) + " topics, but " +
                     options.guard + " has " + std::to_string(vehicle.beams.size()) + " beams");
  }
  if (options.setup.joints && vehicle.arm.empty()) {
    throw InputError("--joints does not apply: " + options.guard + " has no arm");
  }
  const auto missing = [&](const std::string& loss) {
    if (options.allow_missing_sensors || options.gate.shadow) return terminal::show_warning(loss);
    throw InputError(loss + "; name the topics, or give --allow-missing-sensors");
  };
  if (options.ranges.empty() && !vehicle.beams.empty()) {
    missing("without --ranges the guard does not look ahead");
  }
  if (!options.setup.joints && !vehicle.arm.empty()) {
    missing("without --joints the arm is taken to stay as the vehicle file has it");
  }
}

void run(int argc, char** argv) {
  const terminal::Usage usage{
      std::string(live::guard_program),
      "Gates a ROS 2 rover's velocity commands, and stops it before it tips.", "guard",
      describe<Options>()};
  const auto arguments = terminal::parse_arguments(argc, argv, usage);
  if (!arguments) return;
  Options options = read_options(arguments->options);
  if (options.record.empty()) options.record = live::new_recording_path("ros2");
  const auto model = guard::load_model(options.guard);
  check_sensors(options, model->vehicle);

  // Losing the terminal must not end the guard with a command under way.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGHUP, [](int) { std::raise(SIGTERM); });
  Node node(options, *model);
  std::cout << "Recording to " << options.record << '\n' << std::flush;
  while (!terminal::interrupted()) node.spin_once();
}

}  // namespace
}  // namespace truekeel::ros2

int main(int argc, char** argv) {
  return truekeel::terminal::run_program(truekeel::live::guard_program,
                                         [&] { truekeel::ros2::run(argc, argv); });
}
