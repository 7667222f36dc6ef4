#include <algorithm>

#include "truekeel/commands/guard/guard_logs.hpp"
#include "truekeel/commands/logs/reading.hpp"
#include "truekeel/commands/navigate/navigate.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/csv.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/study/log_navigation.hpp"
#include "truekeel/urdf/urdf.hpp"

namespace truekeel::commands {
namespace {

struct Options {
  std::string log;
  std::string out = "out/track.csv";
  Value vehicle;
  bool smooth = false;
  std::string report;
  std::string save_calibration;
  std::string samples;
  logs::Options reading;
  Value set = Value::table();

  void declare(Fields& f) {
    f.required({"log"});
    f.path("log", log, "A log with DVL, attitude and depth, or a recording of truekeel-ardusub");
    f.path("out", out, "The track, as CSV");
    f.source("vehicle", vehicle, "A vehicle's preset or file, for its sensors and its hull");
    f.flag("smooth", smooth, "Use the samples after each moment as well as those before");
    f.path("report", report, "Also plot the track in this HTML file");
    f.path("save_calibration", save_calibration,
           "Write the sensors' errors as found, for navigator.calibration in a later dive");
    f.path("samples", samples, "Write a recording's samples and thrusts as CSV, for `identify`");
    reading.declare(f);
    f.raw("set", set, "Change a setting, as in sensors.dvl.noise=0.02");
  }
};

void refuse_shared_paths(const Options& options) {
  std::vector<files::Path> taken{
      std::filesystem::weakly_canonical(std::filesystem::absolute(options.log))};
  for (const std::string& path :
       {options.out, options.report, options.save_calibration, options.samples}) {
    if (path.empty()) continue;
    const files::Path place = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    if (std::ranges::count(taken, place) > 0)
      throw InputError(path + ": this would replace the log or another output");
    taken.push_back(place);
  }
}

Result describe_track(const Options& options, Stream track, std::span<const Event> said) {
  const TrackSummary summary = summarise(track);
  const std::span<const double> end = track.row(track.size() - 1).first(3);
  files::write_csv(options.out, track);

  Result result;
  result.json = Value::table({{"out", options.out},
                              {"rows", track.size()},
                              {"duration_s", summary.duration},
                              {"distance_m", summary.distance},
                              {"end_m", Value::list(end)},
                              {"end_sd_m", summary.end_sd},
                              {"without_lock_s", summary.unlocked}});
  result.tables.push_back({options.log,
                           {"Track", "Value"},
                           {{"Duration (s)", summary.duration},
                            {"Distance (m)", summary.distance},
                            {"North at the end (m)", end[0]},
                            {"East at the end (m)", end[1]},
                            {"Expected error there (m)", summary.end_sd},
                            {"Without bottom lock (s)", summary.unlocked}}});
  result.lines.push_back("Track: " + options.out);
  if (!options.report.empty())
    write_report(options.report, track_page(options.log, track, said), result);
  result.trace.streams.push_back(std::move(track));
  return result;
}

Result replay(const Options& options, const Context& context) {
  if (options.smooth || !options.vehicle.is(Value::Kind::none) || !options.set.keys().empty() ||
      !options.save_calibration.empty() || to_value(options.reading) != to_value(logs::Options()))
    throw InputError(options.log +
                     ": a recording is replayed as it ran; for anything else, write its --samples "
                     "and navigate those");
  ReplayedDive dive = replay_dive(options.log, !options.samples.empty(), context);
  if (dive.track.size() == 0)
    throw InputError(options.log + ": the autopilot's attitude and depth never arrived");

  if (!options.samples.empty()) {
    std::vector<const Stream*> streams;
    streams.reserve(dive.samples.streams.size());
    for (const Stream& stream : dive.samples.streams) streams.push_back(&stream);
    files::write_csv(options.samples, streams);
  }
  Result result = describe_track(options, std::move(dive.track), dive.said);
  const auto& [decisions, differing, first_difference] = dive.replayed;
  result.json["decisions"] = decisions;
  result.json["differing_decisions"] = differing;
  result.tables[0].rows.push_back({"Decisions replayed", decisions});
  result.tables[0].rows.push_back({"Unlike those recorded", differing});
  if (differing > 0)
    context.warn(first_difference +
                 ": the replay decides otherwise; was it another version or processor?");
  return result;
}

Result navigate(const Options& options, const Context& context) {
  refuse_shared_paths(options);
  if (live::recorded_by(options.log) == live::ardusub_program) return replay(options, context);
  if (!options.samples.empty())
    throw InputError(options.log + ": --samples is for recordings; `convert` reads other logs");

  auto settings = files::load<study::LogNavigationSettings>(
      Value::table({{"vehicle", options.vehicle}}), options.set);
  if (settings.vehicle) urdf::resolve(*settings.vehicle);
  study::Navigated navigated =
      navigate_log(options.log, options.reading, std::move(settings), options.smooth, context);
  // A log may be a folder, or one part of several.
  for (const std::string& path : {options.out, options.report, options.save_calibration})
    refuse_overwriting(path, {&navigated.log, 1});

  if (!options.save_calibration.empty())
    files::save(options.save_calibration, navigated.calibration);
  Result result = describe_track(options, std::move(navigated.track), {});
  result.json["used"] = Value::list(navigated.used);
  result.json["rejected"] = navigated.rejected;
  result.json["calibration"] = to_value(navigated.calibration);
  result.tables[0].rows.push_back({"Used", join(navigated.used)});
  for (const std::string& sensor : navigated.rejected.keys())
    if (const Value& count = navigated.rejected.at(sensor); count.as_integer() > 0)
      result.tables[0].rows.push_back({"Rejected samples: " + sensor, count});
  add_warnings(navigated.summary, context, result);
  return result;
}

}  // namespace

Command navigate_command() {
  return make_command<Options, navigate>("navigate", "log",
                                         "Dead reckoning from a log, with its uncertainty");
}

}  // namespace truekeel::commands
