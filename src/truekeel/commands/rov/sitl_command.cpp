#include <fmt/format.h>

#include "truekeel/commands/command.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/live/socket.hpp"
#include "truekeel/sim/rov/sitl.hpp"
#include "truekeel/urdf/urdf.hpp"

namespace truekeel::commands {
namespace {

struct Options {
  int port = 9002;
  std::string host = "127.0.0.1";
  Value vehicle = "bluerov2-heavy";
  std::string dvl;
  std::int64_t seed = 0;
  Value set = Value::table();

  void declare(Fields& f) {
    f.integer("port", port, "", {0, 65535}, "UDP port for ArduPilot; 0 takes a free one");
    f.text("host", host, "The address to listen on");
    f.source("vehicle", vehicle, "A vehicle's preset or file");
    f.text("dvl", dvl, "TCP [HOST:]PORT on which to play a Water Linked DVL");
    f.integer("seed", seed, "", {0}, "Decides the sea, the DVL's noise and the model errors");
    f.raw("set", set, "Change a setting, as in sea=swell or vehicle.arm=reach-alpha-5");
  }
};

Result sitl(const Options& options, const Context& context) {
  auto settings = files::load<sim::rov::SitlSettings>(
      Value::table({{"vehicle", options.vehicle}, {"sea", "still"}}), options.set);
  urdf::resolve(settings.vehicle);
  sim::rov::SitlPhysics physics(std::move(settings), options.seed);
  live::UdpSocket socket(
      live::parse_address(fmt::format("{}:{}", options.host, options.port), "--host"));
  std::optional<live::LineServer> dvl;
  if (!options.dvl.empty()) dvl.emplace(live::parse_address(options.dvl, "--dvl"));
  fmt::print(stderr, "Listening for ArduPilot on {}{}\n", live::address_text(socket.address()),
             dvl ? ", with a DVL on " + live::address_text(dvl->address()) : "");

  while (!context.is_cancelled || !context.is_cancelled()) {
    live::wait_for_input({socket.descriptor()}, nanos_per_second / 5);
    const auto datagram = socket.receive();
    const auto reply = datagram ? physics.answer(datagram->bytes) : std::nullopt;
    if (!reply) continue;
    const std::string dvl_lines = physics.take_dvl_lines();
    if (dvl && !dvl_lines.empty()) dvl->send(dvl_lines);
    socket.send(*reply, datagram->sender);
  }

  Result result;
  result.json = Value::table({{"frames", physics.frames()},
                              {"restarts", physics.restarts()},
                              {"simulated_s", physics.truth().time}});
  result.lines.push_back(
      fmt::format("{} frames, {} restarts", physics.frames(), physics.restarts()));
  return result;
}

}  // namespace

Command sitl_command() {
  return make_command<Options, sitl>("sitl", "",
                                     "Be the physics behind ArduPilot's simulator, until Ctrl-C");
}

}  // namespace truekeel::commands
