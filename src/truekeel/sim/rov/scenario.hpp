#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "truekeel/marine/sea.hpp"
#include "truekeel/pilot/pilot.hpp"
#include "truekeel/sim/rov/holding.hpp"
#include "truekeel/sim/rov/sensors.hpp"

namespace truekeel::sim::rov {

struct ThrusterFailure {
  int thruster = 1;  ///< Counted from 1, as on the vehicle.
  double time = 20;
  bool reported = true;

  void declare(Fields& f);
};

/// What counts as one unit of the metric `cost`, which is the sum of the three.
struct CostScales {
  double position = 0.02;
  double attitude = radians(1);
  double variation = 0.11;
  /// If given, variation up to it is free, and beyond it multiplies the cost steeply.
  std::optional<double> allowed_variation;

  void declare(Fields& f);
};

struct Scenario {
  enum class Mixer : std::uint8_t { direct, ardusub };

  std::string with;
  marine::Vehicle vehicle;
  std::optional<marine::Vehicle> model;
  marine::Sea sea;
  std::optional<pilot::Waypoint> start;
  pilot::PilotSettings pilot;
  std::optional<double> manoeuvre;
  bool holding = false;
  Mixer mixer = Mixer::direct;
  SensorFaults faults;
  std::optional<ThrusterFailure> failure;
  std::optional<double> duration;
  double scored_from = 10;
  CostScales cost;

  /// `duration`, or else long enough to finish the path and settle.
  double seconds() const;
  /// What the pilot believes: `model`, or else the vehicle without its net buoyancy, which changes
  /// from dive to dive.
  marine::Vehicle believed() const;
  /// Of the vehicle's file, at the path's end.
  Holding holding_at_end() const;

  void declare(Fields& f);
};

}  // namespace truekeel::sim::rov
