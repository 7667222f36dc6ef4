#pragma once

#include "truekeel/core/fields.hpp"
#include "truekeel/core/units.hpp"

namespace truekeel::guard {

struct AttitudeSettings {
  double time_constant = 3;
  double settling_time = 1;
  double fast_filter = 0.03;
  double slow_filter = 0.2;

  void declare(Fields& f);
};

/// score = angle + lead x fast rate + slow_lead x slow rate + turn while stopping + braking - limit
struct MarginSettings {
  double lead = 0.1;
  double slow_lead = 0;
  double smoothing = 1;
  double trend_time = 1.5;  ///< Longer than a rover rocks after a bump.
  double braking_share = 1;
  double steepest_descent = radians(37);
  double most_reserve = radians(8);

  void declare(Fields& f);
};

struct LookAheadSettings {
  double drop = 0.21;
  double within = 0.05;

  void declare(Fields& f);
};

/// The speed is capped as the margin shrinks from `from` to `to`.
struct SlowSettings {
  double from = radians(16);
  double to = radians(4);
  double crawl = 0.15;
  double braking = 0.2;
  double recovery_time = 2;

  void declare(Fields& f);
};

/// Braking while the leading edge drops throws the rover over it, so it rolls on for a moment.
struct RideOutSettings {
  double rate = radians(30);
  double time = 1;
  double speed = 0;

  void declare(Fields& f);
};

struct FaultSettings {
  double silence = 0.25;
  double frozen = 0.25;
  double saturated = 0.1;
  double other_silence = 0.5;

  void declare(Fields& f);
};

/// How a guard behaves. They are chosen before calibration and kept in the guard file.
struct Settings {
  double rate = 100;
  AttitudeSettings attitude;
  MarginSettings margin;
  LookAheadSettings look_ahead;
  SlowSettings slow;
  RideOutSettings ride_out;
  FaultSettings faults;

  void declare(Fields& f);
};

}  // namespace truekeel::guard
