#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truekeel/commands/campaign/runs.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/csv.hpp"

namespace truekeel::commands {
namespace {

/// Running sums, since `study::pool` would hold every metric of every run in memory.
struct Tally {
  struct Mean {
    std::string name;
    double sum = 0;
    double exposure = 0;
    std::size_t runs = 0;
  };

  std::vector<Mean> means;
  std::size_t failed = 0;
  Table failures{"The first failures", {"Run", "Error"}};
};

Tally tally(std::size_t runs, study::ResultStore& store) {
  Tally all;
  for (std::size_t run = 0; run < runs; ++run) {
    const study::Outcome outcome = store.read(run);
    if (!outcome.error.empty() && ++all.failed <= 5)
      all.failures.rows.push_back({run, outcome.error});
    for (const Metric& metric : outcome.metrics) {
      const auto found = std::ranges::find(all.means, metric.name, &Tally::Mean::name);
      Tally::Mean& mean = found != all.means.end() ? *found : all.means.emplace_back(metric.name);
      mean.sum += metric.value * metric.exposure;
      mean.exposure += metric.exposure;
      ++mean.runs;
    }
  }
  return all;
}

/// Returns each run's `metric`.
study::Scores write_runs(const files::Path& path, const CampaignRuns& runs,
                         study::ResultStore& store, const std::vector<std::string>& measured,
                         const std::string& metric) {
  files::WholeFile file(path);
  std::vector<Value> row{"run", "seed"};
  for (const study::Factor& factor : runs.campaign().vary) row.emplace_back(factor.key);
  row.insert(row.end(), measured.begin(), measured.end());
  row.emplace_back("error");
  file.write(files::csv_line(row));
  study::Scores scores;
  scores.values.resize(runs.size(), NAN);
  scores.exposures.resize(runs.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const study::Outcome outcome = store.read(run);
    row = runs.campaign().values(run / runs.seeds());
    row.insert(row.begin(), {run, runs.seed(run)});
    Value values = metric_values(outcome.metrics);
    for (const std::string& name : measured) row.push_back(values[name]);
    row.emplace_back(outcome.error);
    file.write(files::csv_line(row));
    if (const Metric* score = find_metric(outcome.metrics, metric)) {
      scores.kind = score->kind;
      scores.values[run] = score->value;
      scores.exposures[run] = score->exposure;
    }
  }
  file.commit();
  return scores;
}

report::Plot effect_plot(const study::Factor& factor, const study::Effect& effect,
                         const Simulator& simulator, const std::string& metric) {
  report::Plot plot{.title = factor.key,
                    .y_label = metric,
                    .kind = report::Plot::Kind::chart,
                    .x_label = factor.key,
                    .log_x = factor.log};
  report::Series& series =
      plot.series.emplace_back(report::Series{.style = report::Series::Style::points});
  for (const study::Effect::Level& level : effect.levels) {
    if (factor.range.empty()) plot.categories.push_back(cell_text(level.value));
    series.x.push_back(factor.range.empty() ? static_cast<double>(series.x.size())
                                            : level.value.as_number());
    series.y.push_back(level.interval.mean);
    series.low.push_back(simulator.bounded(metric, level.interval).low);
    series.high.push_back(level.interval.high);
  }
  return plot;
}

void add_effects(const CampaignRuns& runs, const study::Scores& scores, const std::string& metric,
                 Result& result, report::Page& page) {
  const study::Campaign& campaign = runs.campaign();
  std::vector<std::pair<const study::Factor*, study::Effect>> effects;
  effects.reserve(campaign.vary.size());
  for (std::size_t i = 0; i < campaign.vary.size(); ++i) {
    effects.emplace_back(&campaign.vary[i], study::effect_of(campaign, i, scores, runs.seeds()));
  }
  std::ranges::stable_sort(effects, std::greater(),
                           [](const auto& each) { return each.second.explained; });
  Table table{"Which settings matter to " + metric, {"Setting", "Variance explained (%)"}};
  result.json["effects"] = Value::table();
  for (const auto& [factor, effect] : effects) {
    table.rows.push_back({factor->key, 100 * effect.explained});
    result.json["effects"][factor->key] = effect.explained;
  }
  if (effects.empty()) return;
  result.tables.push_back(table);
  page.add(table);
  for (const auto& [factor, effect] : effects)
    page.add(effect_plot(*factor, effect, runs.simulator(), metric));
}

void add_worst(CampaignRuns& runs, const std::vector<double>& scores, const std::string& metric,
               const files::Path& folder, Result& result, report::Page& page) {
  const std::string& end = runs.campaign().worst;
  const bool lowest =
      end.empty() ? std::ranges::count(runs.simulator().bad_when_low, metric) > 0 : end == "lowest";
  const auto badness = [&](double score) {
    return std::isnan(score) ? -HUGE_VAL : lowest ? -score : score;
  };
  const std::size_t run = std::ranges::max_element(scores, {}, badness) - scores.begin();
  const files::Path path = folder / "worst" / "settings.toml";
  const std::string command =
      fmt::format("truekeel simulate '{}' --seed {}", join(split(path.string(), '\''), "'\\''"),
                  runs.seed(run));
  write_settings(path.parent_path(), runs.job(run).settings, command);
  result.json["worst"] = Value::table({{"run", run},
                                       {"seed", runs.seed(run)},
                                       {"value", scores[run]},
                                       {"settings", path.string()},
                                       {"command", command}});
  result.lines.push_back("Replay the worst run: " + command);
  page.headline.push_back({"Worst " + metric, scores[run], "", fmt::format("run {}", run)});
  page.add(report::Paragraph{result.lines.back()});
}

}  // namespace

Result report_campaign(CampaignRuns& runs, study::ResultStore& store, const files::Path& folder) {
  const Tally all = tally(runs.size(), store);
  if (all.means.empty()) study::fail_every_run(store.read(0));
  const std::vector<std::string> measured = names_of(all.means);
  std::string metric = runs.campaign().metric;
  if (metric.empty()) metric = headline_metrics(runs.simulator(), measured).front();
  if (std::ranges::count(measured, metric) == 0) {
    throw InputError("no run has the metric '" + metric + "'; the nearest is '" +
                     nearest(metric, measured) + "'. The results are kept");
  }
  const study::Scores scores = write_runs(folder / "runs.csv", runs, store, measured, metric);

  Result result;
  result.json = Value::table({{"runs", runs.size()}, {"failed", all.failed}, {"metric", metric}});
  result.tables.push_back({"", {"Runs", "Failed"}, {{runs.size(), all.failed}}});
  report::Page page{
      "Campaign",
      fmt::format("{} cases on seeds {}", runs.campaign().cases(), runs.campaign().seeds),
      {{"Runs", runs.size()}, {"Failed", all.failed}}};
  add_worst(runs, scores.values, metric, folder, result, page);
  add_effects(runs, scores, metric, result, page);

  Table means{"Means over the runs that finished", {"Metric", "Mean", "Runs"}};
  for (const Tally::Mean& mean : all.means) {
    means.rows.push_back({mean.name, mean.sum / mean.exposure, mean.runs});
    result.json["metrics"][mean.name] = mean.sum / mean.exposure;
  }
  for (const Table& table : {means, all.failures}) {
    if (table.rows.empty()) continue;
    result.tables.push_back(table);
    page.add(table);
  }
  page.settings = write_settings(folder, to_value(runs.campaign()), "The campaign.");
  write_report(folder / "report.html", page, result);
  return result;
}

}  // namespace truekeel::commands
