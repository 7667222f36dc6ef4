#pragma once

#include "truekeel/core/linalg.hpp"

namespace truekeel::marine {

/// The curve of a cable that does not stretch, under an even load. A weightless cable under normal
/// drag alone takes the same shape, with the flow for its load.
class Catenary {
 public:
  /// `load` is a unit vector. The cable is taken to be at least 0.2% longer than `span`.
  Catenary(const Vec3& span, double length, const Vec3& load);

  /// Tension at the vertex over load per metre.
  double parameter() const { return parameter_; }
  /// From the start, at a share of the length.
  Vec3 point(double share) const;
  /// Not of unit length: its part across the load is 1.
  Vec3 tangent(double share) const { return across_ + slope(share) * load_; }

 private:
  double slope(double share) const { return start_slope_ - share * length_ / parameter_; }

  Vec3 load_;
  Vec3 across_;
  double length_;
  double parameter_;
  double start_slope_;
};

}  // namespace truekeel::marine
