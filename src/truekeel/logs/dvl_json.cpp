#include "truekeel/core/error.hpp"
#include "truekeel/logs/formats.hpp"
#include "truekeel/wire/dvl.hpp"

namespace truekeel::logs {

void read_dvl_json(const Log& log, Collector& collector) {
  Outlet* bottom = collector.open("dvl", "velocity reports");
  Outlet* water = collector.open("water", "velocity_water reports");
  collector.summary.contents = {"DVL reports"};
  Lines lines(log.files[0]);
  Nanos stamp = 0;
  std::string previous;
  for (std::string_view line; lines.next(line);) {
    if (line.find_first_not_of(" \t") == std::string_view::npos) continue;
    const wire::DvlLine parsed = wire::parse_dvl_line(line);
    if (!parsed.understood) {
      // A capture of the socket starts and ends anywhere.
      const bool lacks_start =
          lines.number() == 1 && !(line.starts_with('{') && line.find("\"time\"") != line.npos);
      if (!lacks_start && !lines.unfinished()) {
        throw InputError(
            lines.place() +
            ": each line must be one JSON report of a Water Linked DVL, of at most 16 KiB");
      }
      collector.warn(lines.place() + ": an incomplete report is left out");
    }
    if (!parsed.velocity) continue;
    const wire::DvlVelocity& report = *parsed.velocity;
    // Some loggers repeat their last line, whose interval must not count again. A measured interval
    // never recurs to the nanosecond; a round one, from a simulator, may.
    const bool repeated = line == previous && report.since_previous % 1000 != 0;
    previous = line;
    stamp = std::min(report.measured_at.value_or(stamp + (repeated ? 0 : report.since_previous)),
                     latest_stamp + 1);
    const auto speed = [&](int axis) { return report.valid ? report.velocity[axis] : NAN; };
    if (Outlet* out = report.water_track ? water : bottom) {
      out->push(stamp, {speed(0), speed(1), speed(2), report.sigma, report.altitude});
    }
  }
}

}  // namespace truekeel::logs
