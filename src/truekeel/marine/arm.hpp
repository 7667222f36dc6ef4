#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/marine/motion.hpp"

namespace truekeel::marine {

inline constexpr int max_joints = 8;

/// One number per joint; it never uses the heap.
using Joints = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, max_joints, 1>;

struct JointState {
  Joints position;
  Joints velocity;
  Joints acceleration;

  static JointState at_rest(const Joints& position);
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

/// The arm pushes on the hull with wrench - inertia nu_dot.
struct ArmLoad {
  Vec6 wrench = Vec6::Zero();
  Mat6 inertia = Mat6::Zero();
};

/// Newton-Euler dynamics with buoyancy, drag and added mass. Nothing here allocates.
class ArmModel {
 public:
  ArmModel(const Arm& arm, double water_density);

  int count() const { return count_; }
  const Joints& stowed() const { return stowed_; }

  ArmLoad load(const Mat3& R_WB, const Vec6& nu_B, const JointState& joints,
               const Flow& flow = {}) const;
  /// The wrench of `load` alone. For a trimmed arm, stowed and still, it is zero.
  Vec6 wrench(const Mat3& R_WB, const Vec6& nu_B, const JointState& joints,
              const Flow& flow = {}) const;
  /// What each joint's motor must give.
  Joints efforts(const Mat3& R_WB, const Vec6& nu_B, const Vec6& nu_dot_B, const JointState& joints,
                 const Flow& flow = {}) const;

  /// In B: each joint's origin, then the tip at [count()].
  std::array<Vec3, max_joints + 1> skeleton(const Joints& position) const;

  /// The joints `dt` later, as servos take them towards `reference` within their limits. The
  /// result's acceleration is the one held over that time.
  JointState servo(const JointState& now, const JointState& reference, double dt) const;

 private:
  /// A link's constants, in its own frame.
  struct Body {
    Pose mount;  ///< In the previous link's frame, or in B.
    bool slides;
    double lower, upper, max_speed, max_acceleration;
    double mass;
    Vec3 centre;
    Mat3 inertia;  ///< With the water that the rod carries round.
    double displaced_mass;
    Vec3 centre_of_buoyancy;
    Vec3 rod;  ///< From the joint to the next.
    Vec3 rod_direction;
    double added_mass;  ///< Across the rod.
    double drag;        ///< Force over speed squared, across the whole rod.
  };
  struct LinkLoad;

  template <class Visit>
  void each_link(const Mat3& R_WB, const Vec6& nu_B, const Vec6& nu_dot_B, const JointState& joints,
                 const Flow& flow, Visit visit) const;
  Vec6 foam_wrench(const Mat3& R_WB, const Flow& flow) const;

  std::array<Body, max_joints> bodies_{};
  int count_;
  Joints stowed_;
  Vec3 tip_force_W_;
  double foam_mass_ = 0;  ///< Of the water that the foam displaces.
  Vec3 foam_moment_ = Vec3::Zero();
};

}  // namespace truekeel::marine
