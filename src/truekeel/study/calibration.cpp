#include "truekeel/study/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "truekeel/core/error.hpp"
#include "truekeel/guard/margin.hpp"
#include "truekeel/guard/replay.hpp"
#include "truekeel/study/score_record.hpp"
#include "truekeel/study/statistics.hpp"

namespace truekeel::study {
namespace {

using guard::Bounds;
using guard::DetectorKind;
using guard::Threshold;

constexpr std::size_t tail_peaks = 10;
constexpr std::size_t terrain_peaks = 20;

/// Garwood's one-sided upper bound on the mean of a Poisson count.
double upper_count(int count, double confidence) {
  return chi_square_quantile(confidence, 2.0 * (count + 1)) / 2;
}

/// The most stops that still show the budget to be met; -1 if even none would not.
int allowed_stops(double hours, const CalibrationSettings& settings) {
  int count = -1;
  while (upper_count(count + 1, settings.confidence) <= settings.false_stops_per_h * hours) ++count;
  return count;
}

/// The level that `allowed` peaks pass. Where the driving is too short to show the budget at all,
/// the highest peaks are continued as an exponential tail, by the factor `shortfall` in time.
double level_for(const std::vector<double>& peaks, int allowed, double shortfall) {
  if (allowed > 0) {
    const std::size_t next = std::min<std::size_t>(allowed, peaks.size() - 1);
    return next == 0 ? peaks[0] : (peaks[next - 1] + peaks[next]) / 2;
  }
  const std::size_t count = std::min(tail_peaks, peaks.size() - 1);
  double scale = count == 0 ? std::abs(peaks[0]) / 4 : 0;
  for (std::size_t i = 0; i < count; ++i) scale += (peaks[i] - peaks[count]) / count;
  return peaks[0] + scale * std::max(0.1, std::log(shortfall));
}

/// The rise with roughness that gives the lowest mean threshold for a fixed number of stops. That
/// number is large, so that no single event decides.
double terrain_slope(const ScoreRecord& record) {
  const std::vector<double> flat = record.peaks(0);
  if (flat.size() < 3 * terrain_peaks) return 0;
  const double steepest = 2 * (flat[terrain_peaks] - flat[flat.size() * 9 / 10]) /
                          std::max(record.highest_roughness(), 0.1);
  double best = 0;
  double lowest = flat[terrain_peaks];
  for (int step = 1; step <= 16; ++step) {
    const double slope = steepest * step / 16;
    const std::vector<double> peaks = record.peaks(slope);
    if (peaks.size() <= terrain_peaks) continue;
    const double mean = peaks[terrain_peaks] + slope * record.mean_roughness();
    if (mean < lowest) std::tie(best, lowest) = std::pair(slope, mean);
  }
  return best;
}

/// One detector's scores, ready to give a threshold for any number of stops.
class Fit {
 public:
  Fit(std::string_view name, const Bounds& bounds, ScoreRecord record,
      const CalibrationSettings& settings)
      : name_(name),
        bounds_(bounds),
        record_(std::move(record)),
        slope_(bounds.follows_terrain ? terrain_slope(record_) : 0),
        peaks_(record_.peaks(slope_)),
        shortfall_(upper_count(0, settings.confidence) /
                   (settings.false_stops_per_h * record_.hours())) {
    if (peaks_.empty()) {
      throw InputError("too little driving to calibrate '" + name_ +
                       "': no stretch without a gap is long enough to be scored");
    }
  }

  const ScoreRecord& record() const { return record_; }

  Threshold threshold(int allowed) const {
    const bool learned = bounds_.headroom > 0;
    double base = level_for(peaks_, allowed, learned ? 1 : shortfall_);
    if (learned) {
      base = std::max(base, std::min(peaks_[0] + bounds_.headroom, bounds_.headroom_until));
    }
    base = std::clamp(base, bounds_.low, bounds_.high);
    // Vibration beyond any seen is no reason to look away.
    return {name_, base, slope_,
            std::min(base + slope_ * record_.highest_roughness(), bounds_.high)};
  }

  /// Whether the detector's own bound keeps it from meeting the budget.
  bool at_ceiling(int allowed) const {
    return ScoreRecord::stops_in(record_.alarms(threshold(allowed))) > std::max(allowed, 0);
  }

 private:
  std::string name_;
  Bounds bounds_;
  ScoreRecord record_;
  double slope_;
  std::vector<double> peaks_;
  double shortfall_;
};

/// One record for each of the guard's watches.
std::vector<ScoreRecord> score(const guard::Guard& fresh, std::span<const Trace> runs,
                               const Context& context) {
  const std::size_t count = fresh.watches().size();
  std::vector by_run(runs.size(), std::vector<ScoreRecord>(count));
  const auto score_run = [&](std::size_t run) {
    guard::Guard guard = fresh;
    guard.on_tick = [&](const guard::Guard& now) {
      for (std::size_t i = 0; i < count; ++i) {
        by_run[run][i].add(now.observation().dt, now.watches()[i].score.value,
                           now.observation().roughness);
      }
    };
    guard::replay(runs[run], guard);
  };
  parallel_for(runs.size(), score_run, context, "Calibrating");
  std::vector<ScoreRecord> records(count);
  for (const auto& run : by_run) {
    for (std::size_t i = 0; i < count; ++i) records[i].append(run[i]);
  }
  return records;
}

/// One record for each of `kinds`. Kinds that differ only in their threshold are scored once.
std::vector<ScoreRecord> score(const guard::Model& model, const std::vector<DetectorKind>& kinds,
                               std::span<const Trace> runs, const Context& context) {
  guard::Guard fresh(std::make_shared<guard::Model>(model), "none");
  std::vector<std::size_t> watch_of;
  for (const DetectorKind& kind : kinds) {
    const std::size_t twin =
        std::ranges::find(kinds, kind.make, &DetectorKind::make) - kinds.begin();
    watch_of.push_back(twin < watch_of.size() ? watch_of[twin]
                                              : fresh.add(kind.make(fresh.model()), {}, false));
  }
  const std::vector<ScoreRecord> by_watch = score(fresh, runs, context);
  std::vector<ScoreRecord> records;
  records.reserve(kinds.size());
  for (const std::size_t watch : watch_of) records.push_back(by_watch[watch]);
  return records;
}

Calibrated outcome(std::string name, double hours, int stops, bool at_ceiling) {
  return {std::move(name), hours, stops, upper_count(stops, 0.95) / hours, at_ceiling};
}

/// Adds `members` to `combined`, each with the same allowance: the largest under which all keep to
/// `allowed` stops together. `alarms` holds those of `combined`, before and after.
void admit(guard::Model& model, const std::vector<const Fit*>& members, int allowed,
           std::vector<bool>& alarms) {
  const auto alarms_with = [&](int each) {
    std::vector<bool> any = alarms;
    for (const Fit* member : members) {
      const std::vector<bool> own = member->record().alarms(member->threshold(each));
      any.resize(own.size());
      for (std::size_t i = 0; i < any.size(); ++i) any[i] = any[i] || own[i];
    }
    return any;
  };
  // Where ceilings alone break the budget, loosening the rest would lose saves for nothing.
  const int most = std::max(allowed, ScoreRecord::stops_in(alarms_with(std::min(allowed, 0))));
  int each = allowed;
  while (each > 0 && ScoreRecord::stops_in(alarms_with(each)) > most) --each;
  for (const Fit* member : members) model.combined.push_back(member->threshold(each));
  alarms = alarms_with(each);
}

/// The extras get only what the others leave, so no hazard is met later because of them.
Calibrated combine(guard::Model& model, const std::vector<const Fit*>& members,
                   const std::vector<const Fit*>& extras, const CalibrationSettings& settings) {
  const double hours = members.front()->record().hours();
  const int allowed = allowed_stops(hours, settings);
  model.combined.clear();
  std::vector<bool> alarms;
  admit(model, members, allowed, alarms);
  admit(model, extras, allowed, alarms);
  const int stops = ScoreRecord::stops_in(alarms);
  return outcome("combined", hours, stops, stops > std::max(allowed, 0));
}

}  // namespace

void CalibrationSettings::declare(Fields& f) {
  f.number("false_stops_per_h", false_stops_per_h, "1/h", {0.001, 200},
           "The budget of stops in nominal driving");
  f.number("confidence", confidence, "", {0.5, 0.999}, "With which the budget must be met");
}

std::vector<Calibrated> calibrate(guard::Model& model, std::span<const Trace> runs,
                                  std::size_t first_unseen, const CalibrationSettings& settings,
                                  const std::vector<std::string>& extra_members,
                                  const Context& context) {
  std::vector<DetectorKind> forecasts;
  std::vector<DetectorKind> others;
  for (const DetectorKind& kind : guard::detector_kinds()) {
    if (kind.make(model)) (kind.name.ends_with("forecast") ? forecasts : others).push_back(kind);
  }
  model.thresholds.clear();
  std::vector<Calibrated> results;
  std::map<std::string, Fit, std::less<>> fits;
  const auto fit_all = [&](const std::vector<DetectorKind>& kinds, std::span<const Trace> driving) {
    std::vector<ScoreRecord> records = score(model, kinds, driving, context);
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      const Fit fit(kinds[i].name, kinds[i].bounds(model), std::move(records[i]), settings);
      const int allowed = allowed_stops(fit.record().hours(), settings);
      const Threshold& threshold = model.thresholds.emplace_back(fit.threshold(allowed));
      results.push_back(outcome(threshold.detector, fit.record().hours(),
                                ScoreRecord::stops_in(fit.record().alarms(threshold)),
                                fit.at_ceiling(allowed)));
      fits.emplace(threshold.detector, fit);
    }
  };
  if (!forecasts.empty()) fit_all(forecasts, runs.subspan(first_unseen));
  // A short unseen part may have missed the roughest ground, which the training runs do show.
  if (!results.empty() && first_unseen > 0 && allowed_stops(results[0].hours, settings) < 0) {
    const std::vector<ScoreRecord> seen =
        score(model, forecasts, runs.first(first_unseen), context);
    for (std::size_t i = 0; i < forecasts.size(); ++i) {
      Threshold& threshold = model.thresholds[i];
      const std::vector<double> peaks = seen[i].peaks(threshold.per_roughness);
      if (peaks.empty()) continue;
      const double needed = level_for(peaks, allowed_stops(seen[i].hours(), settings), 1);
      const double rise = std::max(0.0, needed - threshold.base);
      threshold.base += rise;
      threshold.ceiling += rise;
    }
  }
  fit_all(others, runs);

  std::vector<const Fit*> members{&fits.at("margin")};
  // Rough driving can push a learnt margin past where most rovers fall. Tilt then backs it up.
  if (!model.vehicle.has_limits() &&
      model.threshold("margin").base > guard::margin_bounds(model).headroom_until) {
    members.push_back(&fits.at("tilt"));
  }
  if (!model.vehicle.beams.empty()) members.push_back(&fits.at("look-ahead"));
  std::vector<const Fit*> extras;
  for (const std::string& name : extra_members) {
    if (std::ranges::find(others, name, &DetectorKind::name) == others.end()) {
      throw InputError("'" + name + "' cannot be a member of 'combined' in this guard");
    }
    extras.push_back(&fits.at(name));
  }
  results.insert(results.begin(), combine(model, members, extras, settings));
  return results;
}

Threshold calibrate_detector(const guard::Model& model, const guard::Detector& detector,
                             std::string_view name, std::span<const Trace> runs,
                             const CalibrationSettings& settings, const Context& context) {
  guard::Guard fresh(std::make_shared<guard::Model>(model), "none");
  const std::size_t watch = fresh.add(detector.clone(), {}, false);
  const Fit fit(name, {}, score(fresh, runs, context)[watch], settings);
  return fit.threshold(allowed_stops(fit.record().hours(), settings));
}

}  // namespace truekeel::study
