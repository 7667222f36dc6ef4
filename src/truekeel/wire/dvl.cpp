#include "truekeel/wire/dvl.hpp"

#include "truekeel/core/error.hpp"
#include "truekeel/files/json.hpp"

namespace truekeel::wire {
namespace {

double number_within(const Value& value, double low, double high) {
  const double number = value.as_number();
  if (number < low || number > high) value.refuse("is out of range");
  return number;
}

std::optional<Nanos> stamp(const Value* microseconds) {
  if (microseconds == nullptr) return std::nullopt;
  return std::llround(number_within(*microseconds, 0, 9e15)) * 1000;
}

DvlVelocity velocity_report(const Value& report) {
  DvlVelocity result;
  result.velocity = {report.at("vx").as_number(), report.at("vy").as_number(),
                     report.at("vz").as_number()};
  result.valid = report.at("velocity_valid").as_flag();
  result.sigma = report.at("fom").as_number();
  const Value* altitude = report.find("altitude");
  if (altitude != nullptr && altitude->is_numeric() && altitude->as_number() > 0) {
    result.altitude = altitude->as_number();
  }
  result.since_previous = std::llround(number_within(report.at("time"), 0, 1e10) * 1e6);
  result.measured_at = stamp(report.find("time_of_validity"));
  result.sent_at = stamp(report.find("time_of_transmission"));
  return result;
}

}  // namespace

DvlLine parse_dvl_line(std::string_view line) {
  if (line.size() > longest_dvl_line) return {};
  try {
    const Value report = files::parse_json(line, "DVL");
    const Value* typed = report.find("type");  // The first protocol had velocity reports alone.
    const std::string type = typed != nullptr ? typed->as_text() : "velocity";
    if (type != "velocity" && type != "velocity_water")
      return {report.find("vx") == nullptr, std::nullopt};
    DvlVelocity velocity = velocity_report(report);
    velocity.water_track = type == "velocity_water";
    return {true, velocity};
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace truekeel::wire
