#include "truekeel/study/guard_training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "truekeel/core/error.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/guard/learned.hpp"
#include "truekeel/guard/replay.hpp"

namespace truekeel::study {
namespace {

constexpr double unseen_share = 0.2;
constexpr double least_driving = 10;  // s
constexpr double longest_part = 300;  // s; longer runs are dealt out in parts.
constexpr std::size_t fewest_parts = 5;

void set_mounting(guard::Model& model, std::span<const Trace> runs) {
  const guard::Vehicle& vehicle = model.vehicle;
  model.forward_known = !vehicle.mount.empty();
  if (model.forward_known) {
    model.mount = {vehicle.mount[0], vehicle.mount[1], vehicle.mount[2]};
  } else if (vehicle.has_limits() || !vehicle.beams.empty()) {
    throw InputError(
        "the vehicle's limits differ by edge, and gravity cannot show which way the IMU faces: "
        "give --mount, such as --mount forward,left,up, or mount_deg in the vehicle file");
  } else {
    model.mount = rpy_from_rotation(levelling(usual_gravity(runs)));
  }
}

void require_live_gyro(const Stream& imu) {
  for (std::size_t i = 1; i < imu.size(); ++i) {
    if (guard::imu_sample(imu, i).gyro != guard::imu_sample(imu, 0).gyro) return;
  }
  throw InputError("the gyro never changes; is it published, and are the right columns read?");
}

/// Halves the longest run until there are enough to deal out.
void divide(std::vector<Trace>& runs) {
  for (;;) {
    const auto longest = std::ranges::max_element(runs, {}, duration);
    if (runs.size() >= fewest_parts && duration(*longest) <= longest_part) return;
    const std::vector<Nanos>& stamps = longest->at("imu").stamps;
    const Nanos middle = std::midpoint(stamps.front(), stamps.back());
    Trace later = between(*longest, middle, stamps.back() + 1);
    *longest = between(*longest, stamps.front(), middle);
    runs.insert(longest + 1, std::move(later));
  }
}

/// Moves the runs that the network will not see to the end, and returns where they start. They are
/// taken evenly through the list, since neighbours tend to share a terrain.
std::size_t set_aside(std::vector<Trace>& runs, double most_training_hours) {
  const double share =
      std::max(unseen_share, 1 - most_training_hours * 3600 / total_duration(runs));
  std::vector<Trace> seen;
  std::vector<Trace> unseen;
  double owed = 0;
  for (Trace& run : runs) {
    const double length = duration(run);
    owed += share * length;
    const bool last_chance = unseen.empty() && &run == &runs.back();
    const bool is_unseen = !seen.empty() && (owed >= length / 2 || last_chance);
    if (is_unseen) owed -= length;
    (is_unseen ? unseen : seen).push_back(std::move(run));
  }
  const std::size_t first_unseen = seen.size();
  runs = std::move(seen);
  std::ranges::move(unseen, std::back_inserter(runs));
  return first_unseen;
}

// The unseen runs also choose the checkpoint: one choice among a few does not fit their peaks.
void fit_forecaster(TrainedGuard& result, std::span<const Trace> runs, std::size_t first_unseen,
                    const GuardRecipe& recipe, const Context& context) {
  TrainingData data;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    (i < first_unseen ? data.training : data.validation)
        .push_back(conditioned(runs[i], result.model));
  }
  if (recipe.search) {
    result.searched = search_networks(data, recipe.network, recipe.training, *recipe.search,
                                      recipe.options.seed, context);
  }
  Trained<nn::Model> trained =
      result.searched
          ? result.searched->trained
          : train_forecaster(data, recipe.network, recipe.training, recipe.options, context);
  result.model.forecaster = std::move(trained.model);
  result.curve = std::move(trained.curve);
}

int stopped_in_time(const guard::Model& model, std::span<const Tip> tips) {
  const guard::Guard fresh(std::make_shared<guard::Model>(model));
  return static_cast<int>(std::ranges::count_if(tips, [&](const Tip& tip) {
    guard::Guard guard = fresh;
    bool alarmed = false;
    guard.on_tick = [&](const guard::Guard& now) {
      const auto acting = [](const auto& watch) { return watch.acts && watch.alarmed(); };
      alarmed = alarmed || (to_seconds(now.observation().imu.stamp) <= tip.last_save &&
                            std::ranges::any_of(now.watches(), acting));
    };
    guard::replay(tip.log, guard);
    return alarmed;
  }));
}

// The network fits its own driving too well, so that third sets no threshold.
void calibrate_with_tips(TrainedGuard& result, std::span<const Trace> driving,
                         std::size_t first_unseen, const GuardRecipe& recipe,
                         const Context& context) {
  std::vector<Tip> taught;
  std::vector<Tip> kept;
  for (std::size_t i = 0; i < recipe.tips.size(); ++i) {
    (i % 3 == 2 ? kept : taught).push_back(recipe.tips[i]);
  }
  guard::Model& model = result.model;
  const std::size_t lessons = ((first_unseen > 0 ? first_unseen : driving.size()) + 2) / 3;
  model.classifiers.insert_or_assign(
      guard::learned_name,
      learn_last_saves({model, driving.first(lessons), taught}, recipe.learning, context));
  const auto calibrated = [&](guard::Model& each, const std::vector<std::string>& members) {
    return calibrate(each, driving.subspan(lessons), std::max(first_unseen, lessons) - lessons,
                     recipe.calibration, members, context);
  };
  guard::Model joined = model;
  const std::vector<Calibrated> joined_calibration = calibrated(joined, {guard::learned_name});
  result.calibration = calibrated(model, {});
  result.learned = {static_cast<int>(kept.size()), stopped_in_time(joined, kept),
                    stopped_in_time(model, kept)};
  if (!result.learned->won()) return;
  model = std::move(joined);
  result.calibration = joined_calibration;
}

}  // namespace

TrainedGuard train_guard(std::vector<Trace> runs, const GuardRecipe& recipe,
                         const Context& context) {
  TrainedGuard result{.model = recipe.start};
  guard::Model& model = result.model;
  set_mounting(model, runs);

  std::vector<Trace> driving;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    context.progress("Finding the driving", static_cast<double>(i) / runs.size());
    try {
      require_live_gyro(runs[i].at("imu"));
      std::ranges::move(driving_in(runs[i], i, model, result.left_out),
                        std::back_inserter(driving));
    } catch (const InputError& error) {
      const bool named = i < recipe.run_names.size();
      throw InputError((named ? recipe.run_names[i] : fmt::format("run {}", i + 1)) + ": " +
                       error.what());
    }
    runs[i] = {};
  }
  if (total_duration(driving) < least_driving) {
    throw InputError(fmt::format(
        "the logs hold {:.1f} s of driving and a guard needs at least {} s{}",
        total_duration(driving), least_driving,
        result.left_out.empty() ? "" : "; some was left out as: " + result.left_out[0].why));
  }

  std::size_t first_unseen = 0;
  if (!model.forecaster || !recipe.tips.empty()) divide(driving);
  if (!model.forecaster) {
    first_unseen = set_aside(driving, recipe.most_training_hours);
    fit_forecaster(result, driving, first_unseen, recipe, context);
  }
  // Once a search has been cut short, what it found is still worth calibrating.
  Context rest = context;
  if (result.searched) rest.is_cancelled = nullptr;
  if (recipe.tips.empty()) {
    result.calibration = calibrate(model, driving, first_unseen, recipe.calibration, {}, rest);
  } else {
    calibrate_with_tips(result, driving, first_unseen, recipe, rest);
  }
  driving.erase(driving.begin(), driving.begin() + static_cast<std::ptrdiff_t>(first_unseen));
  result.unseen = std::move(driving);
  return result;
}

}  // namespace truekeel::study
