#pragma once

#include <optional>

#include "truekeel/core/fields.hpp"
#include "truekeel/core/linalg.hpp"

namespace truekeel::pilot {

/// The constant errors of one DVL and one compass, and how well each is known.
struct Calibration {
  double dvl_scale = 0;
  Vec3 dvl_bias = Vec3::Zero();
  Vec3 deviation = Vec3::Zero();
  double dvl_scale_sd = 0;
  Vec3 dvl_bias_sd = Vec3::Zero();
  Vec3 deviation_sd = Vec3::Zero();
  void declare(Fields& f);
};

struct NavigatorSettings {
  bool use_model = true;
  bool calibrate = true;
  std::optional<Calibration> calibration;
  bool trust_zeros = false;
  double start_sd = 0;
  double bridge_time = 15;
  void declare(Fields& f);
};

}  // namespace truekeel::pilot
