#include "truekeel/commands/guard/playback.hpp"

#include <algorithm>
#include <utility>

#include "truekeel/commands/guard/guard_logs.hpp"
#include "truekeel/commands/plug_ins.hpp"
#include "truekeel/files/csv.hpp"

namespace truekeel::commands {
namespace {

constexpr Nanos longest_plain_clock = 1'000'000 * nanos_per_second;  // Beyond it, an epoch's.
constexpr std::size_t most_marks = 100;

}  // namespace

Playback::Playback(std::shared_ptr<const guard::Model> model, const std::string& with,
                   study::ForecastErrors& errors)
    : guard_(make_guard(std::move(model), with)), errors_(errors), stops_{{with}} {
  for (std::size_t i = 0; i < guard_.watches().size(); ++i) {
    if (guard_.watches()[i].acts) curves_.push_back({i});
  }
  if (with == "forecast" || with == "terrain-forecast") forecast_ = 0;
  for (const guard::Threshold& each : guard_.model().thresholds) {
    const std::string& name = each.detector;
    if (name == with || name == "terrain-forecast" || !make_detector(name, guard_.model()))
      continue;
    alongside_.push_back(guard_.observe(name));
    stops_.push_back({name});
    if (name != "forecast") continue;
    forecast_ = alongside_.back();
    curves_.push_back({*forecast_});
  }
  guard_.on_tick = [this](const guard::Guard&) { record_tick(); };
}

void Playback::record_tick() {
  const guard::Observation& now = guard_.observation();
  if (!origin_) origin_ = std::abs(now.imu.stamp) < longest_plain_clock ? 0 : now.imu.stamp;
  const double time = plot_time(now.imu.stamp);
  duration_ += now.dt;
  earliest_ = std::min(earliest_, now.imu.stamp);
  latest_ = std::max(latest_, now.imu.stamp);
  const guard::Verdict& verdict = guard_.verdict();
  if (verdict.level == guard::Level::slow && verdict.reason != guard::Reason::starting &&
      stops_[0].rearming.armed()) {
    slowed_ += now.dt;
  }
  const bool after_gap = std::exchange(gaps_, guard_.counts().gaps) != guard_.counts().gaps;
  roll_.add(time, after_gap ? guard::not_known : degrees(now.roll));
  pitch_.add(time, after_gap ? guard::not_known : degrees(now.pitch));
  for (Curve& curve : curves_) {
    curve.score.add(time, guard_.watches()[curve.watch].score.value);
    curve.level.add(time, guard_.watches()[curve.watch].level);
  }
  for (std::size_t i = 0; i < alongside_.size(); ++i) {
    const guard::Guard::Watch& watch = guard_.watches()[alongside_[i]];
    if (stops_[i + 1].rearming.update(now.imu.stamp, watch.alarmed())) {
      stops_[i + 1].stops.push_back({now.imu.stamp, watch.score.reason, verdict.margin});
    }
  }
  if (!forecast_) return;
  const std::size_t channel = guard::imu_channel(guard_.model().scored_channels.front());
  const nn::Residual* residual = errors_.add(guard_, *forecast_);
  measured_.add(time, after_gap ? guard::not_known : now.imu.row()[channel]);
  expected_.add(time, residual != nullptr ? residual->expected()[channel] : guard::not_known);
}

bool Playback::covers(Nanos stamp) const {
  return stamp >= earliest_ && stamp <= latest_ + guard::Rearming::clear_time;
}

void Playback::play(const Trace& part) {
  guard::replay(part, guard_, [this](Nanos now) {
    const guard::Verdict& verdict = guard_.verdict();
    if (stops_[0].rearming.update(now, verdict.level == guard::Level::stop)) {
      stops_[0].stops.push_back({now, verdict.reason, verdict.margin});
    }
    guard_.reset();
  });
}

void Playback::note_verdict() {
  const guard::Verdict& verdict = guard_.verdict();
  const bool stopped = verdict.level == guard::Level::stop;
  if (!std::exchange(was_stopped_, stopped) && stopped) {
    stops_[0].stops.push_back({verdict.stop_stamp, verdict.reason, verdict.margin});
  }
}

void Playback::draw(report::Page& page, const std::vector<report::Mark>& events) const {
  const guard::Model& model = guard_.model();
  const auto add = [&](std::string title, std::string y_label, std::vector<report::Series> series,
                       const Stops& marked) {
    report::Plot plot{std::move(title), std::move(y_label), std::move(series)};
    if (origin_.value_or(0) != 0) plot.x_label = "Time (s) since " + files::seconds_text(*origin_);
    plot.x_marks = events;
    for (std::size_t i = 0; i < std::min(marked.stops.size(), most_marks); ++i) {
      plot.x_marks.push_back({"stop", plot_time(marked.stops[i].time)});
    }
    page.add(std::move(plot));
  };
  const auto stops_of = [&](const std::string& detector) -> const Stops& {
    const auto own = std::ranges::find(stops_, detector, &Stops::detector);
    return detector == "forecast" && own != stops_.end() ? *own : stops_[0];
  };
  add("Attitude", "Angle (deg)",
      {roll_.series(model.forward_known ? "Roll" : "y axis up"),
       pitch_.series(model.forward_known ? "Pitch, nose up" : "x axis up")},
      stops_[0]);
  for (const Curve& curve : curves_) {
    const std::string& name = guard_.watches()[curve.watch].threshold.detector;
    const ScoreUnit unit = score_unit(model, name);
    std::vector series{curve.score.series("Score"),
                       curve.level.series("Threshold", report::Series::Style::dashed)};
    for (report::Series& each : series) {
      for (double& y : each.y) y *= unit.scale;
    }
    add("Score of " + name, unit.name.empty() ? "Score" : "Score (" + unit.name + ")",
        std::move(series), stops_of(name));
  }
  if (!forecast_) return;
  add("Measured against forecast",
      model.scored_channels.front() + " (" + score_unit(model, "forecast").name + ")",
      {measured_.series("Measured"), expected_.series("Forecast")}, stops_of("forecast"));
}

}  // namespace truekeel::commands
