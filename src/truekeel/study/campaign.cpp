#include "truekeel/study/campaign.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "truekeel/core/random.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/units.hpp"

namespace truekeel::study {
namespace {

constexpr double most_cases = 1e7;

std::size_t level_count(const Factor& factor) {
  return factor.range.empty() ? factor.values.items().size() : factor.steps;
}

/// Where a case lies along a factor, from 0 up to `level_count`. On a grid it is whole.
double position(const Campaign& campaign, std::size_t factor, std::size_t case_index) {
  const std::size_t count = level_count(campaign.vary[factor]);
  if (campaign.draws > 0) {
    return Random(case_index, campaign.vary[factor].key).uniform(0, static_cast<double>(count));
  }
  for (std::size_t later = factor + 1; later < campaign.vary.size(); ++later) {
    case_index /= level_count(campaign.vary[later]);
  }
  return static_cast<double>(case_index % count);
}

Value value_at(const Factor& factor, double position, bool drawn) {
  if (factor.range.empty()) return factor.values.items()[static_cast<std::size_t>(position)];
  const double share = position / (drawn ? factor.steps : factor.steps - 1);
  const double low = factor.range[0];
  const double high = factor.range[1];
  if (share == 0) return low;
  if (share == 1) return high;
  const double value = factor.log ? low * std::pow(high / low, share) : std::lerp(low, high, share);
  // A setting that must be whole would refuse 31.999999999999996.
  return drawn ? value : std::strtod(rounded_text(value, 12).c_str(), nullptr);
}

}  // namespace

void Factor::declare(Fields& f) {
  f.required({"key"});
  f.text("key", key, "A setting as --set names it, or 'scenario' or 'with'");
  f.raw("values", values, "The values to try");
  f.numbers("range", range, "", {}, "Lowest and highest, in place of values");
  f.integer("steps", steps, "", {2, 1000},
            "A range's grid points; with draws, its parts in the report");
  f.flag("log", log, "Spread a range evenly in its logarithm");
  if (range.empty()) {
    f.require(values.is(Value::Kind::list) && !values.items().empty(), "values",
              "must be a list of values, unless there is a 'range'");
    f.require(!log && steps == Factor{}.steps, log ? "log" : "steps", "needs a 'range'");
    return;
  }
  f.require(values.is(Value::Kind::none), "values", "cannot stand beside a 'range'");
  f.require(range.size() == 2 && range[0] < range[1], "range", "must be [lowest, highest]");
  f.require(!log || range[0] > 0, "range", "must be positive for 'log'");
}

void Campaign::declare(Fields& f) {
  f.required({"scenario"});
  f.source("scenario", scenario, "A scenario's preset or file");
  f.text("with", with, "A controller, a file of gains or a detector; by default the best");
  f.path("guard", guard, "A guard file");
  f.text("seeds", seeds, "FROM:TO; every case runs on each");
  f.integer("draws", draws, "", {0, most_cases}, "Cases drawn at random; 0 runs the whole grid");
  f.text("metric", metric, "What the report ranks by; by default the simulator's main metric");
  f.choice("worst", worst, {"highest", "lowest"},
           "The metric's bad end; by default the highest, but the lowest where more is better, as "
           "for prevented");
  f.raw("set", set, "Settings for every run");
  f.tables("vary", vary, "The settings to vary");
  double grid = 1;
  for (const Factor& factor : vary) {
    grid *= static_cast<double>(level_count(factor));
    f.require(std::ranges::count(vary, factor.key, &Factor::key) == 1, "vary",
              "names '" + factor.key + "' twice");
  }
  f.require(draws > 0 || grid <= most_cases, "vary",
            "makes a grid of over ten million cases; set 'draws'");
}

std::size_t Campaign::cases() const {
  if (draws > 0) return draws;
  std::size_t count = 1;
  for (const Factor& factor : vary) count *= level_count(factor);
  return count;
}

std::vector<Value> Campaign::values(std::size_t case_index) const {
  std::vector<Value> chosen;
  chosen.reserve(vary.size());
  for (std::size_t i = 0; i < vary.size(); ++i) {
    chosen.push_back(value_at(vary[i], position(*this, i, case_index), draws > 0));
  }
  return chosen;
}

Effect effect_of(const Campaign& campaign, std::size_t factor, const Scores& scores,
                 std::size_t seeds) {
  std::vector<Scores> by_level(level_count(campaign.vary[factor]));
  double count = 0;
  double sum = 0;
  for (std::size_t i = 0; i < scores.values.size(); ++i) {
    if (std::isnan(scores.values[i])) continue;
    Scores& level = by_level[static_cast<std::size_t>(position(campaign, factor, i / seeds))];
    level.values.push_back(scores.values[i]);
    level.exposures.push_back(scores.exposures[i]);
    count += 1;
    sum += scores.values[i];
  }
  Effect effect;
  double within = 0;
  double total = 0;
  const bool drawn = campaign.draws > 0;
  for (std::size_t level = 0; level < by_level.size(); ++level) {
    const std::vector<double>& values = by_level[level].values;
    if (values.empty()) continue;
    const Interval interval = pooled_interval(scores.kind, values, by_level[level].exposures);
    const double middle = static_cast<double>(level) + (drawn ? 0.5 : 0);
    effect.levels.push_back({value_at(campaign.vary[factor], middle, drawn), interval});
    const double mean =
        std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
    for (const double score : values) {
      within += square(score - mean);
      total += square(score - sum / count);
    }
  }
  const double freedom = std::max(1.0, count - static_cast<double>(effect.levels.size()));
  if (total > 0) effect.explained = std::max(0.0, 1 - (within / freedom) / (total / (count - 1)));
  return effect;
}

}  // namespace truekeel::study
