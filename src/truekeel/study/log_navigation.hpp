#pragma once

#include <optional>

#include "truekeel/logs/log.hpp"
#include "truekeel/marine/vehicle.hpp"
#include "truekeel/pilot/estimate.hpp"
#include "truekeel/pilot/navigation/settings.hpp"
#include "truekeel/study/batch.hpp"

namespace truekeel::study {

struct LogNavigationSettings {
  std::optional<marine::Vehicle> vehicle;
  marine::Sensors sensors;
  pilot::NavigatorSettings navigator;
  double water_density = 1025;

  void declare(Fields& f);
};

/// An empty stream for estimates, and its row for one.
Stream track_stream();
std::vector<double> track_row(const pilot::Estimate& estimate);

struct Navigated {
  Stream track = track_stream();
  pilot::Calibration calibration;
  logs::Log log;
  logs::Summary summary;
  std::vector<std::string> used;    ///< The streams that were, and "hull model" if that was.
  Value rejected = Value::table();  ///< How many samples, by sensor.
};

/// Dead reckoning from the origin or, if the log has fixes, in their frame. With `smooth`, each
/// estimate also draws on the samples after it.
Navigated navigate_log(const std::string& path, const logs::Options& reading,
                       LogNavigationSettings settings, bool smooth, const Context& context);

}  // namespace truekeel::study
