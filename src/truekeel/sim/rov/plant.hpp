#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "truekeel/core/time.hpp"
#include "truekeel/marine/cable.hpp"
#include "truekeel/marine/sea.hpp"
#include "truekeel/marine/vehicle.hpp"

namespace truekeel::sim::rov {

/// The vehicle starts at rest over the ground, with its tether in equilibrium.
struct Start {
  Vec3 p_W{0, 0, 2};
  Vec3 rpy = Vec3::Zero();
  marine::Joints joints;  ///< Empty for a stowed arm.
};

/// What is really so. Sensors and metrics may read it; the pilot may not.
struct Truth {
  double time = 0;
  marine::BodyState body;
  Vec6 nu_dot_B = Vec6::Zero();
  marine::Flow flow;  ///< At the hull, with the waves.
  marine::Thrusts thrusts;
  marine::JointState joints;
  Vec6 arm_wrench_B = Vec6::Zero();
  Vec6 tether_wrench_B = Vec6::Zero();
  double tether_length = 0;
  double top_tension = 0;
  double peak_tension = 0;  ///< Anywhere along the tether, since the start.

  /// What an accelerometer at this point reads, in B: (0, 0, -g) when level and still.
  Vec3 specific_force(const Vec3& point_B = Vec3::Zero()) const;
};

/// Hull, thrusters, arm and tether in a sea. A copy is a snapshot. The vehicle is taken as given:
/// apply marine::with_model_error first.
class Plant {
 public:
  /// The seed picks the sea's headings and phases.
  Plant(const marine::Vehicle& vehicle, const marine::Sea& sea, std::uint64_t seed,
        const Start& start = {});

  void reset(const Start& start);

  /// Holds a demand, in newtons per thruster, for `dt`, which may be of any length: the plant picks
  /// its own steps. The arm follows `arm_reference`, given for the start of that time. Throws
  /// Diverged rather than go on from a state that is not finite.
  void step(const marine::Thrusts& demand, const marine::JointState& arm_reference, double dt);
  /// The same, with the arm holding its last reference position.
  void step(const marine::Thrusts& demand, double dt);

  /// From now until a reset, this thruster (counted from 0) gives nothing.
  void fail_thruster(int index);

  /// These two are for replaying a log on a vehicle without a tether: they move the hull to where
  /// it was seen, and pull on the tow point with a steady force.
  void place(const marine::BodyState& body) { truth_.body = body; }
  void tow(const Vec3& force_W) { tow_force_W_ = force_W; }

  const Truth& truth() const { return truth_; }
  const marine::Model& model() const { return world_->model; }
  const marine::Water& water() const { return world_->water; }

  /// For replays, in W: the tether from ship to vehicle at `count` evenly spaced points, and the
  /// arm's joints followed by its tip. Each is empty if the vehicle has none.
  std::vector<Vec3> tether_points(int count) const;
  std::vector<Vec3> arm_points() const;

 private:
  struct World {
    marine::Model model;
    marine::Water water;
    double half_height;
    double longest_step;
  };

  /// A demand on its way through the delay.
  struct Order {
    Nanos due;
    marine::Thrusts settled;
  };

  /// The arm at one time, with the mass matrix that goes with it.
  struct Configuration {
    marine::Posture posture;
    Mat6 arm_inertia = Mat6::Zero();
    Mat6 mass_factor;
  };

  struct Stage;

  Configuration configure(const marine::JointState& joints) const;
  Vec6 boundary_wrench(const marine::BodyState& body, double surface_z) const;
  Vec6 acceleration(const marine::BodyState& body, const Stage& stage, Vec6& arm_wrench) const;
  bool try_step(double h, const marine::JointState& arm_reference);
  void pull_tether(double h);
  void report_tether();

  std::shared_ptr<const World> world_;
  Truth truth_;
  std::optional<marine::Cable> cable_;
  Configuration configuration_;
  std::vector<Order> orders_;
  marine::Thrusts settled_;
  marine::Thrusts working_;  ///< 1, or 0 once failed.
  marine::Joints arm_target_;
  Vec3 tow_force_W_ = Vec3::Zero();
  Nanos now_ = 0;
  double wanted_step_ = 0;
};

}  // namespace truekeel::sim::rov
