#pragma once

#include <vector>

#include "truekeel/sim/rover/parts.hpp"
#include "truekeel/sim/rover/terrain.hpp"

namespace truekeel::sim::rover {

struct Contact {
  Vec3 position;  ///< Midway between the two surfaces.
  Vec3 normal;    ///< Out of the terrain.
  double depth;
};

/// Appends the places where a part, at `p_W` and turned by `R_WP`, overlaps the terrain.
/// `reach` is the part's own, which the caller keeps.
void find_contacts(const Part& part, double reach, const Vec3& p_W, const Mat3& R_WP,
                   const Terrain& terrain, std::vector<Contact>& contacts);

}  // namespace truekeel::sim::rover
