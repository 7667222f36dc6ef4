#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/marine/motion.hpp"
#include "truekeel/marine/servo.hpp"

namespace truekeel::marine {

inline constexpr int max_joints = 8;

/// One number per joint; it never uses the heap.
using Joints = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, max_joints, 1>;

struct JointState {
  Joints position;
  Joints velocity;
  Joints acceleration;

  static JointState at_rest(const Joints& position);
  /// With the acceleration held.
  JointState after(double time) const;
};

/// A rigid body in water.
struct Solid {
  double mass = 0;
  std::optional<Vec3> centre;   ///< By default the middle of the link.
  std::optional<Vec3> inertia;  ///< About `centre`; by default a uniform rod's.
  Vec3 inertia_products = Vec3::Zero();
  std::optional<double> volume;            ///< By default the rod's.
  std::optional<Vec3> centre_of_buoyancy;  ///< By default `centre`.
};

/// A joint and the link that it moves. From the previous link's end, `position` and `rpy` lead to
/// the joint, which turns about z (or slides along it); that gives the link's frame. Standard D-H
/// `d`, `a` and `alpha` then lead to this link's end. To the water, a link is a rod from its joint
/// to the next.
struct Link {
  std::string name;
  Vec3 position = Vec3::Zero();
  Vec3 rpy = Vec3::Zero();
  double theta = 0;
  double d = 0;
  double a = 0;
  double alpha = 0;
  bool slides = false;

  double lower = -pi;
  double upper = pi;
  double stowed = 0;
  double max_speed = 0.5;
  double max_acceleration = 2;

  Solid solid;
  double diameter = 0.05;
  double drag = 1.1;
  double added_mass = 1;

  void declare(Fields& f);
};

struct Arm {
  std::string urdf;  ///< urdf::resolve turns it into `links`.
  std::string urdf_tip;
  Vec3 base = Vec3::Zero();
  Vec3 base_rpy = Vec3::Zero();
  std::vector<Link> links;
  Vec3 tip = Vec3::Zero();  ///< From the last link's end.
  bool trimmed = true;      ///< Foam cancels the stowed arm's weight in water, at every attitude.
  double payload_mass = 0;
  double payload_volume = 0;
  Vec3 tip_force_W = Vec3::Zero();

  Joints stowed() const;
  void declare(Fields& f);
};

/// Where the links are and how they move, relative to the hull and in B.
struct Posture {
  struct Point {
    Vec3 position, velocity, acceleration;
  };
  struct Part {
    Vec3 joint, axis;
    Vec3 rate, rate_dot;
    Point centre, rod_middle;
    Vec3 centre_of_buoyancy;
    Vec3 rod_direction;
    Mat3 inertia;
  };

  std::array<Part, max_joints> parts;
  Vec3 tip;
};

/// Newton-Euler dynamics with buoyancy, drag and added mass. The arm pushes on the hull with
/// wrench - inertia nu_dot. Nothing here allocates.
class ArmModel {
 public:
  ArmModel(const Arm& arm, double water_density);

  int count() const { return count_; }
  const Joints& stowed() const { return stowed_; }

  Posture posture(const JointState& joints) const;
  Mat6 inertia(const Posture& posture) const;
  /// For a trimmed arm, stowed and still, this is zero.
  Vec6 wrench(const Posture& posture, const Mat3& R_WB, const Vec6& nu_B,
              const Flow& flow = {}) const;
  /// What each joint's motor must give.
  Joints efforts(const Posture& posture, const Mat3& R_WB, const Vec6& nu_B, const Vec6& nu_dot_B,
                 const Flow& flow = {}) const;

  /// The accelerations with which servos, within their limits, follow `reference` for the next
  /// `dt`.
  Joints servo(const JointState& now, const JointState& reference, double dt) const;

 private:
  /// A link's constants, in its own frame.
  struct Body {
    Pose mount;  ///< In the previous link's frame, or in B.
    bool slides;
    ServoLimits limits;
    double mass;
    Vec3 centre;
    Mat3 inertia;  ///< With the water that the rod carries round.
    double displaced_mass;
    Vec3 centre_of_buoyancy;
    double rod_length;
    Vec3 rod_direction;
    double added_mass;  ///< Across the rod.
    double drag;        ///< Force over speed squared, across the whole rod.

    Body() = default;
    Body(const Link& link, const Pose& joint, const Vec3& rod, double water_density);
    void add_point(double point_mass, double point_displaced_mass, const Vec3& point);
  };
  struct Surroundings;

  static Vec6 link_wrench(const Body& body, const Posture::Part& part, const Surroundings& around);

  std::array<Body, max_joints> bodies_;
  int count_;
  Joints stowed_;
  Vec3 tip_;
  Vec3 tip_force_W_;
  double foam_mass_ = 0;  ///< Of the water that the foam displaces.
  Vec3 foam_moment_ = Vec3::Zero();
};

}  // namespace truekeel::marine
