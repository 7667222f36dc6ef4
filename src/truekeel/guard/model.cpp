#include "truekeel/guard/model.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/version.hpp"
#include "truekeel/files/json.hpp"
#include "truekeel/files/safetensors.hpp"
#include "truekeel/guard/detector.hpp"

namespace truekeel::guard {
namespace {

constexpr const char* format_name = "truekeel-guard";
constexpr const char* format_version = "1";
constexpr const char* forecaster_name = "forecast";

void read_networks(const files::TensorFile& file, const std::string& place, Model& model) {
  const Value networks = files::parse_json(file.metadata.at("networks"), place);
  for (std::size_t i = 0; i < networks.keys().size(); ++i) {
    const std::string& name = networks.keys()[i];
    const Tensors tensors = under_prefix(file.tensors, name + ".");
    if (name == forecaster_name) {
      nn::NetworkSettings settings;
      from_value(networks.items()[i], settings);
      model.forecaster.emplace(settings, tensors, place);
      if (model.forecaster->channels() != 6) throw InputError(place + ": needs six IMU channels");
    } else {
      nn::ClassifierSettings settings;
      from_value(networks.items()[i], settings);
      model.classifiers.try_emplace(name, settings, tensors, place);
    }
  }
}

}  // namespace

const std::vector<std::string>& imu_channel_names() {
  static const std::vector<std::string> names{"wx", "wy", "wz", "ax", "ay", "az"};
  return names;
}

std::size_t imu_channel(std::string_view name) {
  const std::vector<std::string>& names = imu_channel_names();
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw InputError("'" + std::string(name) + "' is not one of the channels " + join(names));
}

void Threshold::declare(Fields& f) {
  f.text("detector", detector, "Whose score it applies to");
  f.number("smooth", base, "", {}, "On smooth ground, in the score's unit");
  f.number("per_roughness", per_roughness, "", {0}, "The rise for each m/s^2 of vibration");
  f.number("ceiling", ceiling, "", {}, "What no terrain raises it past");
  f.required({"detector", "smooth"});
}

std::vector<std::string> Model::detectors() const {
  std::vector<std::string> names{"combined"};
  for (const Threshold& each : thresholds) names.push_back(each.detector);
  return names;
}

const Threshold& Model::threshold(std::string_view detector) const {
  const auto found = std::ranges::find(thresholds, detector, &Threshold::detector);
  if (found != thresholds.end()) return *found;
  throw InputError("this guard has no detector '" + std::string(detector) + "'; it has " +
                   join(detectors()));
}

void Model::declare(Fields& f) {
  f.table("settings", settings, "How the guard behaves");
  f.table("vehicle", vehicle, "The rover");
  f.numbers("mount", mount, "rad", {-7, 7}, "The IMU's roll, pitch and yaw on the body");
  f.flag("forward_known", forward_known, "False if the mounting was taken from gravity alone");
  f.choice("precision", precision, nn::precision_names(), "What the forecast was calibrated in");
  f.texts("scored_channels", scored_channels, "Whose forecast error is the score");
  f.tables("thresholds", thresholds, "For each detector on its own");
  f.tables("combined", combined, "The members of the default detector");
  f.require(!scored_channels.empty(), "scored_channels", "must name a channel");
}

Conditioner::Settings conditioning(const Model& model) {
  Conditioner::Settings settings{.rate = model.settings.rate,
                                 .R_BS = rotation_from_rpy(model.mount)};
  settings.longest_hole = std::max(settings.longest_hole, model.settings.faults.silence);
  return settings;
}

void save_model(const files::Path& path, const Model& model) {
  files::TensorFile file;
  Value networks = Value::table();
  const auto add = [&](const std::string& name, const auto& network) {
    networks[name] = to_value(network.settings());
    append_with_prefix(file.tensors, name + ".", network.tensors());
  };
  if (model.forecaster) add(forecaster_name, *model.forecaster);
  for (const auto& [name, classifier] : model.classifiers) add(name, classifier);
  Value guard = to_value(model);
  guard["vehicle"].erase("simulation");
  file.metadata = {{"format", format_name},
                   {"format_version", format_version},
                   {"made_by", "truekeel " + std::string(version)},
                   {"guard", files::json_text(guard)},
                   {"networks", files::json_text(networks)}};
  files::write_safetensors(path, file);
}

std::shared_ptr<const Model> load_model(const files::Path& path) {
  const std::string place = path.string();
  files::TensorFile file = files::read_safetensors(path);
  if (file.metadata["format"] != format_name) {
    throw InputError(place + ": not a guard file; `truekeel train` makes one");
  }
  if (file.metadata["format_version"] != format_version) {
    throw InputError(place + ": guard format " + file.metadata["format_version"] +
                     " needs a later truekeel; this one reads format " + format_version);
  }
  if (!file.checksummed || !file.metadata.contains("guard") ||
      !file.metadata.contains("networks")) {
    throw InputError(place + ": the guard's checksum or settings are missing");
  }
  auto model = std::make_shared<Model>();
  // A file that names no trend had its thresholds set without one, and would stop later with it.
  model->settings.margin.trend_time = 0;
  from_value(files::parse_json(file.metadata["guard"], place), *model);
  read_networks(file, place, *model);
  for (const auto* list : {&model->thresholds, &model->combined}) {
    for (const Threshold& threshold : *list) {
      if (make_detector(threshold.detector, *model)) continue;
      throw InputError(place + ": this truekeel cannot run its detector '" + threshold.detector +
                       "'");
    }
  }
  return model;
}

}  // namespace truekeel::guard
