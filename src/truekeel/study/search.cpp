#include "truekeel/study/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/study/examples.hpp"
#include "truekeel/study/statistics.hpp"
#include "truekeel/study/tpe.hpp"
#include "truekeel/study/trial.hpp"

namespace truekeel::study {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double spared_share = 0.25;  // Of the checks, before pruning starts.

/// Maps [0, 1] to a setting's range, evenly or by ratios.
struct Axis {
  double low;
  double high;
  bool logarithmic;

  double value(double place) const {
    return logarithmic ? low * std::pow(high / low, place) : std::lerp(low, high, place);
  }
  int multiple(double place, int of) const {
    return of * static_cast<int>(std::lround(value(place) / of));
  }
  double place(double value) const {
    value = std::clamp(value, low, high);
    return logarithmic ? std::log(value / low) / std::log(high / low)
                       : (value - low) / (high - low);
  }
};

constexpr Axis batch_axis{8, 256, true};
constexpr Axis rate_axis{0.001, 0.03, true};
constexpr Axis dropout_axis{0, 0.3, false};
constexpr Axis units_axis{8, 128, true};
constexpr Axis layers_axis{1, 2, false};
constexpr Axis kernel_axis{2, 7, false};

/// Between points, whose last axis is the architecture, and plans that see equally many windows.
class Space {
 public:
  Space(const nn::NetworkSettings& network, const TrainingSettings& training,
        const std::vector<std::string>& names)
      : first_{network, training} {
    first_.training.checks = std::min(training.checks, training.steps);
    const std::vector<std::string>& all = nn::architecture_names();
    for (const std::string& name : names) {
      architectures_.push_back(
          static_cast<nn::Architecture>(std::ranges::find(all, name) - all.begin()));
    }
    if (std::ranges::count(architectures_, network.architecture) == 0) {
      architectures_.push_back(network.architecture);
    }
  }

  std::array<int, 7> choices() const {
    return {0, 0, 0, 0, 0, 0, static_cast<int>(architectures_.size())};
  }
  const TrialPlan& first() const { return first_; }

  Point point(const TrialPlan& plan) const {
    const auto architecture = std::ranges::find(architectures_, plan.network.architecture);
    return {batch_axis.place(plan.training.batch),
            rate_axis.place(plan.training.learning_rate),
            dropout_axis.place(plan.network.dropout),
            units_axis.place(plan.network.units),
            layers_axis.place(plan.network.layers),
            kernel_axis.place(plan.network.kernel),
            static_cast<double>(architecture - architectures_.begin())};
  }

  TrialPlan plan(const Point& point) const {
    TrialPlan plan = first_;
    nn::NetworkSettings& network = plan.network;
    TrainingSettings& training = plan.training;
    training.batch = batch_axis.multiple(point[0], 8);
    training.learning_rate = rate_axis.value(point[1]);
    network.dropout = dropout_axis.value(point[2]);
    network.units = units_axis.multiple(point[3], 8);
    network.layers = layers_axis.multiple(point[4], 1);
    network.architecture = architectures_[static_cast<std::size_t>(point[6])];
    network.kernel = network.architecture == nn::Architecture::conv_bi_lstm
                         ? std::min(network.window, kernel_axis.multiple(point[5], 1))
                         : nn::NetworkSettings{}.kernel;
    const double windows = static_cast<double>(first_.training.steps) * first_.training.batch;
    training.steps = static_cast<int>(std::clamp<double>(windows / training.batch, training.checks,
                                                         TrainingSettings::most_steps));
    return plan;
  }

 private:
  TrialPlan first_;
  std::vector<nn::Architecture> architectures_;
};

class Search {
 public:
  Search(const TrainingData& data, Space space, std::uint64_t seed)
      : data_(data), space_(std::move(space)), seed_(seed), random_(seed, "search") {}

  /// A round is planned before any of it runs, so the order of finishing does not matter.
  void run_round(std::size_t count, const Context& context) {
    const std::size_t first = seen_.size();
    std::vector<TrialPlan> plans;
    for (std::size_t i = 0; i < count; ++i) {
      const Point point = seen_.empty() ? space_.point(space_.first())
                                        : propose_tpe(space_.choices(), seen_, random_);
      plans.push_back(seen_.empty() ? space_.first() : space_.plan(point));
      plans.back().limits = median_curve();
      seen_.push_back({point, infinity});
    }
    std::vector<std::optional<TrialResult>> results(count);
    try {
      run_trials(data_, plans, seed_, context, results);
    } catch (const Cancelled&) {
      cancelled_ = true;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (results[i]) seen_[first + i].cost = record(plans[i], std::move(*results[i]));
    }
  }

  bool cancelled() const { return cancelled_; }

  Searched finish(const Context& context) {
    if (!best_ && cancelled_) throw Cancelled();
    if (!best_) throw Diverged("every trial of the search diverged");
    if (!trained_) {
      const Trial& best = trials_[*best_];
      trained_ = train_forecaster(data_, best.network, best.training, {.seed = seed_},
                                  cancelled_ ? Context{.jobs = context.jobs} : context);
    }
    return {trials_, *best_, *trained_};
  }

 private:
  double record(const TrialPlan& plan, TrialResult result) {
    const double loss = result.least_losses.empty() ? infinity : result.least_losses.back();
    if (!result.pruned && loss < (best_ ? trials_[*best_].loss : infinity)) {
      best_ = trials_.size();
      trained_ = std::move(result.trained);
    }
    trials_.push_back({plan.network, plan.training, loss, result.steps, result.pruned});
    curves_.push_back(std::move(result.least_losses));
    return loss;
  }

  /// For each check, the median loss of the trials that came so far.
  std::vector<double> median_curve() const {
    std::vector<double> medians;
    while (true) {
      std::vector<double> losses;
      for (const std::vector<double>& curve : curves_) {
        if (medians.size() < curve.size()) losses.push_back(curve[medians.size()]);
      }
      if (losses.empty()) return medians;
      const bool spared =
          static_cast<double>(medians.size() + 1) < spared_share * space_.first().training.checks;
      medians.push_back(spared ? std::numeric_limits<float>::max() : quantile(losses, 0.5));
    }
  }

  const TrainingData& data_;
  Space space_;
  std::uint64_t seed_;
  Random random_;
  std::vector<Observation> seen_;
  std::vector<Trial> trials_;
  std::vector<std::vector<double>> curves_;
  std::optional<std::size_t> best_;
  std::optional<Trained<nn::Model>> trained_;
  bool cancelled_ = false;
};

const char* outcome_of(const Searched& searched, std::size_t i) {
  if (i == searched.best) return "best";
  if (searched.trials[i].pruned) return "pruned";
  return std::isfinite(searched.trials[i].loss) ? "finished" : "diverged";
}

}  // namespace

void SearchSettings::declare(Fields& f) {
  f.integer("trials", trials, "", {1, 10000}, "How many networks to try");
  f.texts("architectures", architectures, "Those to try besides the network's own");
  f.integer("at_once", at_once, "", {1, 256},
            "Trials planned together and run side by side; fewer learn more from each other");
  for (const std::string& name : architectures) {
    f.require(std::ranges::count(nn::architecture_names(), name) > 0, "architectures",
              "must be among " + join(nn::architecture_names()));
  }
}

Searched search_networks(const TrainingData& data, const nn::NetworkSettings& network,
                         const TrainingSettings& training, const SearchSettings& search,
                         std::uint64_t seed, const Context& context) {
  validate(network);
  validate(training);
  validate(search);
  // Bad data is refused here, by name, and not on some worker.
  check_data(data, false);
  const Examples examples(data, {network.window + network.horizon}, nn::Scaling(scaling_of(data)));

  Search state(data, {network, training, search.architectures}, seed);
  for (int done = 0; done < search.trials && !state.cancelled(); done += search.at_once) {
    const int count = std::min(search.at_once, search.trials - done);
    Context round = context;
    round.on_progress = [&](std::string_view what, double share) {
      if (context.on_progress) context.on_progress(what, (done + share * count) / search.trials);
    };
    state.run_round(count, round);
  }
  return state.finish(context);
}

Table trial_table(const Searched& searched) {
  Table table{"Search",
              {"Trial", "Network", "Units", "Layers", "Kernel", "Dropout", "Batch", "Learning rate",
               "Steps", "Validation loss", "Outcome"}};
  for (std::size_t i = 0; i < searched.trials.size(); ++i) {
    const auto& [network, training, loss, steps, pruned] = searched.trials[i];
    const bool convolves = network.architecture == nn::Architecture::conv_bi_lstm;
    table.rows.push_back(
        {i + 1, nn::architecture_names()[static_cast<std::size_t>(network.architecture)],
         network.units, network.layers, convolves ? Value(network.kernel) : Value(),
         network.dropout, training.batch, training.learning_rate, steps,
         std::isfinite(loss) ? Value(loss) : Value(), outcome_of(searched, i)});
  }
  return table;
}

}  // namespace truekeel::study
