#pragma once

#include "truekeel/pilot/navigation/aiding.hpp"
#include "truekeel/pilot/navigation/process.hpp"
#include "truekeel/pilot/navigation/settings.hpp"

namespace truekeel::marine {
struct Vehicle;
}

namespace truekeel::pilot::navigation {

/// The vehicle with its arm stowed.
Body body_of(const marine::Vehicle& vehicle, double water_density);

/// The extended Kalman filter, for steps that come in order. It is constant: a Belief holds all
/// that changes. Nothing here allocates unless given a tape.
class Filter {
 public:
  Filter(const NavigatorSettings& settings, const marine::Sensors& sensors,
         const std::optional<Body>& body);

  /// What is believed before the first sample.
  void start(Belief& belief, const Vec2& start_W) const;
  void advance(Belief& belief, const Step& step, Tape* tape = nullptr) const;

  Estimate estimate(const Belief& belief) const;

 private:
  const Process& process(const Belief& belief) const {
    return belief.model_failed_at ? without_model_ : process_;
  }
  bool has_model_run_wild(const Belief& belief) const;
  void give_up_model(Belief& belief, Tape* tape) const;
  NavigationStatus status(const Belief& belief) const;

  NavigatorSettings settings_;
  Process process_, without_model_;
  Aiding aiding_;
  Calibration calibration_;
};

Calibration calibration_of(const Belief& belief);

}  // namespace truekeel::pilot::navigation
