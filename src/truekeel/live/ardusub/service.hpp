#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "truekeel/live/ardusub/settings.hpp"

namespace truekeel::live {

/// Where a live run meets the world.
struct Connections {
  enum class Clock : std::uint8_t { steady, autopilot };

  std::string listen = "127.0.0.1:14551";
  std::string connect;
  std::string dvl;
  std::string orders;
  std::string record;
  Clock clock = Clock::steady;

  void declare(Fields& f);
};

/// Runs a companion on sockets and standard input until `should_stop`. However it ends, a vehicle
/// that it was flying is left on neutral.
void serve_ardusub(const CompanionSettings& settings, const Connections& connections,
                   const std::function<void(const std::string& line)>& say,
                   const std::function<bool()>& should_stop);

}  // namespace truekeel::live
