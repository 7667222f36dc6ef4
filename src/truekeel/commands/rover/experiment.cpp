#include "truekeel/commands/rover/experiment.hpp"

#include <fmt/format.h>

#include <numeric>

#include "truekeel/files/settings.hpp"
#include "truekeel/study/comparison.hpp"

namespace truekeel::commands {
namespace {

using study::Tally;

struct Share {
  int count = 0;
  int of = 0;

  study::Interval interval() const { return study::share_interval(count, of); }
  Value percent() const {
    return of == 0 ? Value() : Value(fmt::format("{:.0f}%", 100.0 * count / of));
  }
  Value counts() const { return fmt::format("{}/{}", count, of); }
  Value json() const { return Value::table({{"count", count}, {"of", of}}); }
};

/// Over the hazards from `first` up to but not including `last`.
Share prevented(const Tally& tally, int first, int last) {
  const auto sum = [&](const std::array<int, 6>& counts) {
    return std::accumulate(counts.begin() + first, counts.begin() + last, 0);
  };
  return {sum(tally.prevented), sum(tally.tips)};
}

/// One row of a table.
struct Summary {
  Share all;
  Share gradual;
  Share drop_offs;
  Share induced;
  Share kerbs;
  double false_stops_per_h;
  double stops_with_near_misses_per_h;
  double lead;
  double distance_lost;

  explicit Summary(const Tally& t)
      : all(prevented(t, 0, 6)),
        gradual(prevented(t, 0, 4)),
        drop_offs(prevented(t, 4, 6)),
        induced{t.induced, t.survivable},
        kerbs{t.kerbs_stopped, t.kerbs},
        false_stops_per_h(t.false_stops / t.hours),
        stops_with_near_misses_per_h((t.false_stops + t.near_misses_stopped) /
                                     (t.hours + t.near_miss_hours)),
        lead(study::quantile(t.leads, 0.5)),
        distance_lost(1 - t.distance / t.unguarded_distance) {}
};

Value rounded(double number, int decimals) {
  return std::isnan(number) ? Value() : Value(fmt::format("{:.{}f}", number, decimals));
}

std::vector<Value> cells(const std::string& name, const Summary& s) {
  const study::Interval all = s.all.interval();
  return {name,
          fmt::format("{:.0f}% ({:.0f}-{:.0f})", 100 * all.mean, 100 * all.low, 100 * all.high),
          s.gradual.percent(),
          s.drop_offs.percent(),
          s.induced.counts(),
          rounded(s.false_stops_per_h, 2),
          rounded(s.stops_with_near_misses_per_h, 2),
          s.kerbs.of > 0 ? s.kerbs.counts() : Value(),
          rounded(s.lead, 2),
          rounded(100 * s.distance_lost, 1)};
}

Value json_row(const std::string& name, const Tally& tally) {
  const Summary s(tally);
  Value row = Value::table({{"with", name},
                            {"prevented", s.all.json()},
                            {"gradual", s.gradual.json()},
                            {"drop_offs", s.drop_offs.json()},
                            {"induced", s.induced.json()},
                            {"kerbs_stopped", s.kerbs.json()},
                            {"hours", tally.hours},
                            {"false_stops", tally.false_stops},
                            {"false_stops_per_h", s.false_stops_per_h},
                            {"stops_with_near_misses_per_h", s.stops_with_near_misses_per_h},
                            {"lead_s", s.lead},
                            {"distance_lost", s.distance_lost},
                            {"tipped_by_slowing", tally.tipped_by_slowing}});
  for (int i = 0; i < 6; ++i) {
    row["by_hazard"][course_name(sim::rover::hazard(i))] = prevented(tally, i, i + 1).json();
  }
  return row;
}

}  // namespace

RoverExperiment::RoverExperiment(RoverExperimentSettings chosen, const Context& work)
    : settings(std::move(chosen)), context(work) {}

sim::rover::Scenario RoverExperiment::site(const std::string& rover) {
  return {files::load<sim::rover::Rover>(rover)};
}

const study::RoverLessons& RoverExperiment::asguard_lessons() {
  if (!asguard_lessons_) {
    asguard_lessons_ = study::record_lessons(site("asguard-beams"), settings.training, context);
  }
  return *asguard_lessons_;
}

std::vector<Standing> RoverExperiment::trial(const sim::rover::Scenario& site,
                                             std::span<const study::Contender> contenders,
                                             const study::TrialSize& size) {
  const study::Trials trials =
      study::run_trials(site, contenders, size, settings.first_seed, context);
  std::vector<Standing> standings;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const std::string& name = contenders[i].name;
    auto same =
        contenders[i].only ? std::ranges::find(standings, name, &Standing::first) : standings.end();
    if (same == standings.end()) same = standings.insert(same, {name, {}});
    same->second.add(trials.tallies[i]);
  }
  const Tally& first = standings.front().second;
  const std::string size_run = fmt::format(
      "{} tips and {} survivable hazards; {:.1f} h of harmless driving, besides {} near misses and "
      "{} nominal runs that tipped.",
      prevented(first, 0, 6).of, first.survivable, first.hours, first.near_misses,
      trials.nominal_tips);
  page.add(report::Paragraph{size_run});
  result.json["trials"].push(size_run);
  return standings;
}

void RoverExperiment::show(const Table& table) {
  page.add(table);
  result.tables.push_back(table);
}

void RoverExperiment::show(const std::string& key, const std::string& title,
                           std::span<const Standing> standings) {
  Table table{title,
              {"Detector", "Prevented", "Gradual", "Drop-offs", "Induced", "False stops/h",
               "With near misses", "Kerbs stopped", "Lead (s)", "Distance lost (%)"}};
  for (const auto& [name, tally] : standings) {
    table.rows.push_back(cells(name, Summary(tally)));
    result.json[key].push(json_row(name, tally));
  }
  show(table);
}

void RoverExperiment::show_by_hazard(const std::string& title,
                                     std::span<const Standing> standings) {
  report::Plot plot{title, "Prevented (%)", {}, report::Plot::Kind::chart, ""};
  for (int i = 0; i < 6; ++i) plot.categories.push_back(course_name(sim::rover::hazard(i)));
  for (const auto& [name, tally] : standings) {
    report::Series& bars = plot.series.emplace_back(name);
    bars.style = report::Series::Style::bars;
    for (int i = 0; i < 6; ++i) {
      const study::Interval share = prevented(tally, i, i + 1).interval();
      bars.x.push_back(i);
      bars.y.push_back(100 * share.mean);
      bars.low.push_back(100 * share.low);
      bars.high.push_back(100 * share.high);
    }
  }
  page.add(std::move(plot));
}

}  // namespace truekeel::commands
