#pragma once

#include <array>
#include <memory>

#include "truekeel/guard/detector.hpp"

namespace truekeel::guard {

/// The name of the detector, and of its network among a model's classifiers.
inline constexpr const char* learned_name = "learned";

/// What the learned detector's network is shown, in training and on the rover: the attitude and the
/// turn rates over several spans of time, how fast the rover sinks, its speed and its margins. A
/// lean to the left is mirrored into one to the right, so that every tip teaches both sides.
class TipSigns {
 public:
  static constexpr int count = 19;

  explicit TipSigns(const Vehicle& vehicle);

  std::array<float, count> update(const Observation& now);
  void restart() { started_ = false; }

 private:
  double gravity_;
  double top_speed_;
  double pace_;  ///< A rover falls more slowly in low gravity, and the filters follow it.
  bool started_ = false;
  std::array<Vec2, 2> leans_;  ///< Roll and pitch.
  Vec3 rate_ = Vec3::Zero();
  double lift_ = 0;
  double climb_rate_ = 0;
};

/// Scores the log-odds that the last moment at which a stop still saves the rover is at hand. It
/// has learned from driving forwards, and says nothing in reverse.
std::unique_ptr<Detector> make_learned(const Model& model);

}  // namespace truekeel::guard
