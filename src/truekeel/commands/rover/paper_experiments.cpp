#include <fmt/format.h>

#include "truekeel/commands/rover/experiment.hpp"
#include "truekeel/guard/replay.hpp"
#include "truekeel/study/forecast_errors.hpp"

namespace truekeel::commands {
namespace {

using nn::Architecture;
using report::Plot;
using report::Series;
using sim::rover::CourseKind;
using sim::rover::Recording;
using SharedModel = std::shared_ptr<const guard::Model>;

constexpr std::size_t gyro_z = 2;

/// One row of the paper's Table 1.
struct Entry {
  const char* name;
  Architecture architecture;
  int batch;
  int units;

  std::string label() const { return fmt::format("{} {}/{}", name, batch, units); }
};

constexpr std::array entries{Entry{"Bi-LSTM", Architecture::bi_lstm, 16, 64},
                             Entry{"Bi-LSTM-Att", Architecture::bi_lstm_attention, 8, 8},
                             Entry{"Conv-Bi-LSTM", Architecture::conv_bi_lstm, 64, 64},
                             Entry{"Conv-Bi-LSTM", Architecture::conv_bi_lstm, 128, 64},
                             Entry{"Conv-Bi-LSTM", Architecture::conv_bi_lstm, 128, 8},
                             Entry{"GRU", Architecture::gru, 8, 64},
                             Entry{"GRU-Att", Architecture::gru_attention, 128, 16},
                             Entry{"LSTM", Architecture::lstm, 64, 6}};
constexpr std::size_t papers_choice = 5;

/// Every entry is shown as many windows as the recipe's own network.
SharedModel train(const Entry& entry, const study::RoverLessons& lessons, study::RoverRecipe recipe,
                  const Context& context) {
  const double batch_share = static_cast<double>(entry.batch) / recipe.optimiser.batch;
  recipe.network.architecture = entry.architecture;
  recipe.network.units = entry.units;
  recipe.optimiser.batch = entry.batch;
  recipe.optimiser.steps = static_cast<int>(std::ceil(recipe.optimiser.steps / batch_share));
  recipe.optimiser.learning_rate *= std::sqrt(batch_share);
  guard::Model model = study::blank_guard(RoverExperiment::site("asguard").rover.vehicle, recipe);
  model.forecaster = study::teach_forecaster(lessons, recipe, context).model;
  const std::span<const Trace> driving = lessons.without_near_misses();
  return study::calibrated(std::move(model), driving.first((driving.size() + 2) / 3), recipe,
                           context);
}

/// A log as the paper's detector saw it.
struct Watched {
  Series measured{"measured"};
  Series forecast{"forecast 50 ms earlier"};
  Series error{"mean absolute error"};
  Series over{.name = "over the threshold", .style = Series::Style::points, .colour = 2};
  std::vector<double> alarms;
};

Watched watch(const SharedModel& model, const Trace& log, study::ForecastErrors& errors) {
  Watched seen;
  guard::Guard guard(model, "forecast");
  guard::Rearming rearming;
  guard.on_tick = [&](const guard::Guard& now) {
    const nn::Residual* residual = errors.add(now, 0);
    if (residual == nullptr) return;
    const guard::ImuSample& imu = now.observation().imu;
    const auto add = [&](Series& series, double y) {
      series.x.push_back(to_seconds(imu.stamp));
      series.y.push_back(y);
    };
    const guard::Guard::Watch& forecast = now.watches().front();
    add(seen.measured, imu.gyro.z());
    add(seen.forecast, residual->expected()[gyro_z]);
    add(seen.error, forecast.score.value);
    if (forecast.alarmed()) add(seen.over, forecast.score.value);
    if (rearming.update(imu.stamp, forecast.alarmed())) seen.alarms.push_back(seen.error.x.back());
  };
  guard::replay(log, guard);
  return seen;
}

Watched watch(const SharedModel& model, const Trace& log) {
  study::ForecastErrors unused;
  return watch(model, log, unused);
}

Recording first_tip(const std::string& rover, CourseKind kind, std::uint64_t seed) {
  const sim::rover::Scenario scenario = RoverExperiment::site(rover).on(kind);
  for (;; ++seed) {
    Recording recording(scenario, seed);
    if (recording.tip_time()) return recording;
  }
}

void show_table_1(RoverExperiment& experiment, std::span<const SharedModel> models,
                  std::span<Recording> events) {
  Table table{"Table 1: true and predicted tip-overs", {"Model", "Batch", "Units"}};
  for (const Recording& event : events) {
    table.columns.insert(table.columns.end(), {course_name(event.course().kind) + ": true (s)",
                                               "Predicted (s) (alarms)", "Saved"});
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    std::vector<Value>& row = table.rows.emplace_back();
    row = {entries[i].name, entries[i].batch, entries[i].units};
    for (Recording& event : events) {
      const std::vector<double> alarms = watch(models[i], event.log()).alarms;
      const bool saved = !event.guarded_by(guard::Guard(models[i], "forecast")).tip_time;
      row.insert(row.end(),
                 {*event.tip_time(),
                  alarms.empty() ? "none" : fmt::format("{:.2f} ({})", alarms[0], alarms.size()),
                  saved ? "yes" : "no"});
    }
    experiment.result.json["table_1"].push(Value::list(row));
  }
  experiment.show(table);
}

Series part_of(Series series, std::size_t first, std::size_t count) {
  for (std::vector<double>* values : {&series.x, &series.y}) {
    *values = {values->begin() + first, values->begin() + first + count};
  }
  return series;
}

void show_figure_4(RoverExperiment& experiment, std::span<const SharedModel> models,
                   std::span<const Trace> unseen) {
  Plot lines{"Figure 4: forecasts of unseen driving", "Gyro z (rad/s)", {}, Plot::Kind::chart};
  Plot bars{"Their errors", "Gyro z MAE over hold-last's", {}, Plot::Kind::chart, "Batch/units"};
  Series ratios{.name = "network", .style = Series::Style::bars};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    study::ForecastErrors errors;
    Watched seen;
    for (const Trace& log : unseen) seen = watch(models[i], log, errors);
    if (i == 0) lines.series.push_back(part_of(seen.measured, 600, 150));
    lines.series.push_back(part_of(seen.forecast, 600, 150));
    lines.series.back().name = entries[i].label();
    lines.series.back().style = Series::Style::dashed;
    bars.categories.push_back(entries[i].label());
    ratios.x.push_back(static_cast<double>(i));
    ratios.y.push_back(errors.ratio("wz"));
    experiment.result.json["figure_4"][entries[i].label()] = errors.ratio("wz");
  }
  bars.series = {ratios};
  experiment.page.add(std::move(lines));
  experiment.page.add(std::move(bars));
}

void show_figure_5(report::Page& page, const std::string& title, const SharedModel& model,
                   Recording& event) {
  const Watched seen = watch(model, event.log());
  std::vector<report::Mark> marks{{"tipped", *event.tip_time(), seen.error.x.back()}};
  if (const auto last_save = event.last_save_time()) marks.push_back({"last save", *last_save});
  page.add(report::Heading{title});
  page.add(Plot{.title = "Measured and forecast",
                .y_label = "Gyro z (rad/s)",
                .series = {seen.measured, seen.forecast},
                .x_marks = marks});
  page.add(Plot{.title = "Error against the threshold",
                .y_label = "MAE (rad/s)",
                .series = {seen.error, seen.over},
                .x_marks = marks,
                .y_marks = {{"threshold", model->threshold("forecast").base}}});
}

}  // namespace

void show_paper(RoverExperiment& experiment) {
  constexpr std::size_t most_runs_in_figure = 36;
  const study::RoverLessons& lessons = experiment.asguard_lessons();
  const RoverExperimentSettings& settings = experiment.settings;
  std::vector<SharedModel> models;
  models.reserve(entries.size());
  for (const Entry& entry : entries) {
    models.push_back(train(entry, lessons, settings.training, experiment.context));
  }
  const SharedModel& gru = models[papers_choice];
  std::array events{first_tip("asguard", CourseKind::side_slope, settings.first_seed),
                    first_tip("asguard", CourseKind::climb, settings.first_seed)};
  const std::span<const Trace> unseen = lessons.without_near_misses();

  experiment.page.add(report::Heading{"The paper's eight networks"});
  show_table_1(experiment, models, events);
  show_figure_4(experiment, models, unseen.first(std::min(unseen.size(), most_runs_in_figure)));
  show_figure_5(experiment.page, "Figure 5: the GRU on the Asguard-like rover", gru, events[0]);
  Recording on_coyote = first_tip("coyote", CourseKind::side_slope, settings.first_seed);
  show_figure_5(experiment.page, "Figure 5: the same GRU and threshold on the Coyote-like rover",
                gru, on_coyote);
  const std::vector<study::Contender> transferred{{"forecast", guard::Guard(gru, "forecast")}};
  experiment.show(
      "transfer", "The Asguard's GRU on the Coyote-like rover, in closed loop",
      experiment.trial(RoverExperiment::site("coyote"), transferred, settings.variant_trial));
}

}  // namespace truekeel::commands
