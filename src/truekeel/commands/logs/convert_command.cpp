#include <fmt/format.h>

#include <set>

#include "truekeel/commands/logs/reading.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/logs/clean_csv.hpp"
#include "truekeel/logs/mounting.hpp"

namespace truekeel::commands {
namespace {

struct Options {
  std::string log;
  std::string out;
  logs::Options reading;
  std::vector<std::string> streams;
  std::optional<double> resample;

  void declare(Fields& f) {
    f.path("log", log, "The log to read");
    f.path("out", out, "The CSV file to write");
    f.required({"log", "out"});
    reading.declare(f);
    const std::vector<std::string> known = any_stream().optional;
    f.texts("streams", streams,
            "Of " + join(known) + ". By default the IMU alone, or all if there is a DVL or no IMU");
    for (const std::string& name : streams) {
      f.require(std::ranges::count(known, name) > 0, "streams", "must be among " + join(known));
    }
    f.number("resample", resample, "Hz", {1, 2000},
             "Filter and resample the IMU to this rate, as the guard does");
  }
};

void check_output(const logs::Log& log, const files::Path& out) {
  std::error_code error;
  for (const files::Path& file : log.files) {
    if (equivalent(file, out, error))
      throw InputError("--out: " + out.string() + " is the log itself");
  }
  const std::set<files::Path> containers{".mcap", ".db3", ".bag", ".tlog", ".bin", ".BIN", ".json"};
  if (containers.contains(out.extension())) {
    throw InputError("--out: " + out.string() + " would hold CSV; name it .csv");
  }
}

Result convert(const Options& options, const Context& context) {
  logs::Wanted wanted = any_stream();
  if (!options.streams.empty()) wanted = {options.streams, {}, true};
  if (options.resample || !options.reading.mount.empty()) wanted.needed.emplace_back("imu");
  const logs::Log log = logs::find_log(options.log, options.reading, wanted);
  check_output(log, options.out);

  // The first pass checks the whole log, and finds the columns that the header must name.
  logs::CleanCsv csv;
  logs::Summary summary = logs::read_blocks(log, options.reading, wanted, [&](const Trace& block) {
    context.progress({}, 0);
    csv.survey(block);
  });
  std::vector<std::string> streams = names_of(summary.streams);
  Result result;
  if (options.streams.empty() && streams[0] == "imu" && std::ranges::count(streams, "dvl") == 0) {
    if (streams.size() > 1) {
      result.lines.push_back("--streams can add " + join(std::span(streams).subspan(1)) + ".");
    }
    streams.resize(1);
    summary.streams.resize(1);
  }
  logs::CleanCsv::Settings settings{streams, options.resample};
  if (!options.reading.mount.empty()) {
    settings.R_BS = logs::parse_mounting(options.reading.mount);
    logs::check_upright(log.name, summary.mean_accel, *settings.R_BS);
  } else if (const auto mounting =
                 streams[0] == "imu" ? logs::find_mounting(log, options.reading) : std::nullopt) {
    result.lines.push_back(fmt::format("The IMU keeps its own axes; by {} they are --mount {}.",
                                       mounting->source, logs::mounting_text(mounting->R_BS)));
  }

  csv.open(options.out, settings);
  logs::read_blocks(log, options.reading, {streams, {}, true}, [&](const Trace& block) {
    context.progress({}, 0);
    csv.write(block);
  });
  csv.commit();

  result.json =
      Value::table({{"out", options.out}, {"rows", csv.rows()}, {"streams", Value::list(streams)}});
  result.tables.push_back(stream_table(summary));
  add_warnings(summary, context, result);
  result.lines.push_back(fmt::format("Wrote {} rows to {}.", csv.rows(), options.out));
  return result;
}

}  // namespace

Command convert_command() {
  return make_command<Options, convert>("convert", "log", "Write a log as clean CSV in SI units");
}

}  // namespace truekeel::commands
