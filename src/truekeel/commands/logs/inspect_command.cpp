#include <fmt/format.h>

#include <map>

#include "truekeel/commands/logs/reading.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/files/csv.hpp"
#include "truekeel/logs/mounting.hpp"
#include "truekeel/report/series.hpp"

namespace truekeel::commands {
namespace {

constexpr std::size_t most_breaks = 100;

struct Options {
  std::string log;
  logs::Options reading;
  bool plot = false;
  std::string out;

  void declare(Fields& f) {
    f.path("log", log, "A log, or a folder of them");
    f.required({"log"});
    reading.declare(f);
    f.flag("plot", plot, "Plot every stream in out/inspect/report.html");
    f.path("out", out, "Plot into this folder instead");
  }
};

void break_before(double time, report::Series& series) {
  const auto index =
      std::ranges::find_if(series.x, [&](double x) { return x >= time; }) - series.x.begin();
  series.x.insert(series.x.begin() + index, time);
  series.y.insert(series.y.begin() + index, NAN);
}

/// Every channel of a log of any length, thinned as it is read.
class Plots {
 public:
  void add(const Trace& block) {
    for (const Stream& stream : block.streams) {
      if (stream.size() == 0) continue;
      if (!start_) start_ = stream.stamps[0];
      Lines& lines = streams_[stream.name];
      lines.channels = stream.channels;
      lines.keepers.resize(stream.width(), report::PeakKeeper(6000));
      for (std::size_t i = 0; i < stream.values.size(); ++i) {
        if (!std::isfinite(stream.values[i])) continue;
        lines.keepers[i % stream.width()].add(
            to_seconds(stream.stamps[i / stream.width()] - *start_), stream.values[i]);
      }
    }
  }

  /// One plot for each unit of each stream.
  void draw(const logs::Summary& summary, std::span<const Event> breaks, report::Page& page) const {
    for (const logs::StreamSummary& stream : summary.streams) {
      const Lines& lines = streams_.at(stream.name);
      std::vector<report::Plot> plots;
      for (std::size_t j = 0; j < lines.channels.size(); ++j) {
        report::Series series = lines.keepers[j].series(lines.channels[j].name);
        if (series.x.empty()) continue;
        if (plots.empty() || plots.back().y_label != lines.channels[j].unit) {
          plots.push_back({.title = stream.name, .y_label = lines.channels[j].unit});
        }
        plots.back().series.push_back(std::move(series));
      }
      for (report::Plot& plot : plots) {
        for (const Event& event : breaks) {
          if (!event.text.starts_with(stream.name)) continue;
          plot.x_marks.push_back({event.kind, to_seconds(event.time - *start_)});
          for (report::Series& series : plot.series) break_before(plot.x_marks.back().at, series);
        }
        page.add(std::move(plot));
      }
    }
  }

 private:
  struct Lines {
    std::vector<Channel> channels;
    std::vector<report::PeakKeeper> keepers;
  };

  std::optional<Nanos> start_;
  std::map<std::string, Lines> streams_;
};

struct Findings {
  logs::Summary summary;
  std::optional<logs::Mounting> mounting;
  std::vector<Event> breaks;

  /// The IMU, where there is one.
  const logs::StreamSummary& main_stream() const { return summary.streams[0]; }
  bool has_imu() const { return main_stream().name == "imu"; }
};

Findings examine(const logs::Log& log, const Options& options, const Context& context,
                 Plots* plots) {
  Findings found;
  found.summary = logs::read_blocks(log, options.reading, any_stream(), [&](const Trace& block) {
    context.progress({}, 0);
    for (const Event& event : block.events) {
      if (found.breaks.size() < most_breaks) found.breaks.push_back(event);
    }
    if (plots != nullptr) plots->add(block);
  });
  if (!found.has_imu()) return found;
  found.mounting = logs::find_mounting(log, options.reading);
  if (!options.reading.mount.empty()) {
    logs::check_upright(log.name, found.summary.mean_accel, found.mounting->R_BS);
  }
  return found;
}

Value stream_json(const logs::StreamSummary& stream) {
  return Value::table({{"stream", stream.name},
                       {"source", stream.source},
                       {"samples", stream.samples},
                       {"rate_hz", stream.rate_hz},
                       {"first_stamp_ns", stream.first_stamp},
                       {"last_stamp_ns", stream.last_stamp},
                       {"gaps", stream.gaps},
                       {"duplicates", stream.duplicates}});
}

Value run_json(const logs::Log& log, const Findings& found) {
  Value json = Value::table({{"log", log.name}, {"format", found.summary.format}});
  json.merge(stream_json(found.main_stream()));
  json["mean_accel"] = found.has_imu() ? Value::list(found.summary.mean_accel) : Value();
  json["mount"] = found.mounting ? logs::mounting_text(found.mounting->R_BS) : Value();
  json["streams"] = Value::list();
  for (const auto& stream : found.summary.streams) json["streams"].push(stream_json(stream));
  json["breaks"] = Value::list();
  for (const Event& event : found.breaks) {
    json["breaks"].push(
        Value::table({{"time_ns", event.time}, {"kind", event.kind}, {"text", event.text}}));
  }
  json["contents"] = Value::list(found.summary.contents);
  return json;
}

std::vector<std::string> explanation(const Findings& found) {
  std::vector<std::string> lines{fmt::format("Read as {}; the first stamp is {} s.",
                                             found.summary.format,
                                             files::seconds_text(found.main_stream().first_stamp))};
  for (const auto& stream : found.summary.streams)
    lines.push_back(stream.name + ": " + stream.source);
  if (!found.has_imu()) return lines;
  const Vec3& mean = found.summary.mean_accel;
  lines.push_back(fmt::format("Mean acceleration in the IMU's axes: {:.2f}, {:.2f}, {:.2f} m/s^2.",
                              mean.x(), mean.y(), mean.z()));
  lines.push_back(found.mounting ? fmt::format("Mounting: {}, from {}.",
                                               logs::mounting_text(found.mounting->R_BS),
                                               found.mounting->source)
                                 : "The log does not say how the IMU is mounted; --mount can.");
  return lines;
}

Result inspect_run(const logs::Log& log, const Options& options, const Context& context) {
  const bool plotted = options.plot || !options.out.empty();
  Plots plots;
  const Findings found = examine(log, options, context, plotted ? &plots : nullptr);
  Result result{run_json(log, found), {stream_table(found.summary)}, explanation(found)};
  add_warnings(found.summary, context, result);
  if (!plotted) return result;

  const logs::StreamSummary& stream = found.main_stream();
  report::Page page{log.name,
                    found.summary.format,
                    {{"Samples", stream.samples, "", stream.name},
                     {"Rate", stream.rate_hz, "Hz"},
                     {"Gaps", stream.gaps},
                     {"Duplicates", stream.duplicates}}};
  page.add(report::Heading{"Signals"});
  plots.draw(found.summary, found.breaks, page);
  page.add(report::Heading{"How it was read"});
  page.add(result.tables[0]);
  for (const std::string& line : result.lines) page.add(report::Paragraph{line});
  for (const std::string& warning : found.summary.warnings) page.add(report::Paragraph{warning});
  write_report(files::Path(options.out.empty() ? "out/inspect" : options.out) / "report.html", page,
               result);
  return result;
}

Result inspect_runs(std::span<const logs::Log> runs, const Options& options,
                    const Context& context) {
  Result result;
  Table table{"", {"Run", "Stream", "Samples", "Rate (Hz)", "Gaps", "Duplicates"}, {}};
  logs::StreamSummary total;
  Vec3 accel_sum = Vec3::Zero();
  double imu_samples = 0;
  for (const logs::Log& log : runs) {
    const Findings found = examine(log, options, context, nullptr);
    const logs::StreamSummary& stream = found.main_stream();
    table.rows.push_back(
        {log.name, stream.name, stream.samples, stream.rate_hz, stream.gaps, stream.duplicates});
    result.json["runs"].push(run_json(log, found));
    add_warnings(found.summary, context, result);
    if (total.samples == 0) total = {stream.name, options.log, 0, stream.first_stamp};
    total.last_stamp = stream.last_stamp;
    total.samples += stream.samples;
    total.gaps += stream.gaps;
    total.duplicates += stream.duplicates;
    const auto weight = static_cast<double>(stream.samples);
    total.rate_hz += (stream.rate_hz - total.rate_hz) * weight / static_cast<double>(total.samples);
    accel_sum += found.summary.mean_accel * weight;
    imu_samples += found.has_imu() ? weight : 0;
  }
  result.json.merge(stream_json(total));
  result.json["mean_accel"] =
      imu_samples > 0 ? Value::list(Vec3(accel_sum / imu_samples)) : Value();
  result.tables.push_back(std::move(table));
  result.lines.push_back(fmt::format("{} runs with {} samples.", runs.size(), total.samples));
  return result;
}

Result inspect(const Options& options, const Context& context) {
  if (options.plot || !options.out.empty()) {
    return inspect_run(logs::find_log(options.log, options.reading, any_stream()), options,
                       context);
  }
  const std::vector<logs::Log> runs =
      logs::find_logs({&options.log, 1}, options.reading, any_stream());
  return runs.size() == 1 ? inspect_run(runs[0], options, context)
                          : inspect_runs(runs, options, context);
}

}  // namespace

Command inspect_command() {
  return make_command<Options, inspect>("inspect", "log",
                                        "Say what a log holds and how it is read");
}

}  // namespace truekeel::commands
