#include "truekeel/study/rover_lessons.hpp"

#include "truekeel/core/error.hpp"
#include "truekeel/guard/learned.hpp"
#include "truekeel/study/driving.hpp"
#include "truekeel/study/rover_trials.hpp"

namespace truekeel::study {
namespace {

using sim::rover::CourseKind;
using sim::rover::Recording;
using sim::rover::Scenario;

template <class T>
std::vector<T> those_present(std::vector<std::optional<T>> slots) {
  std::vector<T> present;
  for (std::optional<T>& slot : slots) {
    if (slot) present.push_back(std::move(*slot));
  }
  return present;
}

std::vector<Tip> record_tips(const Scenario& site, int count, std::uint64_t first_seed,
                             const Context& context) {
  std::vector<std::optional<Tip>> tips;
  const TakeRun take = [&](std::size_t number, Recording& recording) {
    const std::optional<double> last_save = recording.last_save_time();
    if (!last_save) return;
    const CourseKind kind = recording.course().kind;
    tips[number] = {recording.log(), *recording.tip_time(), *last_save, is_drop_off(kind),
                    sim::rover::course_name(kind)};
  };
  drive_hazards(
      site, count, first_seed, [&](std::size_t runs) { tips.resize(runs); }, take, context);
  return those_present(std::move(tips));
}

}  // namespace

Driving record_driving(const Scenario& site, double hours, std::uint64_t first_seed,
                       const Context& context) {
  std::vector<std::optional<Trace>> calm;
  std::vector<std::optional<Trace>> near_misses;
  const Grow grow = [&](std::size_t count) {
    calm.resize(count);
    near_misses.resize(count);
  };
  const TakeRun take = [&](std::size_t number, Recording& recording) {
    (recording.near_miss() ? near_misses : calm)[number] = recording.log();
  };
  drive_nominal(site, hours, first_seed, grow, take, context);
  return {those_present(std::move(calm)), those_present(std::move(near_misses))};
}

void LessonSize::declare(Fields& f) {
  f.number("network_hours", network_hours, "h", {0.01, 20}, "Of driving that trains the networks");
  f.number("threshold_hours", threshold_hours, "h", {0.01, 50}, "Of driving that sets thresholds");
  f.integer("tips", tips, "", {0, 2000}, "That the learned detector is taught; 0 leaves it out");
}

void RoverRecipe::declare(Fields& f) {
  size.declare(f);
  f.integer("first_seed", first_seed, "", {0, 1e15}, "Of the runs that the guard is made from");
  f.table("network", network, "The paper's forecaster");
  f.table("optimiser", optimiser, "How it is trained");
  f.choice("precision", precision, nn::precision_names(), "What it runs in");
  f.table("learned", learned, "The detector that learns from tips");
  f.table("calibration", calibration, "How the thresholds are set");
  f.table("guard", guard, "How the guard behaves");
}

std::span<const Trace> RoverLessons::without_near_misses() const {
  return std::span(for_thresholds).first(for_thresholds.size() - near_misses);
}

RoverLessons record_lessons(const Scenario& site, const RoverRecipe& recipe,
                            const Context& context) {
  constexpr std::int64_t block = RoverRecipe::seeds_used / 3;
  const auto drive = [&](CourseKind kind, double hours, int seed_block) {
    return record_driving(site.on(kind), hours, recipe.first_seed + seed_block * block, context);
  };
  const auto append = [](std::vector<Trace>& to, std::vector<Trace> more) {
    std::ranges::move(more, std::back_inserter(to));
  };
  RoverLessons lessons{site.rover_on_site().vehicle};

  Driving driving = drive(CourseKind::nominal, recipe.size.threshold_hours, 0);
  if (driving.calm.empty()) {
    throw InputError("this rover tips, or nearly, in all nominal driving: no guard can be trained");
  }
  lessons.near_misses = driving.near_misses.size();
  lessons.for_thresholds = std::move(driving.calm);
  append(lessons.for_thresholds, std::move(driving.near_misses));

  const double hours = recipe.size.network_hours;
  lessons.for_networks = drive(CourseKind::nominal, 0.4 * hours, 1).calm;
  lessons.typical = lessons.for_networks.size();
  if (recipe.size.tips == 0) return lessons;
  append(lessons.for_networks, drive(CourseKind::rocky_slope, 0.45 * hours, 2).calm);
  append(lessons.for_networks, drive(CourseKind::kerb, 0.15 * hours, 2).calm);
  lessons.tips = record_tips(site, recipe.size.tips, recipe.first_seed + 2 * block, context);
  return lessons;
}

guard::Model blank_guard(const guard::Vehicle& vehicle, const RoverRecipe& recipe) {
  guard::Model model{.settings = recipe.guard, .vehicle = vehicle, .precision = recipe.precision};
  if (!vehicle.mount.empty()) model.mount = Vec3(vehicle.mount.data());
  return model;
}

Trained<nn::Model> teach_forecaster(const RoverLessons& lessons, const RoverRecipe& recipe,
                                    const Context& context) {
  const guard::Model model = blank_guard(lessons.vehicle, recipe);
  TrainingData data;
  for (const Trace& run : std::span(lessons.for_networks).first(lessons.typical))
    data.training.push_back(conditioned(run, model));
  return train_forecaster(data, recipe.network, recipe.optimiser, {}, context);
}

guard::Model teach_guard(const RoverLessons& lessons, const RoverRecipe& recipe,
                         const Context& context) {
  guard::Model model = blank_guard(lessons.vehicle, recipe);
  if (!lessons.tips.empty()) {
    model.classifiers.emplace(
        guard::learned_name,
        learn_last_saves({model, lessons.for_networks, lessons.tips}, recipe.learned, context));
  }
  model.forecaster = teach_forecaster(lessons, recipe, context).model;
  return model;
}

std::shared_ptr<const guard::Model> calibrated(guard::Model model, std::span<const Trace> driving,
                                               const RoverRecipe& recipe, const Context& context) {
  std::vector<std::string> extra_members;
  if (model.classifiers.contains(guard::learned_name)) extra_members = {guard::learned_name};
  calibrate(model, driving, 0, recipe.calibration, extra_members, context);
  return std::make_shared<guard::Model>(std::move(model));
}

}  // namespace truekeel::study
