#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include "truekeel/core/time.hpp"

// The JSON lines of a Water Linked DVL (TCP port 16171). Axes are forward, right, down; units SI.
namespace truekeel::wire {

struct DvlVelocity {
  std::array<double, 3> velocity{};  ///< Meaningless, and often zero, unless `valid`.
  bool valid = false;
  bool water_track = false;  ///< Against the water, not the ground.
  double sigma = NAN;        ///< The figure of merit.
  double altitude = NAN;     ///< NaN without bottom lock.
  Nanos since_previous = 0;
  /// On the DVL's Unix clock. Protocols before json_v3 have neither.
  std::optional<Nanos> measured_at, sent_at;
};

struct DvlLine {
  bool understood = false;              ///< False for anything but a well-formed report.
  std::optional<DvlVelocity> velocity;  ///< Empty for dead reckoning and for replies to commands.
};

inline constexpr std::size_t longest_dvl_line = 16384;

/// Allocates, but does not throw on bad input.
DvlLine parse_dvl_line(std::string_view line);

}  // namespace truekeel::wire
