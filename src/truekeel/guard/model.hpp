#pragma once

#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "truekeel/files/io.hpp"
#include "truekeel/guard/conditioner.hpp"
#include "truekeel/guard/settings.hpp"
#include "truekeel/guard/vehicle.hpp"
#include "truekeel/nn/classifier.hpp"
#include "truekeel/nn/forecaster.hpp"

namespace truekeel::guard {

/// A detector alarms above min(base + per_roughness x roughness, ceiling).
struct Threshold {
  std::string detector;
  double base = 0;
  double per_roughness = 0;
  double ceiling = std::numeric_limits<double>::max();

  double at(double roughness) const { return std::min(base + per_roughness * roughness, ceiling); }
  void declare(Fields& f);
};

/// Everything in a guard file. It is constant, so any number of guards may share one.
struct Model {
  Settings settings;
  Vehicle vehicle;

  /// R_BS as roll, pitch and yaw. Unless `forward_known`, only which way is up can be trusted.
  Vec3 mount = Vec3::Zero();
  bool forward_known = true;

  std::optional<nn::Model> forecaster;
  nn::Precision precision = nn::Precision::float32;
  std::vector<std::string> scored_channels{"wz"};
  std::map<std::string, nn::ClassifierModel> classifiers;

  std::vector<Threshold> thresholds;  ///< For each detector on its own.
  std::vector<Threshold> combined;    ///< The members of `combined`, which share one budget.

  /// The names that `Guard` takes, with "combined" first.
  std::vector<std::string> detectors() const;
  /// Throws InputError, listing the detectors, if there is none of that name.
  const Threshold& threshold(std::string_view detector) const;
  /// All but the networks.
  void declare(Fields& f);
};

/// "wx", "wy", "wz", "ax", "ay", "az"
const std::vector<std::string>& imu_channel_names();
std::size_t imu_channel(std::string_view name);

Conditioner::Settings conditioning(const Model& model);

void save_model(const files::Path& path, const Model& model);
/// Throws InputError for a file that is damaged, not a guard's, or of a later format.
std::shared_ptr<const Model> load_model(const files::Path& path);

}  // namespace truekeel::guard
