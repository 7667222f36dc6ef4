#include "truekeel/commands/logs/reading.hpp"

namespace truekeel::commands {

logs::Wanted any_stream() {
  return {.optional = {"imu", "dvl", "water", "attitude", "rates", "velocity", "depth", "fix",
                       "pwm", "range", "command", "joints"},
          .only_looking = true};
}

Table stream_table(const logs::Summary& summary) {
  Table table{"", {"Stream", "Samples", "Rate (Hz)", "Span (s)", "Gaps", "Duplicates"}, {}};
  for (const logs::StreamSummary& stream : summary.streams) {
    table.rows.push_back({stream.name, stream.samples, stream.rate_hz,
                          to_seconds(stream.last_stamp - stream.first_stamp), stream.gaps,
                          stream.duplicates});
  }
  return table;
}

void add_warnings(const logs::Summary& summary, const Context& context, Result& result) {
  Value& warnings = result.json["warnings"];
  if (warnings.is(Value::Kind::none)) warnings = Value::list();
  for (const std::string& warning : summary.warnings) {
    warnings.push(warning);
    context.warn(warning);
  }
}

}  // namespace truekeel::commands
