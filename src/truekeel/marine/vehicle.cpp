#include "truekeel/marine/vehicle.hpp"

#include <algorithm>

#include "truekeel/core/random.hpp"

namespace truekeel::marine {

void NamedPoint::declare(Fields& f) {
  f.text("name", name, "Lower-case letters, digits and underscores");
  f.numbers("position", position, "m", {-10, 10}, "Forward, right, down");
  f.required({"name", "position"});
  f.require(!name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
                                 std::string::npos,
            "name", "must be made of lower-case letters, digits and underscores");
}

std::vector<NamedPoint> Vehicle::named_points() const {
  std::vector<NamedPoint> all = points;
  if (tether) all.push_back({"tow_point", tow_point});
  if (arm) all.push_back({"arm_base", arm->base});
  return all;
}

void Vehicle::declare(Fields& f) {
  f.table("hull", hull, "Mass, buoyancy, added mass and damping");
  f.table("thruster", thruster, "The make of thruster");
  f.tables("thrusters", thrusters, "Where each thruster is");
  f.table("arm", arm, "A serial arm");
  f.table("tether", tether, "The tether and its winch");
  f.numbers("tow_point", tow_point, "m", {-10, 10}, "Where the tether is made fast");
  f.tables("points", points, "Points on the hull to trace");
  f.table("sensors", sensors, "What the navigator has");
  f.required({"hull", "thruster", "thrusters"});
  f.require(!thrusters.empty() && thrusters.size() <= max_thrusters, "thrusters",
            "must hold 1 to 16 thrusters");
  const std::vector<NamedPoint> all = named_points();
  for (const NamedPoint& point : points) {
    f.require(std::ranges::count(all, point.name, &NamedPoint::name) == 1, "points",
              "uses the name \"" + point.name + "\", which is taken");
  }
}

Vehicle with_model_error(Vehicle vehicle, double share, std::uint64_t seed) {
  Random random(seed, "model error");
  const auto factor = [&](double size = 1) { return 1 + size * share * random.sign(); };

  Hull& hull = vehicle.hull;
  Vec6 added_factors;
  for (int axis = 0; axis < 6; ++axis) {
    added_factors[axis] = factor();
    hull.linear_damping[axis] *= factor();
    hull.quadratic_damping[axis] *= factor();
  }
  hull.added_mass.array() *= added_factors.array();
  // Scaling rows and columns alike keeps the matrix positive.
  auto coupling = hull.added_mass_coupling.begin();
  for (int row = 0; row < 6 && coupling != hull.added_mass_coupling.end(); ++row) {
    for (int column = row + 1; column < 6; ++column) {
      *coupling++ *= std::sqrt(added_factors[row] * added_factors[column]);
    }
  }
  hull.centre_of_buoyancy.z() +=
      (factor() - 1) * (hull.centre_of_buoyancy - hull.centre_of_gravity).z();

  const double arm_factor = factor(), tether_factor = factor();
  if (vehicle.arm) {
    for (Link& link : vehicle.arm->links) {
      link.solid.mass *= arm_factor;
      if (link.solid.inertia) *link.solid.inertia *= arm_factor;
      link.solid.inertia_products *= arm_factor;
    }
  }
  if (vehicle.tether) {
    vehicle.tether->normal_drag *= tether_factor;
    vehicle.tether->tangential_drag *= tether_factor;
  }
  for (Thruster& thruster : vehicle.thrusters) thruster.efficiency *= factor(1.0 / 3);
  return vehicle;
}

Model::Model(const Vehicle& vehicle, double density)
    : hull(vehicle.hull),
      propulsion(vehicle.thruster, vehicle.thrusters),
      tether(vehicle.tether),
      tow_point(vehicle.tow_point),
      water_density(density) {
  if (vehicle.arm) arm.emplace(*vehicle.arm, density);
}

Joints Model::stowed() const { return arm ? arm->stowed() : Joints(); }

Mat6 Model::mass_matrix(const Joints& position) const {
  if (!arm) return hull.mass();
  return hull.mass() + arm->inertia(arm->posture(JointState::at_rest(position)));
}

Vec6 Model::arm_wrench(const Mat3& R_WB, const Vec6& nu_B, const JointState& joints,
                       const Flow& flow) const {
  return arm ? arm->wrench(arm->posture(joints), R_WB, nu_B, flow) : Vec6::Zero();
}

Vec6 Model::tether_wrench(const BodyState& body, const Vec3& current_W, double time) const {
  if (!tether) return Vec6::Zero();
  const Vec3 end_W = body.position_of(tow_point);
  const double length = tether->wanted_length((end_W - tether->top_W).norm(), time);
  const Vec3 force_W = steady_tether_force(*tether, water_density, length, end_W,
                                           body.velocity_of(tow_point), current_W);
  return wrench_of(body.R_WB.transpose() * force_W, tow_point);
}

}  // namespace truekeel::marine
