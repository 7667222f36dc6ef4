#pragma once

#include "truekeel/pilot/pilot.hpp"

namespace truekeel::live {

/// How far from where it started the identification manoeuvre may take the vehicle, and for how
/// long.
struct Box {
  double distance = 2;
  double depth = 1;
  double duration = 600;
  void declare(Fields& f);
};

struct CompanionSettings {
  marine::Vehicle vehicle;
  pilot::PilotSettings pilot;
  double water_density = 1025;
  double surface_pressure = 101'325;
  int hold_button = -1;
  double stray_limit = 1.5;
  bool trust_signs = false;
  Box box;
  bool shadow = false;
  void declare(Fields& f);
};

}  // namespace truekeel::live
