#include <fmt/format.h>

#include <algorithm>

#include "truekeel/commands/guard/events.hpp"
#include "truekeel/commands/guard/guard_logs.hpp"
#include "truekeel/commands/guard/log_player.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/files/csv.hpp"
#include "truekeel/live/ros2/recorded_guard.hpp"

namespace truekeel::commands {
namespace {

constexpr std::size_t most_drawn = 8;    // Logs
constexpr std::size_t most_listed = 50;  // Stops; stops.csv has them all.

struct Options {
  std::vector<std::string> logs;
  std::string guard;
  std::string with;
  std::string events;
  std::string out = "out/detect";
  logs::Options reading;

  void declare(Fields& f) {
    f.required({"logs", "guard"});
    f.texts("logs", logs, "Logs, folders of them, or a recording made by truekeel-ros2");
    f.path("guard", guard, "The guard file");
    f.text("with", with, "The detector that stops the rover; by default combined");
    f.path("events", events, "A sheet of labelled tips: time, and optionally onset and file");
    f.path("out", out, "Folder for stops.csv and report.html");
    reading.declare(f);
    f.require(!logs.empty(), "logs", "must name a log");
  }
};

/// What the logs come to together.
struct Totals {
  Value stops = Value::list();
  Table stop_table{"Stops", {"Log", "Time (s)", "Reason", "Margin (deg)"}};
  Value stops_by_detector = Value::table();
  double duration = 0;
  double slowed = 0;
  std::int64_t gaps = 0;
  std::int64_t duplicates = 0;
  std::int64_t wild = 0;

  void add(const std::string& log, const Played& played) {
    const Playback& playback = *played.playback;
    duration += playback.duration();
    slowed += playback.slowed();
    gaps += played.gaps;
    duplicates += played.duplicates;
    wild += playback.guard().counts().wild;
    for (const Stop& stop : playback.stops().front().stops) {
      stops.push(Value::table({{"log", log},
                               {"time_ns", stop.time},
                               {"time_s", to_seconds(stop.time)},
                               {"reason", reason_text(stop.reason)},
                               {"margin_rad", stop.margin}}));
      stop_table.rows.push_back(
          {log, files::seconds_text(stop.time), reason_text(stop.reason), degrees(stop.margin)});
    }
    for (const Stops& each : playback.stops()) {
      Value& count = stops_by_detector[each.detector];
      count = count.is_numeric() ? count.as_integer() + each.stops.size() : each.stops.size();
    }
  }

  void report(Result& result, report::Page& page) const {
    result.json.merge(Value::table({{"duration_s", duration},
                                    {"stops", stops},
                                    {"stops_by_detector", stops_by_detector},
                                    {"slowed_s", slowed},
                                    {"gaps", gaps},
                                    {"duplicates", duplicates},
                                    {"wild_samples", wild}}));
    page.headline = {{"Stops", stops.items().size(), "", "re-arming after 5 s clear"},
                     {"Replayed", duration, "s", fmt::format("{} gaps", gaps)},
                     {"Slowed", 100 * slowed / duration, "%", "of the time"}};
    Table by_detector{fmt::format("{:.1f} s replayed", duration),
                      {"Detector", "Stops", "Per hour"}};
    for (std::size_t i = 0; i < stops_by_detector.keys().size(); ++i) {
      const Value& count = stops_by_detector.items()[i];
      by_detector.rows.push_back(
          {stops_by_detector.keys()[i], count, count.as_number() * 3600 / duration});
    }
    page.add(result.tables.emplace_back(std::move(by_detector)));
    if (stop_table.rows.empty()) return;
    Table& listed = result.tables.emplace_back(stop_table);
    if (listed.rows.size() > most_listed) {
      listed.rows.resize(most_listed);
      listed.title = fmt::format("The first {} stops", most_listed);
    }
    page.add(listed);
  }
};

std::vector<report::Mark> marks(const std::vector<Tip>& tips, const Playback& playback) {
  std::vector<report::Mark> spans;
  spans.reserve(tips.size());
  for (const Tip& tip : tips) {
    spans.push_back(
        {"", playback.plot_time(tip.onset.value_or(tip.time)), playback.plot_time(tip.time)});
  }
  return spans;
}

std::vector<Tip> read_labels(const Options& options, const std::vector<logs::Log>& found,
                             const Context& context) {
  if (options.events.empty()) return {};
  const std::vector<Tip> tips = read_tips(options.events);
  if (found.size() > 1 && std::ranges::count(tips, "", &Tip::file) > 0) {
    throw InputError(options.events + ": with several logs, every tip needs its `file`");
  }
  const auto is_labelled = [&](const logs::Log& log) { return !tips_of(tips, log.name).empty(); };
  if (std::ranges::none_of(found, is_labelled)) {
    context.warn(options.events + ": no tip is in these logs, so every stop counts as false");
  }
  return tips;
}

Result detect(const Options& options, const Context& context) {
  const auto model = guard::load_model(options.guard);
  std::string with = options.with;
  const bool recorded =
      options.logs.size() == 1 && live::recorded_by(options.logs[0]) == live::guard_program;
  if (with.empty() && !recorded) with = "combined";
  const logs::Options& reading = options.reading;
  std::vector<logs::Log> found{{options.logs[0]}};
  if (!recorded) found = logs::find_logs(options.logs, reading, wanted_by(model->vehicle));
  const std::vector<Tip> tips = read_labels(options, found, context);

  Totals totals;
  TipScores scores;
  study::ForecastErrors errors;
  report::Page plots;
  std::size_t drawn = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const logs::Log& log = found[i];
    context.progress("Replaying", static_cast<double>(i) / static_cast<double>(found.size()));
    const Played played = recorded ? play_recording(log.name, *model, with, errors, context)
                                   : play_log(log, reading, *model, with, errors, context);
    const Playback& playback = *played.playback;
    with = playback.stops().front().detector;
    const std::vector<Tip> own_tips = tips_of(tips, log.name);
    totals.add(log.name, played);
    scores.add(log.name, own_tips, playback);
    const bool eventful = !own_tips.empty() || !playback.stops().front().stops.empty();
    if (drawn < most_drawn && (eventful || found.size() - i <= most_drawn - drawn)) {
      ++drawn;
      plots.add(report::Heading{log.name});
      playback.draw(plots, marks(own_tips, playback));
    }
  }

  Result result;
  result.json = Value::table({{"with", with}, {"forecast_mae", errors.json()}});
  const std::string name = found.size() == 1 ? files::Path(found[0].name).filename().string()
                                             : fmt::format("{} logs", found.size());
  report::Page page{name + " through " + with, "Guard " + options.guard};
  if (!tips.empty()) page.subtitle += "; labelled tips are shaded";
  if (drawn < found.size()) page.subtitle += fmt::format("; {} of the logs are drawn", drawn);
  totals.report(result, page);
  if (!options.events.empty()) scores.report(result, page);
  std::ranges::move(plots.blocks, std::back_inserter(page.blocks));
  page.add(errors.table("Mean absolute error of the forecast"));

  const files::Path folder = options.out;
  files::write_csv(folder / "stops.csv", totals.stop_table);
  Value settings = to_value(options);
  settings["model"] = to_value(*model);
  page.settings =
      write_settings(folder, settings, "The options of truekeel detect, and the guard.");
  write_report(folder / "report.html", page, result);
  return result;
}

}  // namespace

Command detect_command() {
  return make_command<Options, detect>("detect", "logs", "Replay logs through a guard");
}

}  // namespace truekeel::commands
