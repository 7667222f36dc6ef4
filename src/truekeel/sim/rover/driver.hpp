#pragma once

#include <vector>

#include "truekeel/sim/rover/course.hpp"
#include "truekeel/sim/rover/plant.hpp"

namespace truekeel::sim::rover {

/// Every run starts with this many seconds at rest.
inline constexpr double time_at_rest = 1.5;

struct DriverSettings {
  std::optional<double> speed;
  double acceleration = 1;

  /// The slowest and fastest that a seed may draw.
  std::array<double, 2> speeds(const guard::Vehicle& vehicle) const;
  void declare(Fields& f);
};

/// An operator who sees where the rover is, but no danger. They follow the
/// course: at one speed into a hazard, and otherwise weaving, changing speed and pausing. They also
/// move the arm about. A copy carries on as the original would.
class Driver {
 public:
  Driver(const DriverSettings& settings, const Rover& rover, const Course& course,
         std::uint64_t seed);

  /// Advances one sample.
  guard::Velocity step(const Pose& pose);
  std::span<const double> arm_angles() const { return arm_angles_; }

 private:
  struct Joint {
    double rest = 0;
    double swing = 0;
    double goal = 0;
  };

  void plan_speed();
  double steer(const Pose& pose) const;
  void move_arm();

  Random random_;
  std::array<double, 2> speeds_;
  double acceleration_;
  bool steady_;
  double weave_width_ = 0;
  double weave_wavenumber_ = 0;
  double speed_ = 0;
  double goal_speed_ = 0;
  double leg_time_left_ = time_at_rest;
  std::vector<Joint> joints_;
  std::vector<double> arm_angles_;
  double pose_time_left_ = time_at_rest;
};

}  // namespace truekeel::sim::rover
