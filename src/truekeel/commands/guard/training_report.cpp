#include "truekeel/commands/guard/training_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "truekeel/commands/guard/guard_logs.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/csv.hpp"
#include "truekeel/guard/replay.hpp"
#include "truekeel/logs/mounting.hpp"
#include "truekeel/study/forecast_errors.hpp"

namespace truekeel::commands {
namespace {

using report::Plot;
using report::Series;

constexpr double most_plotted_seconds = 900;

std::string threshold_text(const guard::Model& model, const guard::Threshold& threshold) {
  const ScoreUnit unit = score_unit(model, threshold.detector);
  std::string text = rounded_text(threshold.base * unit.scale, 3);
  if (threshold.per_roughness > 0 && threshold.ceiling > threshold.base) {
    text += " to " + rounded_text(threshold.ceiling * unit.scale, 3);
  }
  return text + " " + unit.name;
}

Table calibration_table(const study::TrainedGuard& trained, Value& json) {
  const guard::Model& model = trained.model;
  Table table{"Thresholds, and false stops in the driving that set them",
              {"Detector", "Threshold", "Driving (h)", "Stops", "95% bound (1/h)"}};
  for (const study::Calibrated& each : trained.calibration) {
    Value row = Value::table({{"hours", each.hours},
                              {"stops", each.stops},
                              {"upper_per_h", each.upper_per_h},
                              {"at_ceiling", each.at_ceiling}});
    std::vector<std::string> texts;
    if (each.detector == "combined") {
      for (const guard::Threshold& member : model.combined) {
        texts.push_back(member.detector + " " + threshold_text(model, member));
        row["members"].push(to_value(member));
      }
    } else {
      texts.push_back(threshold_text(model, model.threshold(each.detector)));
      row["threshold"] = to_value(model.threshold(each.detector));
    }
    table.rows.push_back({each.detector, join(texts), each.hours, each.stops, each.upper_per_h});
    json["calibration"][each.detector] = row;
  }
  return table;
}

std::vector<std::string> remarks(const study::TrainedGuard& trained, double budget) {
  const guard::Model& model = trained.model;
  std::vector<std::string> lines;
  if (!model.vehicle.has_limits()) {
    lines.emplace_back(
        "The limits come from this driving alone, and are the same for every edge. They cannot "
        "know where the rover really tips: give --vehicle for that.");
  }
  if (!model.forward_known) {
    lines.push_back("No mounting was given, so up was taken from gravity, as if by --mount " +
                    logs::mounting_text(rotation_from_rpy(model.mount)) + ".");
  }
  if (const auto& trial = trained.learned) {
    lines.push_back(fmt::format(
        "Of {} tips kept from its training, combined stops {} in time with the learned detector "
        "and {} without, so it {}.",
        trial->tips, trial->with_learned, trial->without, trial->won() ? "joins" : "stays out"));
  }
  const study::Calibrated& combined = trained.calibration.front();
  if (combined.at_ceiling) {
    lines.push_back(fmt::format(
        "This driving comes too near the physical limits for {:g} false stops an hour: it raised "
        "{} in {:.3g} h. The limits were kept.",
        budget, combined.stops, combined.hours));
  } else if (combined.upper_per_h > budget) {
    lines.push_back(fmt::format(
        "{:.3g} h of driving can show only that false stops are under {:.3g} an hour; the budget "
        "is {:g}. More driving tightens that bound.",
        combined.hours, combined.upper_per_h, budget));
  }
  return lines;
}

Plot loss_plot(const std::vector<study::LossPoint>& curve) {
  Plot plot{"Loss",
            "Mean absolute error (deviations)",
            {{"Training"}, {"Validation"}},
            Plot::Kind::chart,
            "Step"};
  for (const study::LossPoint& point : curve) {
    for (Series& series : plot.series) series.x.push_back(point.step);
    plot.series[0].y.push_back(point.training);
    plot.series[1].y.push_back(point.validation);
  }
  return plot;
}

Plot density_plot(const std::vector<double>& scores, double threshold, const std::string& unit) {
  constexpr std::size_t bins = 100;
  const double width = 1.05 * std::max({std::ranges::max(scores), threshold, 1e-9}) / bins;
  std::array<double, bins> counts{};
  for (const double score : scores) ++counts[static_cast<std::size_t>(score / width)];
  Series density{.name = "Unseen driving", .style = Series::Style::bars};
  for (std::size_t i = 0; i < bins; ++i) {
    if (counts[i] == 0) continue;
    density.x.push_back((static_cast<double>(i) + 0.5) * width);
    density.y.push_back(counts[i] / (width * static_cast<double>(scores.size())));
  }
  return {.title = "Forecast error and its threshold",
          .y_label = "Density",
          .series = {density},
          .kind = Plot::Kind::chart,
          .x_label = "Error (" + unit + ")",
          .x_marks = {{"Threshold", threshold}},
          .log_y = true};
}

void report_forecast(const study::TrainedGuard& trained, Result& result, report::Page& page) {
  guard::Guard fresh(std::make_shared<guard::Model>(trained.model), "forecast");
  study::ForecastErrors errors;
  std::vector<double> scores;
  fresh.on_tick = [&](const guard::Guard& guard) {
    if (errors.add(guard, 0)) scores.push_back(guard.watches()[0].score.value);
  };
  const auto stride =
      1 + static_cast<std::size_t>(study::total_duration(trained.unseen) / most_plotted_seconds);
  for (std::size_t i = 0; i < trained.unseen.size(); i += stride) {
    guard::Guard guard = fresh;
    guard::replay(trained.unseen[i], guard);
  }
  result.json["forecast_mae"] = errors.json();
  page.add(report::Heading{"The forecast"});
  if (!trained.curve.empty()) page.add(loss_plot(trained.curve));
  if (scores.empty()) return;
  page.add(density_plot(scores, trained.model.threshold("forecast").base,
                        score_unit(trained.model, "forecast").name));
  page.add(result.tables.emplace_back(errors.table("Forecast error on unseen driving")));
  page.headline.push_back({"Gyro-z error", errors.ratio("wz"), "× hold-last", "on unseen driving"});
}

}  // namespace

void report_training(const study::TrainedGuard& trained, const study::GuardRecipe& recipe,
                     Result& result, report::Page& page) {
  const guard::Model& model = trained.model;
  const study::Calibrated& combined = trained.calibration.front();
  const nn::NetworkSettings& network = model.forecaster->settings();
  const double budget = recipe.calibration.false_stops_per_h;
  const std::string& precision = nn::precision_names()[static_cast<std::size_t>(model.precision)];
  page.subtitle =
      fmt::format("{} logs; {} with {} units and {} parameters, in {}", recipe.run_names.size(),
                  nn::architecture_names()[static_cast<std::size_t>(network.architecture)],
                  network.units, model.forecaster->parameter_count(), precision);
  page.headline = {{"Driving", combined.hours * 60, "min"},
                   {"False stops", combined.stops, "", fmt::format("budget {:g} an hour", budget)},
                   {"95% upper bound", combined.upper_per_h, "an hour"}};
  result.json.merge(Value::table({{"network", to_value(network)},
                                  {"precision", precision},
                                  {"driving_s", combined.hours * 3600},
                                  {"limits_from", model.vehicle.has_limits() ? "vehicle" : "logs"},
                                  {"left_out", Value::list()}}));

  result.lines = remarks(trained, budget);
  result.json["remarks"] = Value::list(result.lines);
  for (const std::string& line : result.lines) page.add(report::Paragraph{line});
  page.add(result.tables.emplace_back(calibration_table(trained, result.json)));

  Table left_out{"Left out, as not driving", {"Log", "From (s)", "Until (s)", "Why"}};
  for (const study::LeftOut& each : trained.left_out) {
    left_out.rows.push_back({recipe.run_names[each.run], files::seconds_text(each.from),
                             files::seconds_text(each.until), each.why});
    result.json["left_out"].push(Value::table({{"log", recipe.run_names[each.run]},
                                               {"from_s", to_seconds(each.from)},
                                               {"until_s", to_seconds(each.until)},
                                               {"why", each.why}}));
  }
  if (!left_out.rows.empty()) page.add(result.tables.emplace_back(std::move(left_out)));

  report_forecast(trained, result, page);
  if (trained.searched) {
    page.add(result.tables.emplace_back(study::trial_table(*trained.searched)));
    result.json["trials"] = trained.searched->trials.size();
  }
}

}  // namespace truekeel::commands
