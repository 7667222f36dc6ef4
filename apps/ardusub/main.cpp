#include <csignal>
#include <cstdio>

#include "terminal/arguments.hpp"
#include "terminal/program.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/live/ardusub/order.hpp"
#include "truekeel/live/ardusub/service.hpp"
#include "truekeel/live/ardusub/session.hpp"
#include "truekeel/pilot/gains.hpp"
#include "truekeel/urdf/urdf.hpp"

namespace truekeel {
namespace {

struct Options {
  Value vehicle;
  std::string with{pilot::all_controllers().front().name};
  bool shadow = false;
  live::Connections connections;
  Value set = Value::table();

  void declare(Fields& f) {
    f.required({"vehicle"});
    f.source("vehicle", vehicle, "A vehicle's preset or file");
    f.text("with", with, "A controller or a file of gains");
    f.flag("shadow", shadow, "Decide and record, but never command");
    connections.declare(f);
    f.raw("set", set, "Change a setting, as in hold_button=3 or box.distance=1");
  }
};

live::CompanionSettings settings_of(const Options& options) {
  Value typed = Value::table({{"vehicle", options.vehicle}, {"shadow", options.shadow}});
  typed.merge(options.set);
  Value with = options.with;
  with.origin.place = "--with";
  Value defaults = Value::table();
  defaults.set("pilot.controller", pilot::gains_for(with, typed.at("vehicle")));
  auto settings = files::load<live::CompanionSettings>(defaults, typed);
  urdf::resolve(settings.vehicle);
  return settings;
}

void run(int argc, char** argv) {
  const terminal::Usage usage{
      std::string(live::ardusub_program),
      "Holds an ArduSub vehicle's station with a DVL. Orders: " + std::string(live::order_help),
      "vehicle", describe<Options>()};
  const auto arguments = terminal::parse_arguments(argc, argv, usage);
  if (!arguments) return;
  Options options;
  from_value(arguments->options, options);

  std::signal(SIGPIPE, SIG_IGN);  // A lost terminal is no reason to let go of the vehicle.
  const auto say = [](const std::string& line) {
    std::puts(line.c_str());
    std::fflush(stdout);
  };
  live::serve_ardusub(settings_of(options), options.connections, say, terminal::interrupted);
}

}  // namespace
}  // namespace truekeel

int main(int argc, char** argv) {
  return truekeel::terminal::run_program(truekeel::live::ardusub_program,
                                         [&] { truekeel::run(argc, argv); });
}
