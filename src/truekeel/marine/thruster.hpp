#pragma once

#include <span>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/marine/motion.hpp"

namespace truekeel::marine {

inline constexpr int max_thrusters = 16;

/// Newtons, one per thruster. Neither of these two uses the heap.
using Thrusts = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, max_thrusters, 1>;
using ThrustMatrix = Eigen::Matrix<double, 6, Eigen::Dynamic, 0, 6, max_thrusters>;

/// One make of thruster. A demand in newtons is delayed, limited, dropped inside the dead band,
/// and then followed with a first-order lag.
struct ThrusterType {
  std::vector<double> commands{-1, 1};  ///< Rising from -1 to 1.
  std::vector<double> thrusts{-100, 100};
  double dead_band = 0;
  double lag = 0.1;
  double delay = 0;

  /// The curve, and its inverse, which gives zero for zero thrust.
  double thrust_at(double command) const;
  double command_for(double thrust) const;

  void declare(Fields& f);
};

struct Thruster {
  Vec3 position = Vec3::Zero();
  Vec3 direction = Vec3::UnitX();  ///< Of the force on the hull under a positive demand.
  double scale = 1;                ///< Size against the type's curve and dead band.
  double efficiency = 1;           ///< Thrust delivered over thrust demanded.

  void declare(Fields& f);
};

/// All the thrusters of a vehicle. Nothing here allocates.
class Propulsion {
 public:
  Propulsion(const ThrusterType& type, std::span<const Thruster> thrusters);

  int count() const { return static_cast<int>(matrix_.cols()); }
  /// wrench = matrix() thrusts, with each thruster's efficiency included.
  const ThrustMatrix& matrix() const { return matrix_; }
  const Thrusts& lowest() const { return lowest_; }
  const Thrusts& highest() const { return highest_; }
  const Thrusts& dead_band() const { return dead_band_; }
  double lag() const { return lag_; }
  double delay() const { return delay_; }

  Vec6 wrench(const Thrusts& thrusts) const;
  /// Where a steady demand leads: limited, and zero inside the dead band.
  Thrusts settled(const Thrusts& demand) const;
  /// The share of the way to `settled` that is still to go after `time`.
  double unsettled_share(double time) const;
  /// The thrusts `dt` later, under a demand that has already passed the delay.
  Thrusts advanced(const Thrusts& thrusts, const Thrusts& demand, double dt) const;

 private:
  ThrustMatrix matrix_;
  Thrusts lowest_;
  Thrusts highest_;
  Thrusts dead_band_;
  double lag_;
  double delay_;
};

}  // namespace truekeel::marine
