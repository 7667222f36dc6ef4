#pragma once

#include <array>

#include "truekeel/study/identification/dive.hpp"

namespace truekeel::study::identification {

/// All that a replay needs besides the log.
struct Guess {
  /// Steady over one dive; north and east. The pull stands in for the tether.
  struct Site {
    Vec2 current_W = Vec2::Zero();
    Vec2 pull_W = Vec2::Zero();
  };

  marine::Vehicle vehicle;  ///< Without its tether.
  double dvl_latency = 0;   ///< How much later than the attitude's the DVL's stamps are.
  /// The nearest length of tether moves with the tow point, and would otherwise pass for hull.
  double tether_mass = 0;
  double tether_drag = 0;  ///< Quadratic.
  /// How fast a replay's nudges close an error, in 1/s. Gusts call for more, noisy sensors for
  /// less.
  double attitude_bandwidth = 6;
  double velocity_bandwidth = 1;
  std::vector<Site> sites;
};

inline const std::array<Channel, 7> channels{{{"u", "m/s"},
                                              {"v", "m/s"},
                                              {"w", "m/s"},
                                              {"roll", "rad"},
                                              {"pitch", "rad"},
                                              {"yaw", "rad"},
                                              {"depth", "m"}}};

/// A sample beside the model's forecast of it.
struct Miss {
  Nanos time;
  int channel;
  double measured;
  double error;  ///< Measured less forecast.
};

struct Replayed {
  std::vector<Miss> misses;
  Vec6 mean_square_speed = Vec6::Zero();
};

/// Flies the plant on the logged demands, nudging it towards each sample after forecasting it. So a
/// hull that is unstable on its own can be fitted, and a gust is soon forgotten. Throws Diverged.
Replayed follow(const Piece& piece, const Guess& guess);

inline constexpr double forecast_horizon = 2;

/// The misses of a copy that is left to itself for `forecast_horizon` at a time.
Replayed forecast(const Piece& piece, const Guess& guess);

}  // namespace truekeel::study::identification
