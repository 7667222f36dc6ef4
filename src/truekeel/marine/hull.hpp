#pragma once

#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/marine/motion.hpp"

namespace truekeel::marine {

/// Added mass and damping are positive, and taken about the body origin.
struct Hull {
  double mass = 1;
  Vec3 inertia = Vec3::Ones();           ///< About the centre of gravity.
  Vec3 inertia_products = Vec3::Zero();  ///< The tensor's xy, xz and yz entries.
  Vec3 centre_of_gravity = Vec3::Zero();
  Vec3 centre_of_buoyancy = Vec3::Zero();
  double net_buoyancy = 0;  ///< Upthrust less weight, as ballasted for the dive.
  Vec6 added_mass = Vec6::Zero();
  std::vector<double> added_mass_coupling;  ///< Empty, or the 15 entries above the diagonal.
  Vec6 linear_damping = Vec6::Zero();
  Vec6 quadratic_damping = Vec6::Zero();
  Vec3 size = Vec3::Constant(0.5);

  void declare(Fields& f);
};

/// mass() nu_dot = wrench(...) + thrust + arm + tether. Nothing here allocates.
class HullModel {
 public:
  explicit HullModel(const Hull& hull);

  /// Rigid body plus added mass.
  const Mat6& mass() const { return mass_; }
  const Mat6& rigid_mass() const { return rigid_mass_; }
  const Mat6& added_mass() const { return added_mass_; }

  /// Coriolis, damping, weight, buoyancy and the push of accelerating water, together.
  Vec6 wrench(const Mat3& R_WB, const Vec6& nu_B, const Flow& flow = {}) const;
  /// Weight and buoyancy alone.
  Vec6 restoring(const Mat3& R_WB) const;
  /// Damping alone, at a velocity through the water.
  Vec6 damping(const Vec6& relative_B) const;
  /// What `wrench` overstates while part of the hull is above a surface at depth `surface_z`.
  Vec6 lost_buoyancy(const BodyState& body, double surface_z) const;

 private:
  Mat6 rigid_mass_;
  Mat6 added_mass_;
  Mat6 mass_;
  Vec6 linear_damping_;
  Vec6 quadratic_damping_;
  Vec3 centre_of_buoyancy_;
  Vec3 mass_moment_;
  double dry_mass_;
  double displaced_mass_;
  double height_;
};

/// The 6 x 6 inertia of a rigid body whose `inertia` is about its `centre`.
Mat6 spatial_inertia(double mass, const Vec3& centre, const Mat3& inertia);

/// From the diagonal and the xy, xz and yz entries.
Mat3 inertia_tensor(const Vec3& diagonal, const Vec3& products);

}  // namespace truekeel::marine
