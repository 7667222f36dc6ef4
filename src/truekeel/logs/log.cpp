#include "truekeel/logs/log.hpp"

#include "truekeel/core/error.hpp"
#include "truekeel/logs/formats.hpp"
#include "truekeel/logs/mounting.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs {
namespace {

const Format& format_of(const Log& log) {
  if (log.files.empty()) throw InputError(log.name + ": a log needs at least one file");
  return logs::format_of(log.files[0]);
}

void warn_of_idle_options(const Log& log, const Format& format, Collector& collector) {
  const Options& options = collector.options();
  for (const auto& [name, given] : {std::pair{"topic", !options.topic.empty()},
                                    {"columns", !options.columns.empty()},
                                    {"units", !options.units.empty()},
                                    {"rate", options.rate.has_value()}}) {
    if (!given || is_listed(name, format.options)) continue;
    collector.warn(log.name + ": --" + name + " does not apply to this format (" +
                   std::string(format.name) + ")");
  }
}

}  // namespace

Summary read_blocks(const Log& log, const Options& options, const Wanted& wanted,
                    const std::function<void(const Trace& block)>& consume) {
  const Format& format = format_of(log);
  Collector collector(log, options, wanted, consume);
  collector.summary.format = format.name;
  warn_of_idle_options(log, format, collector);
  format.read(log, collector);
  return collector.finish();
}

Loaded read_log(const Log& log, const Options& options, const Wanted& wanted) {
  Trace trace;
  Summary summary = read_blocks(log, options, wanted, [&](const Trace& block) {
    for (const Stream& rows : block.streams) {
      if (rows.size() == 0) continue;
      Stream* stream = trace.find(rows.name);
      if (stream == nullptr) stream = &trace.add(rows.name, rows.channels);
      stream->stamps.insert(stream->stamps.end(), rows.stamps.begin(), rows.stamps.end());
      stream->values.insert(stream->values.end(), rows.values.begin(), rows.values.end());
    }
    trace.events.insert(trace.events.end(), block.events.begin(), block.events.end());
  });
  return {std::move(trace), std::move(summary)};
}

std::optional<Mounting> find_mounting(const Log& log, const Options& options) {
  if (!options.mount.empty()) return Mounting{parse_mounting(options.mount), "--mount"};
  const Format& format = format_of(log);
  return format.mounting != nullptr ? format.mounting(log, options) : std::nullopt;
}

}  // namespace truekeel::logs
