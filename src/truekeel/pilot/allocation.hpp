#pragma once

#include <array>
#include <bitset>
#include <string>
#include <vector>

#include "truekeel/marine/thruster.hpp"

namespace truekeel::pilot {

inline constexpr std::array<const char*, 6> axis_names{"surge", "sway",  "heave",
                                                       "roll",  "pitch", "yaw"};
using Axes = std::bitset<6>;

struct AllocationSettings {
  std::vector<std::string> priority;

  void declare(Fields& f);
};

struct Allocation {
  marine::Thrusts thrusts;
  Vec6 wrench = Vec6::Zero();     ///< What they give, side effects on passive axes included.
  Vec6 shortfall = Vec6::Zero();  ///< The demand less `wrench`, on every axis.
  bool saturated = false;         ///< A controlled axis fell short.
};

/// Shares a wrench among thrusters with the least effort. A demand that is too large keeps its
/// direction, after the axes with priority have had what they ask. Only construction allocates.
class Allocator {
 public:
  using Mixing = Eigen::Matrix<double, Eigen::Dynamic, 6, 0, marine::max_thrusters, 6>;
  using Square = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, marine::max_thrusters,
                               marine::max_thrusters>;

  explicit Allocator(const marine::Propulsion& propulsion, const AllocationSettings& settings = {});

  /// A demand that is not finite gives no thrust.
  Allocation allocate(const Vec6& demand) const;
  /// The largest multiple of `wrench` that the controlled axes can give; infinite for zero.
  double reach(const Vec6& wrench) const;

  /// Thrusters count from 0.
  void set_working(int thruster, bool working);

  /// The axes that can be set independently. Where thrusters tie two together, the earlier of
  /// heave, yaw, surge, sway, pitch and roll is controlled.
  Axes controlled() const { return controlled_; }
  /// thrusts = mixing() demand, until a thruster reaches a limit.
  const Mixing& mixing() const { return mixing_; }
  /// Symmetric, and its columns span the thrusts that cancel on every controlled axis.
  const Square& internal() const { return internal_; }
  const marine::Thrusts& lowest() const { return lowest_; }
  const marine::Thrusts& highest() const { return highest_; }

 private:
  using Thrusters = std::bitset<marine::max_thrusters>;

  void arrange();
  Vec6 on_controlled(const Vec6& wrench) const;
  marine::Thrusts least_effort(const Vec6& wrench, Thrusters free) const;
  double add(const Vec6& wrench, double most, marine::Thrusts& thrusts) const;

  marine::ThrustMatrix matrix_;
  marine::Thrusts lowest_;
  marine::Thrusts highest_;
  std::vector<int> priority_;
  Thrusters working_;
  Axes controlled_;
  Mixing mixing_;
  Square internal_;
};

}  // namespace truekeel::pilot
