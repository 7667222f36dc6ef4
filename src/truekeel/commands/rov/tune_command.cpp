#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "truekeel/commands/rov/rov.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/version.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/study/comparison.hpp"
#include "truekeel/study/tuning.hpp"

namespace truekeel::commands {
namespace {

using study::Outcome;

struct Options {
  std::vector<Value> scenarios;
  std::string with;
  std::string within;
  std::string out;
  std::vector<std::string> seas;
  int budget = 300;
  int runs = 3;
  std::int64_t seed = 1000;
  std::string check_seeds = "100:103";
  bool afresh = false;
  Value set;

  void declare(Fields& f) {
    f.required({"scenarios", "out"});
    f.sources("scenarios", scenarios, "ROV presets or files, all with one vehicle");
    f.text("with", with, "The controller, or a file of gains to start from; by default the best");
    f.text("within", within,
           "Seek the least error with no more command variation than this controller, or file");
    f.path("out", out, "The file of gains to write");
    f.texts("seas", seas, "Fly every scenario in each of these, instead of its own");
    f.integer("budget", budget, "", {2, 100000}, "How many sets of gains are tried");
    f.integer("runs", runs, "", {1, 1000}, "Runs that score each set");
    f.integer("seed", seed, "", {0, 1e15}, "The first of the seeds searched on");
    f.text("check_seeds", check_seeds, "FROM:TO, on which the result is scored afterwards");
    f.flag("afresh", afresh, "Start from the gains that the model gives, not from tuned presets");
    f.raw("set", set, "Change a setting in every scenario, as in vehicle=./rov.toml");
    f.require(!scenarios.empty(), "scenarios", "must name at least one");
    f.require(!afresh || !files::names_file(with), "afresh", "would ignore the file of gains");
  }
};

/// Every scenario in every sea, ordered so that neighbours differ in both.
std::vector<Value> resolve_cases(const Options& options, const std::string& with,
                                 pilot::Gains start, const Context& context) {
  const std::size_t scenarios = options.scenarios.size();
  const std::size_t seas = std::max<std::size_t>(1, options.seas.size());
  std::vector<Value> cases;
  for (std::size_t i = 0; i < scenarios * seas; ++i) {
    const Value& source = options.scenarios[i % scenarios];
    Choice choice = choose(source, options.set, with);
    if (simulator_for(choice.scenario).task.name != "rov") {
      throw InputError("'" + short_name(source) + "' is not an ROV scenario, so it has no gains");
    }
    if (!options.seas.empty()) {
      if (options.set.find("sea") != nullptr)
        throw InputError("give --seas or --set sea, not both");
      choice.scenario["sea"] = options.seas[(i + i / std::lcm(scenarios, seas)) % seas];
    }
    cases.push_back(to_value(rov_scenario(choice, i < scenarios ? context : Context(), start)));
    if (cases.back().at("controller") != cases.front().at("controller")) {
      throw InputError("'" + short_name(source) + "' starts from other gains than '" +
                       short_name(options.scenarios[0]) + "'; tune one vehicle at a time");
    }
  }
  if (cases.front().find("manoeuvre") != nullptr)
    throw InputError("a manoeuvre has no gains to tune");
  return cases;
}

/// Makes the runs that score gains.
class Cases {
 public:
  Cases(const Options& options, const Context& context)
      : settings_(resolve_cases(options, options.with,
                                options.afresh ? pilot::Gains::derived : pilot::Gains::tuned,
                                context)) {
    const std::string& with = settings_.front().at("with").as_text();
    if (plugged_controller(with))
      throw InputError("--with: '" + with + "' declares no gains to tune");
    if (options.within.empty()) return;
    Options plain = options;  // Changes of gains are meant for the controller that is tuned.
    if (plain.set.find("controller") != nullptr) plain.set.erase("controller");
    try {
      rivals_ = resolve_cases(plain, options.within, pilot::Gains::tuned, {});
    } catch (const InputError& error) {
      throw InputError(std::string("--within is read as --with is, and: ") + error.what());
    }
  }

  /// Why the rival first failed a run; empty if it never did.
  const std::string& rivals_failure() const { return rivals_failure_; }
  std::size_t size() const { return settings_.size(); }
  const Value& start() const { return settings_.front().at("controller"); }

  study::Job job(const Value& gains, std::size_t number, std::uint64_t seed) {
    Value settings = settings_[number % size()];
    settings["controller"] = gains;
    if (const auto allowed = rivals_variation(number % size(), seed)) {
      settings["cost"]["allowed_variation"] = *allowed;
    }
    return {rov_simulator().task, std::move(settings), seed};
  }

 private:
  std::optional<double> rivals_variation(std::size_t index, std::uint64_t seed) {
    if (rivals_.empty()) return std::nullopt;
    const auto [known, is_new] = variations_.try_emplace({index, seed});
    if (!is_new) return known->second;
    const Outcome flown = study::run_job({rov_simulator().task, rivals_[index], seed});
    if (flown.error.empty()) {
      known->second = std::max(metric(flown.metrics, "command_variation_n_per_s"), 1e-3);
    } else if (rivals_failure_.empty()) {
      rivals_failure_ = flown.error;
    }
    return known->second;
  }

  std::vector<Value> settings_;
  std::vector<Value> rivals_;  ///< The same under `within`.
  std::map<std::pair<std::size_t, std::uint64_t>, std::optional<double>> variations_;
  std::string rivals_failure_;
};

std::vector<Outcome> check(const Value& gains, Cases& cases, std::span<const std::uint64_t> seeds,
                           const Context& context) {
  std::vector<Outcome> outcomes(cases.size() * seeds.size());
  study::run_jobs(
      outcomes.size(), [&](std::size_t i) { return cases.job(gains, i, seeds[i / cases.size()]); },
      [&](std::size_t i, Outcome outcome) { outcomes[i] = std::move(outcome); }, context,
      "checking");
  return outcomes;
}

void add_scores(const std::string& name, std::span<const Outcome> outcomes, Result& result) {
  Value means = Value::table();
  for (const study::Pooled& each : study::pool(outcomes)) means[each.name] = each.interval.mean;
  const std::size_t failed = study::count_failures(outcomes);
  result.json[name] =
      Value::table({{"cost", study::mean_cost(outcomes)}, {"failed", failed}, {"metrics", means}});
  Table& table = result.tables.at(0);
  table.rows.push_back({name, failed, study::mean_cost(outcomes)});
  for (const std::string& metric : rov_simulator().headline) {
    table.rows.back().push_back(means[metric]);
  }
}

/// Scores the start and the result on seeds that the search never met. False if the start wins.
bool improves(const Value& gains, Cases& cases, const Options& options, const Context& context,
              Result& result) {
  const std::vector<std::uint64_t> seeds = parse_seeds(options.check_seeds);
  const std::vector<Outcome> before = check(cases.start(), cases, seeds, context);
  const std::vector<Outcome> after = check(gains, cases, seeds, context);
  if (study::count_failures(before) > 0 && study::count_failures(after) > 0) {
    const auto failed = std::ranges::find_if(after, [](auto& o) { return !o.error.empty(); });
    throw Diverged("no gains were found that finish every run: " + failed->error);
  }
  Table& table = result.tables.emplace_back(
      Table{"Means on seeds " + options.check_seeds + ", which were not searched on",
            {"Gains", "Failed", "cost"}});
  for (const std::string& metric : rov_simulator().headline) table.columns.push_back(metric);
  add_scores("start", before, result);
  add_scores("tuned", after, result);
  return study::mean_cost(after) <= study::mean_cost(before);
}

Result tune(const Options& options, const Context& context) {
  Cases cases(options, context);
  const auto first_seed = static_cast<std::uint64_t>(options.seed);
  const std::uint64_t end_seed = first_seed + std::uint64_t{1} * options.budget * options.runs;
  const std::vector<std::uint64_t> check_seeds = parse_seeds(options.check_seeds);
  if (check_seeds.back() >= first_seed && check_seeds.front() < end_seed) {
    throw InputError(fmt::format("--check-seeds: must lie outside {}:{}, which the search may use",
                                 first_seed, end_seed));
  }
  files::WholeFile file(options.out);

  const Value& start = cases.start();
  const auto job = [&](const Value& gains, std::size_t i) {
    return cases.job(gains, i, first_seed + i);
  };
  study::Tuned tuned =
      study::tune({start, describe(files::load<pilot::ControllerSettings>(start)), job,
                   static_cast<std::size_t>(options.runs), options.budget, first_seed},
                  context);

  Result result;
  try {
    if (!improves(tuned.gains, cases, options, context, result)) {
      context.warn("the search did not beat the starting gains, so those are written");
      tuned.gains = start;
    }
  } catch (const Cancelled&) {
    context.warn("interrupted; the gains so far are written without a check");
  }

  if (!cases.rivals_failure().empty()) {
    context.warn("--within: runs that it failed were scored on the plain cost: " +
                 cases.rivals_failure());
  }

  for (const char* key : {"kp", "kd"}) {
    const Value* absolute = tuned.gains.find(key);
    if (absolute != nullptr && absolute->items().empty()) tuned.gains.erase(key);
  }
  std::vector<std::string> names;
  names.reserve(options.scenarios.size());
  for (const Value& scenario : options.scenarios) names.push_back(short_name(scenario));
  file.write(fmt::format(
      "# {} tuned on {}{}{}\n# truekeel {}: {} trials of {} runs, on seeds from {}\n{}",
      start.at("name").as_text(), join(names),
      options.seas.empty() ? "" : " in " + join(options.seas),
      options.within.empty() ? "" : ", within the variation of " + short_name(options.within),
      version, tuned.trials, options.runs, first_seed, files::toml_text(tuned.gains)));
  file.commit();
  result.json.merge(Value::table({{"out", options.out},
                                  {"gains", tuned.gains},
                                  {"trials", tuned.trials},
                                  {"parameters", tuned.parameters}}));
  result.lines.push_back("Gains: " + options.out);
  return result;
}

}  // namespace

Command tune_command() {
  return make_command<Options, tune>("tune", "scenarios", "Search an ROV controller's gains");
}

}  // namespace truekeel::commands
