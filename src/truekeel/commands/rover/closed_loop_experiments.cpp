#include <fmt/format.h>

#include <numeric>

#include "truekeel/commands/rover/experiment.hpp"
#include "truekeel/guard/learned.hpp"
#include "truekeel/study/baselines.hpp"
#include "truekeel/study/guard_training.hpp"

namespace truekeel::commands {
namespace {

using guard::Guard;
using sim::rover::CourseKind;
using study::Contender;
using SharedModel = std::shared_ptr<const guard::Model>;

guard::Model without_beams(guard::Model model) {
  model.vehicle.beams.clear();
  return model;
}

guard::Model without_forecaster(guard::Model model) {
  model.forecaster.reset();
  return model;
}

/// Makes guards from one rover's lessons, all to the same budget of false stops.
struct Workshop {
  const study::RoverLessons& lessons;
  const study::RoverRecipe& recipe;
  const Context& context;
  guard::Model taught = study::teach_guard(lessons, recipe, context);
  SharedModel imu_alone = calibrated(without_beams(taught));

  SharedModel calibrated(guard::Model model) const {
    return study::calibrated(std::move(model), lessons.without_near_misses(), recipe, context);
  }

  Guard baseline(std::unique_ptr<guard::Detector> detector) const {
    const guard::Threshold threshold =
        study::calibrate_detector(*imu_alone, *detector, "baseline", lessons.without_near_misses(),
                                  recipe.calibration, context);
    Guard made(imu_alone, "none");
    made.add(std::move(detector), threshold);
    return made;
  }

  /// What a user with the vehicle file and logs gets, who has no tips to learn from.
  Guard without_learning(const guard::Vehicle& vehicle) const {
    return Guard(calibrated(without_beams(study::blank_guard(vehicle, recipe))));
  }

  study::TipLessons tips_but(std::string family) const {
    return {*imu_alone, lessons.for_networks, lessons.tips, std::move(family)};
  }

  Guard sequel(const std::string& left_out) const {
    return baseline(study::sequel_detector(
        *imu_alone, study::learn_imminent_tips(tips_but(left_out), recipe.learned, context)));
  }

  std::vector<Contender> main_contenders() const {
    return {{"combined", Guard(imu_alone)},
            {"combined, with beams", Guard(calibrated(without_forecaster(taught)))},
            {"tilt", Guard(imu_alone, "tilt")},
            {"forecast (the paper)", Guard(imu_alone, "forecast")},
            {"margin", Guard(imu_alone, "margin")},
            {"combined, without learned", without_learning(lessons.vehicle)}};
  }

  /// Each near miss now takes one of the stops that the budget allows.
  std::vector<Contender> counting_near_misses() const {
    const auto strict = [&](guard::Model model) {
      return study::calibrated(std::move(model), lessons.for_thresholds, recipe, context);
    };
    const SharedModel model = strict(without_beams(taught));
    return {{"combined", Guard(model)},
            {"combined, with beams", Guard(strict(without_forecaster(taught)))},
            {"tilt", Guard(model, "tilt")},
            {"forecast (the paper)", Guard(model, "forecast")}};
  }

  /// Each hazard is faced by networks that never saw it.
  std::vector<Contender> with_each_hazard_left_out() const {
    std::vector<Contender> contenders;
    for (int i = 0; i < 6; ++i) {
      const CourseKind kind = sim::rover::hazard(i);
      guard::Model model = study::blank_guard(imu_alone->vehicle, recipe);
      model.classifiers.emplace(
          guard::learned_name,
          study::learn_last_saves(tips_but(course_name(kind)), recipe.learned, context));
      const SharedModel naive = calibrated(std::move(model));
      contenders.push_back({"combined, hazard unseen", Guard(naive), kind});
      contenders.push_back({"learned, hazard unseen", Guard(naive, guard::learned_name), kind});
      contenders.push_back({"sequel, hazard unseen", sequel(course_name(kind)), kind});
    }
    return contenders;
  }
};

/// As `train` makes it from IMU logs and nothing else. The forecast is no part of `combined`, so
/// the smallest network will do.
Guard from_logs_alone(std::span<const Trace> driving, const study::RoverRecipe& recipe,
                      const Context& context) {
  std::vector<Trace> logs;
  for (const Trace& run : driving) logs.push_back({{run.at("imu")}});
  study::GuardRecipe plain{.start = {.settings = recipe.guard}, .calibration = recipe.calibration};
  plain.start.forecaster = nn::Model::random({.window = 2, .horizon = 1, .units = 4}, 6, 0);
  return Guard(
      std::make_shared<guard::Model>(study::train_guard(std::move(logs), plain, context).model));
}

/// Returns the index of the first that was added.
std::size_t enter(std::vector<Contender>& field, std::vector<Contender> more) {
  const std::size_t first = field.size();
  std::ranges::move(more, std::back_inserter(field));
  return first;
}

void add_headline(RoverExperiment& experiment, std::span<const Standing> standings) {
  for (const auto& [name, tally] : standings) {
    const int tips = std::reduce(tally.tips.begin(), tally.tips.end());
    const int saved = std::reduce(tally.prevented.begin(), tally.prevented.end());
    experiment.page.headline.push_back(
        {name, std::round(100.0 * saved / tips), "%",
         fmt::format("of {} tips prevented, at {:.1f} false stops an hour", tips,
                     tally.false_stops / tally.hours)});
  }
}

const std::string strict_title = "The same, with near misses counted when the thresholds are set";

}  // namespace

void show_asguard(RoverExperiment& experiment) {
  const study::RoverLessons& lessons = experiment.asguard_lessons();
  const Workshop shop{lessons, experiment.settings.training, experiment.context};
  std::vector<Contender> field = shop.main_contenders();
  enter(field,
        {{"combined, from logs alone",
          from_logs_alone(lessons.without_near_misses(), shop.recipe, shop.context)},
         {"hold-last", shop.baseline(study::hold_last_detector())},
         {"linear", shop.baseline(study::linear_detector(*shop.imu_alone, lessons.for_networks))},
         {"random", shop.baseline(study::random_detector())}});
  const std::size_t strict = enter(field, shop.counting_near_misses());
  const std::size_t learning =
      enter(field,
            {{"learned", Guard(shop.imu_alone, guard::learned_name)}, {"sequel", shop.sequel("")}});
  enter(field, shop.with_each_hazard_left_out());

  experiment.page.add(report::Heading{"In closed loop"});
  const std::vector<Standing> results =
      experiment.trial(RoverExperiment::site("asguard-beams"), field, experiment.settings.trial);
  const std::span all(results);
  add_headline(experiment, all.first(4));
  experiment.show("asguard", "The Asguard-like rover", all.first(strict));
  experiment.show_by_hazard("By hazard", all.first(4));
  experiment.show("asguard_strict", strict_title, all.subspan(strict, learning - strict));
  experiment.page.add(report::Heading{"Learning from tips"});
  experiment.show("learning", "Against the design of the paper's sequel", all.subspan(learning));
  experiment.show_by_hazard("By hazard", all.subspan(learning));
}

void show_logs_alone(RoverExperiment& experiment) {
  const auto& [parts, trial, size, first_seed, recipe] = experiment.settings;
  const Context& context = experiment.context;
  const std::span<const Trace> driving = experiment.asguard_lessons().without_near_misses();
  const Guard from_logs = from_logs_alone(driving, recipe, context);
  const auto with_vehicle = [&](const sim::rover::Scenario& site) {
    return study::calibrated(study::blank_guard(site.rover.vehicle, recipe), driving, recipe,
                             context);
  };

  experiment.page.add(report::Heading{"From logs alone"});
  sim::rover::Scenario site = RoverExperiment::site("asguard");
  const study::Driving flat = study::record_driving(
      site.on(CourseKind::flat), recipe.size.threshold_hours / 6, recipe.first_seed, context);
  const std::vector<Contender> flat_field{
      {"combined, from logs of flat ground", from_logs_alone(flat.calm, recipe, context)},
      {"tilt", Guard(with_vehicle(site), "tilt")}};
  experiment.show("flat_logs", "Trained on flat ground only",
                  experiment.trial(site, flat_field, size));

  site.rover.vehicle.stop_latency = 0.1;
  site.rover.vehicle.deceleration = 1;
  const SharedModel ramped = with_vehicle(site);
  const std::vector<Contender> ramped_field{{"combined, from logs alone", from_logs},
                                            {"combined, without learned", Guard(ramped)},
                                            {"tilt", Guard(ramped, "tilt")}};
  experiment.show("ramped_stop", "With a stop that starts after 0.1 s and ramps at 1 m/s²",
                  experiment.trial(site, ramped_field, size));
}

void show_variant(RoverExperiment& experiment, const std::string& key, const std::string& title,
                  const sim::rover::Scenario& site) {
  const study::RoverRecipe& recipe = experiment.settings.training;
  const study::RoverLessons lessons = study::record_lessons(site, recipe, experiment.context);
  const Workshop shop{lessons, recipe, experiment.context};
  std::vector<Contender> field = shop.main_contenders();
  const std::size_t strict = enter(field, shop.counting_near_misses());

  experiment.page.add(report::Heading{title});
  const std::vector<Standing> results =
      experiment.trial(site, field, experiment.settings.variant_trial);
  experiment.show(key, title, std::span(results).first(strict));
  experiment.show(key + "_strict", strict_title, std::span(results).subspan(strict));
}

}  // namespace truekeel::commands
