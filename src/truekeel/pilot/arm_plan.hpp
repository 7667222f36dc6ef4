#pragma once

#include <optional>
#include <vector>

#include "truekeel/marine/arm.hpp"
#include "truekeel/pilot/measurements.hpp"

namespace truekeel::pilot {

/// The arm goes from its stowed pose to `reach` and back, over and over, all joints together.
struct ArmCycle {
  std::vector<double> reach;
  double speed = 0.35;
  double acceleration = 1;
  double pause = 3;

  void declare(Fields& f);
};

/// Where the arm is and will be: as last measured, and moving as planned.
class ArmForecast {
 public:
  /// Throws InputError for a cycle that does not suit the arm.
  ArmForecast(const std::optional<marine::Arm>& arm, const std::optional<ArmCycle>& cycle);

  /// Samples that are not finite, out of order or of another arm are ignored.
  void push(const JointSample& sample);
  void advance(Nanos now, double dt);
  void reset();

  marine::JointState ahead(double seconds) const;
  /// The plan alone, for whatever drives the joints.
  marine::JointState planned(double seconds_ahead = 0) const;

 private:
  marine::Joints stowed_;
  marine::Joints stroke_;
  double ramp_time_ = 0;
  double stroke_time_ = 0;  ///< Zero without a plan.
  double pause_ = 0;

  double time_ = 0;
  std::optional<JointSample> sample_;
  marine::Joints off_plan_;
  marine::Joints off_plan_velocity_;
};

}  // namespace truekeel::pilot
