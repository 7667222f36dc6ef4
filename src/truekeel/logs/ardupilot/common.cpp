#include "truekeel/logs/ardupilot/common.hpp"

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/units.hpp"
#include "truekeel/logs/formats.hpp"
#include "truekeel/logs/mounting.hpp"

namespace truekeel::logs {
namespace ardupilot {

std::optional<Nanos> from_microseconds(double time) {
  if (!(time >= 0 && time < 4.6e15)) return std::nullopt;  // Below 2^53, so it is exact.
  return std::llround(time) * 1000;
}

Vec2 LocalGrid::north_east(double latitude_deg, double longitude_deg) {
  constexpr double equator_radius = 6378137;
  constexpr double eccentricity_squared = 6.69437999014e-3;
  const Vec2 here(radians(latitude_deg), radians(longitude_deg));
  if (!origin_) origin_ = here;
  const double w = 1 - eccentricity_squared * square(std::sin(origin_->x()));
  const double normal_radius = equator_radius / std::sqrt(w);
  return {(here.x() - origin_->x()) * normal_radius * (1 - eccentricity_squared) / w,
          wrap_angle(here.y() - origin_->y()) * normal_radius * std::cos(origin_->x())};
}

void set_parameter(Summary& summary, std::string_view name, double value) {
  constexpr std::size_t most_parameters = 4096;
  if (summary.parameters.keys().size() < most_parameters)
    summary.parameters[printable(name)] = value;
}

std::string chosen_imu(const Log& log, const Options& options,
                       const std::vector<std::string>& sources) {
  if (options.topic.empty()) return sources[0];
  const std::vector<std::string> chosen = chosen_topics(options, "imu");
  if (options.topic.size() == 1 && chosen.size() == 1 && std::ranges::count(sources, chosen[0]) > 0)
    return chosen[0];
  throw InputError(log.name + ": --topic must be one of " + join(sources));
}

}  // namespace ardupilot

std::vector<std::string> ardupilot_offers(const Path& /*path*/, const Options& /*options*/) {
  return {"imu", "dvl", "attitude", "rates", "velocity", "depth", "fix", "pwm"};
}

std::optional<Mounting> ardupilot_mounting(const Log& /*log*/, const Options& /*options*/) {
  // The autopilot turns its sensors into the body's axes before it logs them.
  return Mounting{parse_mounting("forward,right,down"), "ArduPilot"};
}

}  // namespace truekeel::logs
