#pragma once

#include "truekeel/logs/collector.hpp"

// What ArduPilot's two logs share.
namespace truekeel::logs::ardupilot {

inline constexpr std::size_t pwm_channels = 8;

/// Nothing for a time that no stamp can hold.
std::optional<Nanos> from_microseconds(double time);

/// Latitude and longitude as metres north and east of the first pair, on the WGS 84 ellipsoid.
class LocalGrid {
 public:
  Vec2 north_east(double latitude_deg, double longitude_deg);

 private:
  std::optional<Vec2> origin_;
};

void set_parameter(Summary& summary, std::string_view name, double value);

/// The one of `sources` that --topic names, or else the first. Throws InputError for another name.
std::string chosen_imu(const Log& log, const Options& options,
                       const std::vector<std::string>& sources);

}  // namespace truekeel::logs::ardupilot
