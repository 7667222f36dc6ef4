#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truekeel/commands/simulator.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/csv.hpp"
#include "truekeel/study/comparison.hpp"

namespace truekeel::commands {
namespace {

using study::Outcome;

struct Options {
  std::vector<Value> scenarios;
  std::vector<std::string> with;
  std::string guard;
  std::string seeds = "0:20";
  std::string out = "out/compare";
  Value set;

  void declare(Fields& f) {
    f.required({"scenarios"});
    f.sources("scenarios", scenarios, "Presets or files of one kind");
    f.texts(
        "with", with,
        "Controllers, files of gains or detectors, between commas; each is paired with the first");
    f.path("guard", guard, "A guard file; by default a preset rover's is trained and cached");
    f.text("seeds", seeds, "FROM:TO, without TO");
    f.path("out", out, "Folder for runs.csv and report.html");
    f.raw("set", set, "Change a setting in every scenario, as in sea=swell");
    f.require(!scenarios.empty(), "scenarios", "must name at least one");
  }
};

/// One contender in one scenario, or in all of them.
struct Entry {
  std::string scenario;
  std::string with;
  Value settings;
  std::vector<Outcome> outcomes;
};

/// Contenders vary fastest, so entry i is paired with entry i - i % contenders.
struct Comparison {
  const Simulator* simulator = nullptr;
  std::size_t contenders = 0;
  std::vector<std::uint64_t> seeds;
  std::vector<Entry> entries;

  const Entry& rival(std::size_t i) const { return entries[i - i % contenders]; }
};

Comparison plan(const Options& options, const Context& context) {
  const std::vector<std::string> withs =
      options.with.empty() ? std::vector<std::string>(1) : options.with;
  Comparison comparison{nullptr, withs.size(), parse_seeds(options.seeds)};
  for (const Value& scenario : options.scenarios) {
    for (const std::string& with : withs) {
      const Choice choice = choose(scenario, options.set, with, options.guard);
      const Simulator* simulator = &simulator_for(choice.scenario);
      if (comparison.simulator != nullptr && comparison.simulator != simulator) {
        throw InputError("'" + short_name(scenario) + "' is not of the same kind as '" +
                         short_name(options.scenarios[0]) + "', so they cannot be compared");
      }
      comparison.simulator = simulator;
      Value settings = simulator->resolve(choice, context);
      comparison.entries.push_back({short_name(scenario),
                                    with.empty() ? contender_name(with, settings) : with,
                                    std::move(settings)});
    }
  }
  return comparison;
}

/// Seed by seed, so that an interrupted comparison keeps the seeds that every entry has finished.
void run(Comparison& comparison, const Context& context) {
  std::vector<Entry>& entries = comparison.entries;
  std::vector<std::size_t> finished(comparison.seeds.size());
  for (Entry& entry : entries) entry.outcomes.resize(comparison.seeds.size());
  const auto make = [&](std::size_t i) {
    return study::Job{comparison.simulator->task, entries[i % entries.size()].settings,
                      comparison.seeds[i / entries.size()]};
  };
  const auto take = [&](std::size_t i, Outcome outcome) {
    entries[i % entries.size()].outcomes[i / entries.size()] = std::move(outcome);
    ++finished[i / entries.size()];
  };
  try {
    study::run_jobs(entries.size() * comparison.seeds.size(), make, take, context, "comparing");
  } catch (const Cancelled&) {
    const auto whole =
        std::ranges::find_if(finished, [&](std::size_t n) { return n < entries.size(); });
    if (whole == finished.begin()) throw;
    comparison.seeds.resize(whole - finished.begin());
    for (Entry& entry : entries) entry.outcomes.resize(comparison.seeds.size());
    context.warn(fmt::format("interrupted; reporting the first {} seeds", comparison.seeds.size()));
  }
}

Table runs_table(const Comparison& comparison, const std::vector<std::string>& metrics) {
  Table table{"", {"scenario", "with", "seed", "error"}};
  table.columns.insert(table.columns.end(), metrics.begin(), metrics.end());
  for (const Entry& entry : comparison.entries) {
    for (std::size_t i = 0; i < comparison.seeds.size(); ++i) {
      const Outcome& outcome = entry.outcomes[i];
      table.rows.push_back({entry.scenario, entry.with, comparison.seeds[i], outcome.error});
      Value values = metric_values(outcome.metrics);
      for (const std::string& name : metrics) table.rows.back().push_back(values[name]);
    }
  }
  return table;
}

void add_pooled_entries(Comparison& comparison) {
  const std::size_t count = comparison.entries.size();
  for (std::size_t with = 0; with < comparison.contenders; ++with) {
    Entry all{"all", comparison.entries[with].with};
    for (std::size_t i = with; i < count; i += comparison.contenders) {
      const std::vector<Outcome>& outcomes = comparison.entries[i].outcomes;
      all.outcomes.insert(all.outcomes.end(), outcomes.begin(), outcomes.end());
    }
    comparison.entries.push_back(std::move(all));
  }
}

Value json_row(const Simulator& simulator, const Entry& entry, const Entry& rival) {
  Value row = Value::table({{"scenario", entry.scenario},
                            {"with", entry.with},
                            {"runs", entry.outcomes.size()},
                            {"failed", study::count_failures(entry.outcomes)},
                            {"metrics", Value::table()}});
  for (const study::Pooled& metric : study::pool(entry.outcomes)) {
    const auto bounded = [&](const study::Interval& interval) {
      return study::interval_value(simulator.bounded(metric.name, interval));
    };
    row["metrics"][metric.name] = bounded(metric.interval);
    row["metrics"][metric.name]["runs"] = metric.runs;
    if (&entry == &rival) continue;
    const study::Paired paired = study::pair_up(entry.outcomes, rival.outcomes, metric.name);
    row["paired"][metric.name] =
        Value::table({{"against", rival.with},
                      {"difference", study::interval_value(paired.difference)},
                      {"ratio", bounded(paired.ratio)}});
  }
  return row;
}

study::Interval interval_at(const Value& row, const std::string& path) {
  const Value* found = row.find(path);
  if (found == nullptr) return {NAN, NAN, NAN};
  return {found->at("mean").as_number(), found->at("low").as_number(),
          found->at("high").as_number()};
}

/// The interval at `prefix` + metric + `suffix` of each row that has any.
Table summary(std::string title, std::span<const Value> rows,
              const std::vector<std::string>& metrics, const std::string& prefix,
              const std::string& suffix) {
  Table table{std::move(title), {"Scenario", "With", "Runs", "Failed"}};
  table.columns.insert(table.columns.end(), metrics.begin(), metrics.end());
  for (const Value& row : rows) {
    if (row.find(prefix) == nullptr) continue;
    table.rows.push_back({row.at("scenario"), row.at("with"), row.at("runs"), row.at("failed")});
    for (const std::string& metric : metrics) {
      table.rows.back().emplace_back(
          study::interval_text(interval_at(row, prefix + "." + metric + suffix)));
    }
  }
  return table;
}

report::Plot bars(std::span<const Value> rows, std::size_t contenders, const std::string& metric) {
  report::Plot plot{
      .title = metric, .y_label = metric, .kind = report::Plot::Kind::chart, .x_label = ""};
  plot.series.resize(contenders);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i % contenders == 0) plot.categories.push_back(rows[i].at("scenario").as_text());
    report::Series& series = plot.series[i % contenders];
    const study::Interval interval = interval_at(rows[i], "metrics." + metric);
    series.name = rows[i].at("with").as_text();
    series.style = report::Series::Style::bars;
    series.x.push_back(static_cast<double>(series.x.size()));
    series.y.push_back(interval.mean);
    series.low.push_back(interval.low);
    series.high.push_back(interval.high);
  }
  return plot;
}

Result compare(const Options& options, const Context& context) {
  Comparison comparison = plan(options, context);
  run(comparison, context);

  std::vector<Outcome> outcomes;
  Value settings = Value::table();
  for (const Entry& entry : comparison.entries) {
    outcomes.insert(outcomes.end(), entry.outcomes.begin(), entry.outcomes.end());
    settings["runs"].push(entry.settings);
  }
  const auto failure =
      std::ranges::find_if(outcomes, [](const Outcome& o) { return !o.error.empty(); });
  if (study::count_failures(outcomes) == outcomes.size()) study::fail_every_run(*failure);
  if (failure != outcomes.end()) {
    context.warn(fmt::format("{} runs failed and are left out of the means; the first: {}",
                             study::count_failures(outcomes), failure->error));
  }
  const std::vector<std::string> measured = names_of(study::pool(outcomes));
  const std::vector<std::string> shown = headline_metrics(*comparison.simulator, measured);
  const files::Path folder = options.out;
  files::write_csv(folder / "runs.csv", runs_table(comparison, measured));

  Result result;
  add_pooled_entries(comparison);
  for (std::size_t i = 0; i < comparison.entries.size(); ++i) {
    result.json["rows"].push(
        json_row(*comparison.simulator, comparison.entries[i], comparison.rival(i)));
  }
  std::span<const Value> rows = result.json.at("rows").items();
  if (options.scenarios.size() == 1) rows = rows.first(comparison.contenders);
  result.tables.push_back(summary("Means with 95% intervals", rows, shown, "metrics", ""));
  if (comparison.contenders > 1) {
    result.tables.push_back(summary("Ratio to " + comparison.entries[0].with + ", paired by seed",
                                    rows, shown, "paired", ".ratio"));
  }

  const std::string seeds =
      fmt::format("Seeds {}:{}", comparison.seeds.front(), comparison.seeds.back() + 1);
  report::Page page{"Comparison", seeds};
  for (const Value& row : rows.last(comparison.contenders)) {
    const study::Interval lead = interval_at(row, "metrics." + shown.at(0));
    page.headline.push_back({row.at("with").as_text(), lead.mean, "", shown[0]});
  }
  for (const std::string& metric : shown) page.add(bars(rows, comparison.contenders, metric));
  for (const Table& table : result.tables) page.add(table);
  page.settings = write_settings(folder, settings, seeds + " of each of these scenarios.");
  write_report(folder / "report.html", page, result);
  return result;
}

}  // namespace

Command compare_command() {
  return make_command<Options, compare>(
      "compare", "scenarios", "Compare controllers or detectors on the same seeds, with intervals");
}

}  // namespace truekeel::commands
