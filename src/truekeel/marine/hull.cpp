#include "truekeel/marine/hull.hpp"

#include <algorithm>

namespace truekeel::marine {
namespace {

constexpr std::size_t coupling_count = 15;

Mat6 added_mass_matrix(const Hull& hull) {
  Mat6 matrix = hull.added_mass.asDiagonal();
  if (hull.added_mass_coupling.size() != coupling_count) return matrix;
  auto entry = hull.added_mass_coupling.begin();
  for (int row = 0; row < 6; ++row)
    for (int column = row + 1; column < 6; ++column)
      matrix(row, column) = matrix(column, row) = *entry++;
  return matrix;
}

/// Kirchhoff's equations: the wrench that carries a momentum round with a moving frame.
Vec6 coriolis(const Vec6& velocity, const Vec6& momentum) {
  const Vec3 v = velocity.head<3>(), w = velocity.tail<3>();
  const Vec3 p = momentum.head<3>(), h = momentum.tail<3>();
  return stacked(w.cross(p), w.cross(h) + v.cross(p));
}

bool is_positive_definite(MatX matrix) { return cholesky(matrix); }

}  // namespace

Mat3 inertia_tensor(const Vec3& diagonal, const Vec3& products) {
  Mat3 tensor = diagonal.asDiagonal();
  tensor(0, 1) = tensor(1, 0) = products[0];
  tensor(0, 2) = tensor(2, 0) = products[1];
  tensor(1, 2) = tensor(2, 1) = products[2];
  return tensor;
}

Mat6 spatial_inertia(double mass, const Vec3& centre, const Mat3& inertia) {
  const Mat3 lever = skew(centre);
  Mat6 matrix;
  matrix << mass * Mat3::Identity(), -mass * lever, mass * lever, inertia - mass * lever * lever;
  return matrix;
}

void Hull::declare(Fields& f) {
  f.number("mass", mass, "kg", {0.1, 1e5}, "Mass in air, without the arm");
  f.numbers("inertia", inertia, "kg m^2", {1e-4, 1e7}, "Ixx, Iyy, Izz about the centre of gravity");
  f.numbers("inertia_products", inertia_products, "kg m^2", {-1e7, 1e7},
            "The inertia tensor's xy, xz and yz entries");
  f.numbers("centre_of_gravity", centre_of_gravity, "m", {-10, 10}, "Forward, right, down");
  f.numbers("centre_of_buoyancy", centre_of_buoyancy, "m", {-10, 10},
            "Forward, right, down; above the centre of gravity on a hull that rights itself");
  f.number("net_buoyancy", net_buoyancy, "N", {-1e6, 1e6},
           "Upthrust less weight, as ballasted for the dive");
  f.numbers("added_mass", added_mass, "kg, kg m^2", {0, 1e7},
            "Surge, sway, heave, roll, pitch, yaw; positive");
  f.numbers("added_mass_coupling", added_mass_coupling, "kg, kg m, kg m^2", {-1e7, 1e7},
            "The 15 entries above the added mass matrix's diagonal, row by row");
  f.numbers("linear_damping", linear_damping, "N s/m, N m s", {0, 1e6}, "By axis; positive");
  f.numbers("quadratic_damping", quadratic_damping, "N s^2/m^2, N m s^2", {0, 1e6},
            "By axis; positive");
  f.numbers("size", size, "m", {0.01, 20},
            "Length, width and height, for replays and for breaking the surface");
  f.required({"mass", "inertia", "added_mass", "quadratic_damping"});
  if (!f.reading()) return;

  f.require(added_mass_coupling.empty() || added_mass_coupling.size() == coupling_count,
            "added_mass_coupling", "must hold 15 numbers");
  f.require(net_buoyancy >= -mass * standard_gravity, "net_buoyancy",
            "cannot be less than minus the weight in air");
  f.require(is_positive_definite(inertia_tensor(inertia, inertia_products)), "inertia_products",
            "must leave the inertia tensor positive definite");
  const VecX moments = symmetric_eigen(inertia_tensor(inertia, inertia_products)).values;
  // The margin lets through a flat body's rounded figures.
  f.require(moments[2] <= 1.05 * (moments[0] + moments[1]), "inertia",
            "is impossible: no body has one principal moment greater than the other two together");
  f.require(is_positive_definite(HullModel(*this).mass()), "added_mass_coupling",
            "must leave the total mass matrix positive definite");
}

HullModel::HullModel(const Hull& hull)
    : rigid_mass_(spatial_inertia(hull.mass, hull.centre_of_gravity,
                                  inertia_tensor(hull.inertia, hull.inertia_products))),
      added_mass_(added_mass_matrix(hull)),
      mass_(rigid_mass_ + added_mass_),
      linear_damping_(hull.linear_damping),
      quadratic_damping_(hull.quadratic_damping),
      centre_of_buoyancy_(hull.centre_of_buoyancy),
      mass_moment_(hull.mass * hull.centre_of_gravity),
      dry_mass_(hull.mass),
      displaced_mass_(hull.mass + hull.net_buoyancy / standard_gravity),
      height_(hull.size.z()) {}

Vec6 HullModel::restoring(const Mat3& R_WB) const {
  const Vec3 gravity_B = standard_gravity * R_WB.row(2);
  return stacked((dry_mass_ - displaced_mass_) * gravity_B,
                 (mass_moment_ - displaced_mass_ * centre_of_buoyancy_).cross(gravity_B));
}

Vec6 HullModel::damping(const Vec6& relative_B) const {
  return -(linear_damping_ + quadratic_damping_.cwiseProduct(relative_B.cwiseAbs()))
              .cwiseProduct(relative_B);
}

[[gnu::flatten]] Vec6 HullModel::wrench(const Mat3& R_WB, const Vec6& nu_B,
                                        const Flow& flow) const {
  const Vec3 water_B = R_WB.transpose() * flow.velocity_W;
  const Vec3 water_acceleration_B = R_WB.transpose() * flow.acceleration_W;
  const Vec6 relative = nu_B - stacked(water_B, Vec3::Zero());
  // Added mass resists changes in the relative velocity, whose body axes turn with the hull.
  const Vec3 water_rate_B = water_acceleration_B - nu_B.tail<3>().cross(water_B);
  const Vec6 carried = added_mass_.leftCols<3>() * water_rate_B;
  const Vec6 froude_krylov = wrench_of(displaced_mass_ * water_acceleration_B, centre_of_buoyancy_);
  const Vec6 turning =
      coriolis(nu_B, rigid_mass_ * nu_B) + coriolis(relative, added_mass_ * relative);
  return restoring(R_WB) + damping(relative) + carried + froude_krylov - turning;
}

Vec6 HullModel::lost_buoyancy(const BodyState& body, double surface_z) const {
  // An open frame's displacement is taken to be spread evenly over its height.
  const double dry_share = std::clamp(0.5 - (body.p_W.z() - surface_z) / height_, 0.0, 1.0);
  return wrench_of(dry_share * displaced_mass_ * standard_gravity * body.R_WB.row(2),
                   centre_of_buoyancy_);
}

}  // namespace truekeel::marine
