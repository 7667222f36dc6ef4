#include <fmt/format.h>

#include "truekeel/commands/guard/guard_logs.hpp"
#include "truekeel/commands/logs/reading.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/version.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/study/identification/identify.hpp"
#include "truekeel/study/statistics.hpp"
#include "truekeel/urdf/urdf.hpp"

namespace truekeel::commands {
namespace {

namespace id = study::identification;
using report::Series;

constexpr std::size_t most_logs = 20;
constexpr double least_demand_rate = 8;
constexpr std::array verdict_names{"fitted", "rough", "undetermined"};

struct Options {
  std::vector<std::string> logs;
  Value vehicle;
  std::string out = "out/vehicle.toml";
  std::vector<std::string> held_out;
  std::string report;
  logs::Options reading;
  Value set = Value::table();

  files::Path report_path() const {
    return report.empty() ? files::Path(out).replace_extension(".html") : files::Path(report);
  }

  void declare(Fields& f) {
    f.required({"logs", "vehicle"});
    f.texts("logs", logs, "Logs of thruster commands and motion, or folders of them");
    f.source("vehicle", vehicle, "The vehicle's preset or file, to start from");
    f.path("out", out, "The fitted vehicle's file");
    f.texts("held_out", held_out, "Logs to check the fit on; by default a fifth of those fitted");
    f.path("report", report, "The HTML report; by default beside the fitted file");
    reading.declare(f);
    f.raw("set", set, "Change the starting vehicle, as in hull.mass=14.2");
  }
};

void read_dives(const std::vector<std::string>& paths, const Options& options,
                const marine::Vehicle& vehicle, std::vector<id::Dive>& dives,
                std::vector<logs::Summary>& summaries) {
  if (paths.empty()) return;
  const std::vector<logs::Log> found = id::find_dives(paths, options.reading);
  if (dives.size() + found.size() > most_logs)
    throw InputError(fmt::format("{}: one fit takes at most {} logs", paths[0], most_logs));
  refuse_overwriting(options.out, found);
  refuse_overwriting(options.report_path(), found);
  for (const logs::Log& log : found) {
    const logs::Loaded loaded = id::read_dive(log, options.reading);
    const id::Dive& dive =
        dives.emplace_back(id::cut_dive(loaded, log.name, dives.size(), vehicle));
    std::vector<std::string>& warnings = summaries.emplace_back(loaded.summary).warnings;
    if (!dive.omitted.empty()) warnings.push_back(log.name + ": left out " + dive.omissions());
    if (dive.demand_rate < least_demand_rate) {
      warnings.push_back(
          fmt::format("{}: thrust is logged at {:.1f} Hz, which blurs lag and added mass; log it "
                      "at 10 Hz or more",
                      log.name, dive.demand_rate));
    }
  }
}

/// Adds the findings and the checks to the result, as two tables and as JSON.
void tabulate(const id::Identified& found, Result& result) {
  Table numbers{"", {"Parameter", "Unit", "Before", "After", "Low", "High", "Verdict"}};
  result.json["undetermined"] = Value::list();
  for (const id::Finding& each : found.findings) {
    const char* verdict = verdict_names.at(static_cast<std::size_t>(each.verdict));
    numbers.rows.push_back(
        {each.name, each.unit, each.before, each.value, each.low, each.high, verdict});
    result.json["parameters"].push(Value::table({{"name", each.name},
                                                 {"key", each.key},
                                                 {"unit", each.unit},
                                                 {"before", each.before},
                                                 {"value", each.value},
                                                 {"low", each.low},
                                                 {"high", each.high},
                                                 {"verdict", verdict}}));
    if (each.verdict == id::Finding::Verdict::undetermined && !each.key.empty())
      result.json["undetermined"].push(each.name);
  }
  Table checks{fmt::format("Forecasts up to {:g} s ahead, on {:.0f} s held out",
                           id::forecast_horizon, found.held_out_s),
               {"Channel", "Unit", "RMS error before", "After", "R squared"}};
  for (const id::Check& each : found.checks) {
    checks.rows.push_back(
        {each.channel.name, each.channel.unit, each.error_before, each.error, each.r_squared});
    result.json["held_out"][each.channel.name] = Value::table(
        {{"rms_before", each.error_before}, {"rms", each.error}, {"r_squared", each.r_squared}});
  }
  result.tables = {std::move(numbers), std::move(checks)};
}

report::Plot forecast_plot(const id::Identified& found, const Channel& channel) {
  const bool is_angle = channel.unit == "rad";
  const auto line = [&](const std::vector<id::Miss>& misses, std::string name, double error_share,
                        Series::Style style) {
    Series series{std::move(name), {}, {}, style};
    for (const id::Miss& miss : misses) {
      if (id::channels[miss.channel].name != channel.name) continue;
      const double value = miss.measured - error_share * miss.error;
      series.x.push_back(to_seconds(miss.time));
      series.y.push_back(is_angle ? degrees(value) : value);
    }
    return series;
  };
  return {channel.name,
          fmt::format("{} ({})", channel.name, is_angle ? "deg" : channel.unit),
          {line(found.sample, "Measured", 0, Series::Style::line),
           line(found.sample, "Fitted", 1, Series::Style::line),
           line(found.sample_before, "Before", 1, Series::Style::dashed)}};
}

report::Page page_of(const id::Identified& found, const Result& result, const std::string& logs) {
  std::vector<double> ratios;
  ratios.reserve(found.checks.size());
  for (const id::Check& each : found.checks) ratios.push_back(each.error / each.error_before);
  report::Page page{"Vehicle identification", logs};
  page.headline = {{"Forecast error", 100 * study::quantile(ratios, 0.5), "%",
                    "of the starting file's, in the median channel"},
                   {"Fitted on", std::round(found.fitted_s), "s",
                    fmt::format("and checked on {:.0f} s more", found.held_out_s)},
                   {"Undetermined", result.json.at("undetermined").items().size(), "",
                    "these keep the file's values"}};
  page.add(report::Heading{"On data held out"});
  page.add(result.tables[1]);
  for (const id::Check& each : found.checks) page.add(forecast_plot(found, each.channel));
  page.add(report::Heading{"Parameters"});
  page.add(report::Paragraph{
      "Low and High bound a 95% interval. It takes the thrust curve as true: if the thrusters are "
      "stronger than their curve, total mass and damping are greater in proportion."});
  page.add(result.tables[0]);
  return page;
}

Result identify(const Options& options, const Context& context) {
  auto vehicle = files::load<marine::Vehicle>(options.vehicle, options.set);
  urdf::resolve(vehicle);
  const files::Path report = options.report_path();
  if (weakly_canonical(absolute(report)) == weakly_canonical(absolute(files::Path(options.out))))
    throw InputError(options.out + ": the vehicle's file and the report must differ");
  std::vector<id::Dive> dives;
  std::vector<logs::Summary> summaries;
  read_dives(options.logs, options, vehicle, dives, summaries);
  const std::size_t fitted_dives = dives.size();
  read_dives(options.held_out, options, vehicle, dives, summaries);

  const id::Identified found = id::identify(vehicle, dives, fitted_dives, context);
  validate(found.vehicle);

  Result result;
  result.json = Value::table(
      {{"out", options.out}, {"fitted_s", found.fitted_s}, {"held_out_s", found.held_out_s}});
  for (const logs::Summary& summary : summaries) add_warnings(summary, context, result);
  tabulate(found, result);
  std::vector<std::string> unknown;
  for (const Value& name : result.json.at("undetermined").items())
    unknown.push_back(name.as_text());
  if (!unknown.empty()) result.lines.push_back("The logs do not determine: " + join(unknown, "; "));

  report::Page page = page_of(found, result, join(names_of(dives)));
  page.settings =
      fmt::format("# Fitted to {:.0f} s of logs by truekeel {}\n", found.fitted_s, version) +
      files::toml_text(to_value(found.vehicle));
  files::write_file(options.out, page.settings);
  result.lines.push_back("Vehicle: " + options.out);
  write_report(report, page, result);
  return result;
}

}  // namespace

Command identify_command() {
  return make_command<Options, identify>(
      "identify", "logs", "Fit a vehicle's model to logs of its commands and motion");
}

}  // namespace truekeel::commands
