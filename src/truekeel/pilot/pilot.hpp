#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "truekeel/pilot/controller.hpp"
#include "truekeel/pilot/navigator.hpp"

namespace truekeel::pilot {

struct PilotSettings {
  double rate = 20;
  ControllerSettings controller;
  NavigatorSettings navigator;
  AllocationSettings allocation;
  MotionLimits limits;
  Path path;
  std::optional<ArmCycle> arm_cycle;

  void declare(Fields& f);
};

/// Only `flying` and `bridging` come with thrust.
enum class Status : std::uint8_t {
  starting,  ///< Waiting for the navigator.
  released,  ///< Navigating while someone else flies.
  flying,
  bridging,  ///< Flying without bottom lock.
  lost,      ///< The navigator is lost; the reference waits for it.
  fault,     ///< Time ran backwards, or the controller's wrench was not finite.
};

std::string_view status_name(Status status);

struct Output {
  Status status = Status::starting;
  Vec6 wrench = Vec6::Zero();     ///< What `thrusts` give, in body axes.
  marine::Thrusts thrusts;        ///< Newtons, within each thruster's limits.
  Vec6 shortfall = Vec6::Zero();  ///< What the controller asked beyond `wrench`.
  bool saturated = false;

  bool in_control() const { return status == Status::flying || status == Status::bridging; }
};

/// Navigation, guidance, control and allocation. With a path it flies that as soon as it knows
/// where it is; without one it starts released. After construction it does not allocate, lock, do
/// I/O or throw, unless a controller of the caller's does.
class Pilot {
 public:
  /// `make_controller`, if given, takes the place of the settings' controller.
  Pilot(const PilotSettings& settings, const marine::Vehicle& model, double water_density = 1025,
        const MakeController& make_controller = {});
  Pilot(Pilot&&) noexcept;
  Pilot& operator=(Pilot&&) noexcept;
  ~Pilot();

  void push(const Measurement& measurement);
  /// Call at the settings' rate. The same time again gives the same output.
  const Output& step(Nanos now);
  /// As new, with dead reckoning starting from this north and east.
  void reset(const Vec2& start_W = Vec2::Zero());

  /// From the next step on, comes smoothly to rest and stays there. The wrench starts from the one
  /// last sent.
  void hold_here();
  /// Moves the point held, within the motion limits. Ignored while released.
  void nudge(const Vec3& forward_right_down, double turn = 0);
  void release();

  /// After a step: what the thrusters were really asked, if that was not its output, as when an
  /// operator flies or an autopilot mixes.
  void sent(const marine::Thrusts& thrusts);
  /// Thrusters count from 0.
  void set_thruster_working(int thruster, bool working);

  const Output& output() const;
  const Estimate& estimate() const;
  /// As the controller last saw it.
  const Situation& situation() const;
  const Craft& craft() const;
  /// Where the arm's cycle wants the joints, this long after the last step.
  marine::JointState arm_reference(double ahead = 0) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace truekeel::pilot
