#pragma once

#include "truekeel/sim/rover/plant.hpp"

namespace truekeel::sim::rover {

/// A plant's scene run by mj_step alone, with MuJoCo's own collisions and motors. The plant is
/// checked and timed against it.
class ReferencePlant {
 public:
  /// Starts where `plant` is, with the first `length` metres of its terrain.
  ReferencePlant(const Plant& plant, double length);

  /// Advances one sample with the wheels turning at these rates, left and right, and the arm held.
  void step(const std::array<double, 2>& wheel_rates);
  Pose pose() const { return engine_.hull_pose(); }

 private:
  Parts parts_;
  Engine engine_;
  std::vector<double> targets_;  ///< By part.
};

}  // namespace truekeel::sim::rover
