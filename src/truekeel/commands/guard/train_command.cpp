#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "truekeel/commands/guard/events.hpp"
#include "truekeel/commands/guard/guard_logs.hpp"
#include "truekeel/commands/guard/train_settings.hpp"
#include "truekeel/commands/guard/training_report.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/version.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/guard/margin.hpp"
#include "truekeel/logs/mounting.hpp"

namespace truekeel::commands {
namespace {

struct Options {
  std::vector<std::string> logs;
  std::string out;
  Value vehicle;
  std::string network;
  int search = 0;
  nn::Precision precision = nn::Precision::float32;
  std::string weights;
  std::string events;
  bool resume = false;
  study::CalibrationSettings calibration;
  std::int64_t seed = 0;
  Value set;
  logs::Options reading;

  void declare(Fields& f) {
    f.required({"logs", "out"});
    f.texts("logs", logs, "Logs of nominal driving, or folders of them");
    f.path("out", out, "The guard file to write; its report goes beside it");
    f.source("vehicle", vehicle, "A rover's preset or file; without it, limits come from the logs");
    f.choice("network", network, nn::architecture_names(),
             "The forecasting network; gru if unsaid");
    f.integer("search", search, "trials", {0, 10000},
              "Search the network's settings, and its kind unless --network is given");
    f.choice("precision", precision, nn::precision_names(), "What the network runs in");
    f.path("weights", weights, "Calibrate a network from PyTorch (safetensors), with no training");
    f.path("events", events,
           "A sheet of tips in some of the logs, to train the learned detector on");
    f.flag("resume", resume, "Carry on from the checkpoint that an interrupted run left");
    calibration.declare(f);
    f.integer("seed", seed, "", {0}, "Decides the first weights and the order of training");
    f.raw("set", set,
          "Change a setting of network, training, learned, guard or vehicle, as in "
          "network.units=32; or "
          "scored_channels");
    reading.declare(f);
    f.require(!out.empty() && !std::filesystem::is_directory(out), "out", "must name a file");
    f.require(!resume || (search == 0 && weights.empty()), "resume",
              "is for plain training, not --search or --weights");
    f.require(weights.empty() || (search == 0 && network.empty()), "weights",
              "fix the network, so --search and --network do not apply");
  }
};

/// What --set may change.
struct Settable {
  study::GuardRecipe* recipe;

  void declare(Fields& f) const {
    f.table("network", recipe->network, "The forecasting network");
    f.table("training", recipe->training, "Its training");
    f.table("learned", recipe->learning, "The learned detector, with --events");
    f.texts("scored_channels", recipe->start.scored_channels, "Whose forecast error is the score");
    f.table("guard", recipe->start.settings, "How the guard behaves");
    f.table("vehicle", recipe->start.vehicle, "The rover");
    f.require(!recipe->start.scored_channels.empty(), "scored_channels", "must name a channel");
    std::ranges::for_each(recipe->start.scored_channels, guard::imu_channel);
  }
};

study::GuardRecipe recipe_for(const Options& options) {
  study::GuardRecipe recipe{.calibration = options.calibration};
  Value typed = Value::table();
  if (!options.vehicle.is(Value::Kind::none)) typed["vehicle"] = files::layered(options.vehicle);
  if (!options.network.empty()) typed.set("network.architecture", options.network);
  if (!options.set.is(Value::Kind::none)) typed.merge(options.set);
  Settable settable{&recipe};
  from_value(typed, settable, files::load_table);
  if (const Value* learned = typed.find("learned"); learned != nullptr && options.events.empty()) {
    learned->refuse("'learned' applies only with --events");
  }
  recipe.start.precision = options.precision;
  recipe.options.seed = options.seed;
  if (options.search > 0) {
    recipe.search = {options.search};
    if (!typed.find("network.architecture"))
      recipe.search->architectures = nn::architecture_names();
  }
  if (!options.weights.empty()) {
    if (const Value* training = typed.find("training")) {
      training->refuse("'training' does not apply: --weights are calibrated as they are");
    }
    recipe.start.forecaster = nn::Model::imported(
        recipe.network, files::read_safetensors(options.weights).tensors, options.weights);
    if (recipe.start.forecaster->channels() != 6) {
      throw InputError(options.weights + ": the network must take the IMU's six channels");
    }
  }
  return recipe;
}

/// The logs' own mounting, or --mount, overrules the vehicle file's.
void find_mounting(const std::vector<logs::Log>& found, const logs::Options& reading,
                   guard::Vehicle& vehicle) {
  std::optional<Mat3> R_BS;
  for (const logs::Log& log : found) {
    const auto mounting = logs::find_mounting(log, reading);
    if (!mounting) continue;
    if (R_BS && rotation_log(R_BS->transpose() * mounting->R_BS).norm() > radians(1)) {
      throw InputError(log.name + ": its " + mounting->source + " mounts the IMU as " +
                       logs::mounting_text(mounting->R_BS) + " but an earlier log's as " +
                       logs::mounting_text(*R_BS) + "; train on one mounting");
    }
    R_BS = mounting->R_BS;
  }
  if (!R_BS) return;
  const Vec3 rpy = rpy_from_rotation(*R_BS);
  vehicle.mount.assign(rpy.begin(), rpy.end());
}

/// Gravity cannot tell a slanted bracket from sloping ground, and a wrong guess shifts the limits.
Mat3 mounting_by_gravity(std::span<const Trace> runs, const std::string& name,
                         const Context& context) {
  const Vec3 gravity = study::usual_gravity(runs);
  Mat3 R_BS = study::levelling(gravity);
  const Vec3 up = R_BS * gravity;
  const double offset = degrees(guard::tilt_of(up));
  if (!(offset > 5)) return R_BS;
  const Mat3 slanted = rotation_exp(radians(offset) * up.cross(Vec3::UnitZ()).normalized()) * R_BS;
  const std::string doubt = fmt::format(
      "{}: gravity is mostly {:.0f} degrees off the IMU's axis; give --mount {} if the IMU is "
      "slanted, or --mount {} if the ground was",
      name, offset, logs::mounting_text(slanted), logs::mounting_text(R_BS));
  if (offset > 15) throw InputError(doubt);
  context.warn(doubt + ", as is now assumed");
  return R_BS;
}

std::vector<Trace> read_runs(const std::vector<logs::Log>& found, const logs::Options& reading,
                             guard::Vehicle& vehicle, const Context& context) {
  std::vector<logs::Loaded> loaded(found.size());
  const auto read = [&](std::size_t i) {
    loaded[i] = logs::read_log(found[i], reading, wanted_by(vehicle));
  };
  study::parallel_for(found.size(), read, context, "Reading");
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const std::string& warning : loaded[i].summary.warnings) context.warn(warning);
  }
  // The guard keeps sensors that these logs lack: it will have them on the rover.
  guard::Vehicle logged = vehicle;
  for (std::size_t i = 0; i < found.size(); ++i) {
    drop_unlogged_sensors(logged, loaded[i].trace, found[i].name, {});
  }
  if (logged.beams.size() != vehicle.beams.size() || logged.arm.size() != vehicle.arm.size()) {
    context.warn(
        "some logs lack the vehicle's ranges or joint states; the guard will use them, but "
        "its false stops are counted without them");
  }
  std::vector<Trace> runs(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    append_block(runs[i], std::exchange(loaded[i].trace, {}), logged);
  }
  const Mat3 R_BS = vehicle.mount.empty() ? mounting_by_gravity(runs, found[0].name, context)
                                          : rotation_from_rpy(Vec3(vehicle.mount.data()));
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Vec3 gravity = study::usual_gravity({&runs[i], 1});
    check_against_guard(found[i].name, gravity, study::first_gravity(runs[i]), R_BS, vehicle);
  }
  return runs;
}

/// Takes the logs that have tips out of `runs` and `names`: what led up to a tip is not nominal.
std::vector<study::Tip> take_tips(const std::string& events, std::vector<Trace>& runs,
                                  std::vector<std::string>& names) {
  constexpr Nanos run_up = 15 * nanos_per_second;
  constexpr Nanos usual_last_save = 850'000'000;  // The median of simulated tips.
  const std::vector<Tip> labels = read_tips(events);
  std::vector<study::Tip> tips;
  for (std::size_t i = runs.size(); i-- > 0;) {
    const std::vector<Tip> own = tips_of(labels, names[i]);
    for (const Tip& tip : own) {
      Trace log = study::between(runs[i], tip.time - run_up, tip.time);
      if (study::duration(log) < 1) {
        throw InputError(fmt::format("{}: {} has no samples before the tip at {} s", events,
                                     names[i], to_seconds(tip.time)));
      }
      tips.push_back({std::move(log), to_seconds(tip.time),
                      to_seconds(tip.last_save.value_or(tip.time - usual_last_save))});
    }
    if (own.empty()) continue;
    runs.erase(runs.begin() + static_cast<std::ptrdiff_t>(i));
    names.erase(names.begin() + static_cast<std::ptrdiff_t>(i));
  }
  if (tips.size() < 3 || runs.empty()) {
    throw InputError(events +
                     ": its column `file` must place three tips or more in these logs, "
                     "and leave a log with none");
  }
  return tips;
}

Result train(const Options& options, const Context& context) {
  study::GuardRecipe recipe = recipe_for(options);
  guard::Vehicle& vehicle = recipe.start.vehicle;
  const logs::Options& reading = options.reading;
  const std::vector<logs::Log> found = logs::find_logs(options.logs, reading, wanted_by(vehicle));
  refuse_overwriting(options.out, found);
  find_mounting(found, reading, vehicle);
  std::vector<Trace> runs = read_runs(found, reading, vehicle, context);
  recipe.run_names = names_of(found);
  if (!options.events.empty()) recipe.tips = take_tips(options.events, runs, recipe.run_names);

  const std::string checkpoint = options.out + ".checkpoint";
  if (options.resume) recipe.options.resume = files::read_safetensors(checkpoint);
  recipe.options.on_checkpoint = [&](const files::TensorFile& state) {
    files::write_safetensors(checkpoint, state);
  };
  const study::TrainedGuard trained = study::train_guard(std::move(runs), recipe, context);

  Result result;
  result.json["guard"] = options.out;
  report::Page page{"Guard " + files::Path(options.out).filename().string()};
  report_training(trained, recipe, result, page);
  recipe.network = trained.model.forecaster->settings();
  vehicle.simulation = {};
  page.settings = fmt::format("# Made by truekeel {} with --seed {}.\n", version, options.seed) +
                  files::toml_text(to_value(Settable{&recipe}));
  guard::save_model(options.out, trained.model);
  std::filesystem::remove(checkpoint);
  result.lines.push_back("Guard: " + options.out);
  write_report(files::Path(options.out).replace_extension(".report.html"), page, result);
  return result;
}

}  // namespace

std::vector<FieldInfo> train_settings() {
  study::GuardRecipe recipe;
  return describe(Settable{&recipe});
}

Command train_command() {
  return make_command<Options, train>("train", "logs",
                                      "Train and calibrate a guard on logs of nominal driving");
}

}  // namespace truekeel::commands
