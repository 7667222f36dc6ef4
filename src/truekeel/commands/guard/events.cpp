#include "truekeel/commands/guard/events.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/csv.hpp"
#include "truekeel/logs/log.hpp"
#include "truekeel/study/statistics.hpp"

namespace truekeel::commands {
namespace {

constexpr Nanos longest_warning = 5 * nanos_per_second;  // For a tip with no onset.
constexpr Nanos longest_lateness = 2 * nanos_per_second;

std::optional<std::size_t> column(const Table& sheet, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const auto found = std::ranges::find(sheet.columns, name);
    if (found != sheet.columns.end()) return found - sheet.columns.begin();
  }
  return std::nullopt;
}

Nanos stamp_in(const Value& cell) {
  if (!cell.is_numeric() || !(std::abs(cell.as_number()) < 4e9)) {
    cell.refuse("a time must be a number of seconds on the log's clock");
  }
  return to_nanos(cell.as_number());
}

}  // namespace

std::vector<Tip> read_tips(const files::Path& path) {
  const Table sheet = logs::read_sheet(path);
  const auto time = column(sheet, {"t_tip", "t_impact", "tip", "impact", "time", "time_s", "t"});
  const auto onset = column(sheet, {"t_onset", "onset"});
  const auto last_save = column(sheet, {"t_last_save", "last_save"});
  const auto file = column(sheet, {"file", "log"});
  if (!time) {
    throw InputError(path.string() + ": needs a column time, t_tip or t_impact; it has " +
                     join(sheet.columns));
  }
  std::vector<Tip> tips;
  for (const std::vector<Value>& row : sheet.rows) {
    Tip& tip =
        tips.emplace_back(Tip{.time = stamp_in(row[*time]), .place = row[*time].origin.place});
    if (file) tip.file = cell_text(row[*file]);
    for (const auto& [index, stamp] :
         {std::pair(onset, &tip.onset), std::pair(last_save, &tip.last_save)}) {
      if (!index || row[*index].is(Value::Kind::none)) continue;
      *stamp = stamp_in(row[*index]);
      if (*stamp > tip.time) row[*index].refuse(sheet.columns[*index] + " is later than the tip");
    }
  }
  std::ranges::stable_sort(tips, {}, &Tip::time);
  return tips;
}

std::vector<Tip> tips_of(const std::vector<Tip>& tips, const files::Path& log) {
  std::string path = std::filesystem::absolute(log).lexically_normal().generic_string();
  if (path.ends_with('/')) path.pop_back();
  const std::string bare = files::Path(path).replace_extension().generic_string();
  std::vector<Tip> found;
  std::ranges::copy_if(tips, std::back_inserter(found), [&](const Tip& tip) {
    const std::string tail =
        "/" + files::Path(tip.file).lexically_normal().relative_path().string();
    return tip.file.empty() || path.ends_with(tail) || bare.ends_with(tail);
  });
  return found;
}

void TipScores::add(const std::string& log, const std::vector<Tip>& tips,
                    const Playback& playback) {
  for (const Tip& tip : tips) {
    if (playback.covers(tip.time)) continue;
    throw InputError(tip.place + ": " + files::seconds_text(tip.time) + " s is outside " + log +
                     "; times are seconds on the log's own clock");
  }
  for (const Stops& each : playback.stops()) {
    auto tally = std::ranges::find(tallies_, each.detector, &Tally::detector);
    if (tally == tallies_.end()) tally = tallies_.insert(tally, {each.detector});
    std::vector<Stop> unclaimed = each.stops;
    for (const Tip& tip : tips) {
      const auto stop = std::ranges::find_if(unclaimed, [&](const Stop& candidate) {
        return candidate.time >= tip.onset.value_or(tip.time - longest_warning) &&
               candidate.time <= tip.time + longest_lateness;
      });
      Value row = Value::table({{"log", log},
                                {"detector", each.detector},
                                {"tip_s", to_seconds(tip.time)},
                                {"outcome", "missed"}});
      Value stop_text;
      Value lead;
      ++tally->tips;
      if (stop != unclaimed.end()) {
        const bool in_time = stop->time < tip.time;
        stop_text = files::seconds_text(stop->time);
        row["stop_s"] = to_seconds(stop->time);
        row["lead_s"] = lead = to_seconds(tip.time - stop->time);
        row["outcome"] = in_time ? "in time" : "late";
        in_time ? tally->leads.push_back(lead.as_number()) : void(++tally->late);
        unclaimed.erase(stop);
      }
      events_.rows.push_back({files::Path(log).filename().string(), files::seconds_text(tip.time),
                              each.detector, stop_text, lead, row["outcome"]});
      json_.push(std::move(row));
    }
    tally->false_stops += static_cast<int>(unclaimed.size());
  }
}

void TipScores::report(Result& result, report::Page& page) const {
  Table table{"Against the labels",
              {"Detector", "Tips", "In time", "Late", "Median warning (s)", "False stops"}};
  for (const Tally& tally : tallies_) {
    const double median = study::quantile(tally.leads, 0.5);
    table.rows.push_back(
        {tally.detector, tally.tips, tally.leads.size(), tally.late, median, tally.false_stops});
    result.json["scores"][tally.detector] = Value::table({{"tips", tally.tips},
                                                          {"in_time", tally.leads.size()},
                                                          {"late", tally.late},
                                                          {"median_lead_s", median},
                                                          {"false_stops", tally.false_stops}});
  }
  result.json["events"] = json_;
  const Tally& chosen = tallies_.front();
  page.headline.push_back(
      {"Tips caught in time", chosen.leads.size(), "of " + std::to_string(chosen.tips)});
  page.headline.push_back({"Median warning", study::quantile(chosen.leads, 0.5), "s"});
  page.add(result.tables.emplace_back(std::move(table)));
  if (!events_.rows.empty()) page.add(result.tables.emplace_back(events_));
}

}  // namespace truekeel::commands
