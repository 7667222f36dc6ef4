#include "truekeel/commands/rover/run_report.hpp"

#include <fmt/format.h>

#include "truekeel/commands/rover/scene.hpp"
#include "truekeel/report/series.hpp"
#include "truekeel/sim/rover/run.hpp"

namespace truekeel::commands {
namespace {

using report::Mark;
using report::over_time;
using report::Plot;
using Style = report::Series::Style;

constexpr double to_degrees = degrees(1);

std::vector<Mark> marks(const Trace& trace, std::initializer_list<std::string_view> kinds) {
  std::vector<Mark> found;
  for (const Event& event : trace.events) {
    if (std::ranges::count(kinds, event.kind) == 0) continue;
    found.push_back(
        {event.kind == "stop" ? "stop: " + event.text : event.text, to_seconds(event.time)});
  }
  return found;
}

std::string outcome(const Metrics& metrics) {
  if (metric(metrics, "tipped") > 0) return "tipped";
  const Metric* at_start = find_metric(metrics, "stopped_at_start");
  if (at_start != nullptr && at_start->value > 0) return "stopped at the start";
  if (metric(metrics, "tipped_unguarded") > 0) return "saved";
  const double stops = metric(metrics, "stops");
  return stops > 0 ? fmt::format("upright, {} stop{}", stops, stops > 1 ? "s" : "") : "upright";
}

void add_headline(const Run& run, bool guarded, const std::optional<Metrics>& paper,
                  report::Page& page) {
  const auto add = [&](const char* name, const char* label, const char* unit, const char* note) {
    if (const Metric* found = find_metric(run.metrics, name)) {
      page.headline.push_back({label, found->value, unit, note});
    }
  };
  if (guarded) page.headline.push_back({"With the guard", outcome(run.metrics)});
  page.headline.push_back(
      {"Without a guard", metric(run.metrics, "tipped_unguarded") > 0 ? "tipped" : "upright"});
  if (paper) page.headline.push_back({"With the paper's detector", outcome(*paper)});
  add("lead_s", "Stop", "s", "before the unguarded tip");
  add("last_save_before_tip_s", "Last save", "s", "before the tip: no later braking works");
  add("distance_m", "Driven", "m", "");
}

std::vector<Plot> motion_plots(const Trace& trace) {
  const Stream& truth = trace.at("truth");
  Plot attitude{
      "Attitude",
      "Angle (deg)",
      {over_time(truth, "tilt", "tilt", to_degrees), over_time(truth, "roll", "roll", to_degrees),
       over_time(truth, "pitch", "pitch", to_degrees)}};
  if (const Stream* other = trace.find("unguarded")) {
    attitude.series.push_back(
        over_time(*other, "unguarded_tilt", "tilt, unguarded", to_degrees, Style::dashed));
  }
  const Stream& imu = trace.at("imu");
  const auto axes = [&](const std::string& letter) {
    std::vector<report::Series> series;
    for (const char* axis : {"x", "y", "z"}) series.push_back(over_time(imu, letter + axis, axis));
    return series;
  };
  std::vector<Plot> plots{
      std::move(attitude),
      {"Speed",
       "Speed (m/s)",
       {over_time(truth, "speed", "true"), over_time(trace.at("command"), "forward", "commanded")}},
      {"Gyro", "Rate (rad/s)", axes("w")},
      {"Accelerometer", "Specific force (m/s²)", axes("a")}};
  if (const Stream* ranges = trace.find("ranges")) {
    Plot& plot = plots.emplace_back(Plot{"Beams", "Range (m)"});
    for (const Channel& beam : ranges->channels) {
      plot.series.push_back(over_time(*ranges, beam.name, beam.name));
    }
  }
  return plots;
}

std::vector<Plot> score_plots(const Stream& guard) {
  std::vector<Plot> plots;
  for (const auto& [channel, unit] : guard.channels) {
    if (!channel.ends_with("_score")) continue;
    const std::string name = channel.substr(0, channel.rfind('_'));
    const double scale = unit == "rad" ? to_degrees : 1;
    plots.push_back({name == "forecast" ? "forecast (the paper's detector)" : name,
                     unit.empty() ? "Score" : "Score (" + (unit == "rad" ? "deg" : unit) + ")",
                     {over_time(guard, channel, "score", scale),
                      over_time(guard, name + "_threshold", "threshold", scale, Style::dashed)}});
  }
  return plots;
}

}  // namespace

void draw_rover_run(const sim::rover::Scenario& scenario, const Run& run,
                    const std::optional<Metrics>& paper, report::Page& page) {
  const Trace& trace = run.trace;
  const Stream* guard = trace.find("guard");
  const sim::rover::Course course = scenario.course(sim::rover::seed_of(run));
  page.subtitle += fmt::format("; {} on {} ground, friction {:.2f}", course_name(course.kind),
                               course.soft ? "soft" : "hard", course.terrain.soil.friction);
  add_headline(run, guard != nullptr, paper, page);

  const auto add_replay = [&](const char* stream, const char* title, std::vector<Mark> events) {
    report::Replay replay = rover_scene(scenario.rover, course.terrain, trace.at(stream));
    replay.title = title;
    replay.events = std::move(events);
    page.add(std::move(replay));
  };
  if (guard != nullptr) {
    add_replay("replay", "With the guard", marks(trace, {"stop", "tip"}));
    add_replay("replay_unguarded", "Without it", marks(trace, {"last_save", "unguarded_tip"}));
  } else {
    add_replay("replay", "Without a guard", marks(trace, {"last_save", "tip"}));
  }
  if (guard != nullptr && find_metric(run.metrics, "near_miss") != nullptr) {
    page.add(report::Paragraph{"This drive is harmless, so stops are counted and not obeyed."});
  }

  page.add(report::Heading{"Over time"});
  std::vector<Plot> plots = motion_plots(trace);
  if (guard != nullptr) {
    const std::vector<Plot> scores = score_plots(*guard);
    plots.insert(plots.begin() + 2, scores.begin(), scores.end());
  }
  for (Plot& plot : plots) {
    plot.x_marks = marks(trace, {"stop", "last_save", "tip"});
    page.add(std::move(plot));
  }
}

}  // namespace truekeel::commands
