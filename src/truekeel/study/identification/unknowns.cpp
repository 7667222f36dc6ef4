#include "truekeel/study/identification/unknowns.hpp"

#include <fmt/format.h>

#include <utility>

#include "truekeel/pilot/allocation.hpp"

namespace truekeel::study::identification {
namespace {

auto fixed(double size) {
  return [size](const Guess& /*guess*/, const Vec6& /*speed*/) { return size; };
}

/// A tenth of an axis's whole damping at the speed that it reached.
double small_damping(const Guess& guess, const Vec6& speed, int axis) {
  const marine::Hull& hull = guess.vehicle.hull;
  return 0.1 * (hull.linear_damping[axis] + 2 * hull.quadratic_damping[axis] * speed[axis]);
}

}  // namespace

Unknowns::Unknowns(marine::Vehicle vehicle, std::size_t dives) : first_{std::move(vehicle)} {
  first_.sites.resize(dives);
  add_hull();
  if (const auto tether = std::exchange(first_.vehicle.tether, {})) add_tether(*tether);
  add_thrusters();
  const int first_efficiency = count() - static_cast<int>(first_.vehicle.thrusters.size());
  list_.push_back({"DVL latency", "", "s", [](Guess& g) -> double& { return g.dvl_latency; }, 0.2,
                   fixed(0.1), -0.5, 0.5});
  list_.push_back({"", "", "1/s", [](Guess& g) -> double& { return g.attitude_bandwidth; }, 10,
                   fixed(1e3), 3, 30});
  list_.push_back({"", "", "1/s", [](Guess& g) -> double& { return g.velocity_bandwidth; }, 2,
                   fixed(1e3), 0.7, 4});
  for (std::size_t dive = 0; dive < dives; ++dive) add_site(dive);

  start_.resize(count());
  precision_.setZero(count(), count());
  for (int i = 0; i < count(); ++i) {
    start_[i] = list_[i].in(first_);
    precision_(i, i) = 1 / square(list_[i].spread);
  }
  hold_axis_gains(first_efficiency);
}

void Unknowns::add_hull() {
  const marine::Hull& hull = first_.vehicle.hull;
  const Vec6 rigid = marine::HullModel(hull).rigid_mass().diagonal();
  const auto add_axes = [&](const char* name, const char* key, std::array<const char*, 2> units,
                            Vec6 marine::Hull::* member, const Vec6& spread, auto small) {
    for (int axis = 0; axis < 6; ++axis) {
      list_.push_back({fmt::format("{}, {}", name, pilot::axis_names[axis]),
                       fmt::format("hull.{}.{}", key, axis), units[axis / 3],
                       [=](Guess& g) -> double& { return (g.vehicle.hull.*member)[axis]; },
                       (hull.*member)[axis] + spread[axis],
                       [=](const Guess& g, const Vec6& speed) { return small(g, speed, axis); },
                       0});
    }
  };
  const Vec6 total = rigid + hull.added_mass;
  add_axes(
      "Added mass", "added_mass", {"kg", "kg m^2"}, &marine::Hull::added_mass, rigid,
      [=](const Guess& /*guess*/, const Vec6& /*speed*/, int axis) { return 0.2 * rigid[axis]; });
  add_axes("Linear damping", "linear_damping", {"N s/m", "N m s"}, &marine::Hull::linear_damping,
           2 * total, small_damping);
  add_axes("Quadratic damping", "quadratic_damping", {"N s^2/m^2", "N m s^2"},
           &marine::Hull::quadratic_damping, 5 * total,
           [](const Guess& g, const Vec6& speed, int axis) {
             return small_damping(g, speed, axis) / (2 * std::max(speed[axis], 0.3));
           });

  const double weight = hull.mass * standard_gravity;
  list_.push_back({"Net buoyancy", "hull.net_buoyancy", "N",
                   [](Guess& g) -> double& { return g.vehicle.hull.net_buoyancy; }, 0.05 * weight,
                   fixed(0.005 * weight), -weight});
  for (int axis = 0; axis < 3; ++axis) {
    list_.push_back({fmt::format("Centre of buoyancy, {}", "xyz"[axis]),
                     fmt::format("hull.centre_of_buoyancy.{}", axis), "m",
                     [=](Guess& g) -> double& { return g.vehicle.hull.centre_of_buoyancy[axis]; },
                     0.1 * hull.size.z(), fixed(0.01 * hull.size.z())});
  }
}

void Unknowns::add_tether(const marine::Tether& tether) {
  constexpr double length = 2, density = 1000;  // Of what moves with the tow point.
  const double mass =
      length * (tether.mass_per_length + tether.added_mass * density * tether.area());
  const double drag = length * density / 2 * tether.diameter * tether.normal_drag;
  list_.push_back({"", "", "kg", [](Guess& g) -> double& { return g.tether_mass; }, mass,
                   fixed(INFINITY), 0, 5 * mass});
  if (drag == 0) return;
  list_.push_back({"", "", "N s^2/m^2", [](Guess& g) -> double& { return g.tether_drag; }, drag,
                   fixed(INFINITY), 0, 5 * drag});
}

void Unknowns::add_thrusters() {
  list_.push_back({"Thruster lag", "thruster.lag", "s",
                   [](Guess& g) -> double& { return g.vehicle.thruster.lag; }, 0.3, fixed(0.05),
                   0.02, 5});
  list_.push_back({"Thruster delay", "thruster.delay", "s",
                   [](Guess& g) -> double& { return g.vehicle.thruster.delay; }, 0.2, fixed(0.1), 0,
                   1});
  first_.vehicle.thruster.lag = std::max(first_.vehicle.thruster.lag, 0.02);
  for (std::size_t i = 0; i < first_.vehicle.thrusters.size(); ++i) {
    list_.push_back({fmt::format("Efficiency, thruster {}", i + 1),
                     fmt::format("thrusters.{}.efficiency", i), "",
                     [=](Guess& g) -> double& { return g.vehicle.thrusters[i].efficiency; }, 0.2,
                     fixed(0.3), 0, 2});
  }
}

void Unknowns::add_site(std::size_t dive) {
  const double weight = first_.vehicle.hull.mass * standard_gravity;
  for (int axis = 0; axis < 2; ++axis) {
    const char* way = axis == 0 ? "north" : "east";
    list_.push_back({fmt::format("Current, {}", way), "", "m/s",
                     [=](Guess& g) -> double& { return g.sites[dive].current_W[axis]; }, 0.5,
                     fixed(0.2), -5, 5, dive});
    list_.push_back({fmt::format("Tether pull, {}", way), "", "N",
                     [=](Guess& g) -> double& { return g.sites[dive].pull_W[axis]; }, 0.02 * weight,
                     fixed(0.01 * weight), -10 * weight, 10 * weight, dive});
  }
}

/// Motion cannot tell stronger thrusters from a lighter hull with less drag. So the thrusters may
/// differ from each other, but each axis gets as much in all as the vehicle's file says.
void Unknowns::hold_axis_gains(int first_efficiency) {
  std::vector<marine::Thruster> ideal = first_.vehicle.thrusters;
  for (marine::Thruster& thruster : ideal) thruster.efficiency = 1;
  const MatX matrix = marine::Propulsion(first_.vehicle.thruster, ideal).matrix();
  const MatX inverse = pseudo_inverse(matrix);
  constexpr double leeway = 1e-4;
  for (int axis = 0; axis < 6; ++axis) {
    for (int i = 0; i < matrix.cols(); ++i) {
      for (int k = 0; k < matrix.cols(); ++k) {
        precision_(first_efficiency + i, first_efficiency + k) +=
            matrix(axis, i) * inverse(i, axis) * matrix(axis, k) * inverse(k, axis) /
            square(leeway);
      }
    }
  }
}

Guess Unknowns::guess(const VecX& values) const {
  Guess result = first_;
  for (int i = 0; i < count(); ++i) list_[i].in(result) = values[i];
  return result;
}

}  // namespace truekeel::study::identification
