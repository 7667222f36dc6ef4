#pragma once

#include <array>
#include <span>
#include <vector>

#include "truekeel/sim/rover/contacts.hpp"
#include "truekeel/sim/rover/engine.hpp"

namespace truekeel::sim::rover {

/// The plant is commanded and read at the IMU's 100 Hz.
inline constexpr double sample_period = 0.01;

/// The rover on its terrain. MuJoCo moves the bodies and solves for the contact forces; the
/// contacts themselves come from the terrain's closed forms, which is faster than a height field,
/// gives upright faces and has no border to fall from.
class Plant {
 public:
  struct Input {
    std::array<double, 2> rim_speeds{};  ///< Left and right, in m/s.
    std::span<const double> arm_angles;  ///< One for each joint.
  };

  /// What a perfect IMU reads: means over one sample, in the body frame.
  struct Motion {
    Vec3 gyro = Vec3::Zero();
    Vec3 accel = Vec3::Zero();
  };

  /// All that the future depends on, the solver's warm start included.
  using Snapshot = std::vector<double>;

  /// `substeps` of the physics make one sample.
  Plant(const Rover& rover, Terrain terrain, int substeps = 4);

  /// Stands the rover at the origin, facing along x with its wheels at `wheel_angles`, and lets it
  /// settle.
  void reset(const std::array<double, 4>& wheel_angles = {});
  /// Advances one sample. Throws Diverged if the state leaves its valid range.
  Motion step(const Input& input);
  Snapshot snapshot() const;
  void restore(const Snapshot& snapshot);

  /// For a tilt table: turning gravity is turning the ground.
  void set_gravity(const Vec3& gravity_W);

  Pose pose() const;
  Vec3 velocity_W() const;
  double arm_angle(std::size_t joint) const;
  /// One for each part.
  std::vector<Pose> part_poses();
  const Parts& parts() const { return parts_; }
  const Terrain& terrain() const { return terrain_; }
  const std::array<double, 4>& wheel_targets() const { return wheel_targets_; }
  const Engine& engine() const { return engine_; }

 private:
  void place();
  void drive(const Input& input);
  void collide();
  void advance(const Input& input);
  void check() const;

  Rover rover_;
  Parts parts_;
  Terrain terrain_;
  int substeps_;
  double rolling_radius_;
  std::vector<double> reaches_;
  Engine engine_;
  std::array<double, 4> wheel_targets_{};
  std::vector<Contact> contacts_;
};

}  // namespace truekeel::sim::rover
