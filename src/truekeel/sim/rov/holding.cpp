#include "truekeel/sim/rov/holding.hpp"

#include <algorithm>
#include <array>

#include "truekeel/marine/cable.hpp"

namespace truekeel::sim::rov {
namespace {

constexpr double steepest_tilt = radians(30);

/// The water's motion through one wave of the sea's height and period: from its heading if it has
/// one, and otherwise from every side. Empty where the wave is too weak to matter.
std::vector<marine::Flow> wave_flows(marine::Sea sea, const Vec3& p_W, double heading) {
  constexpr int phases = 12;
  constexpr double negligible_speed = 1e-3;
  const int sides = sea.wave_heading ? 1 : 8;
  const double first_side = sea.wave_heading.value_or(heading);
  sea.current = 0;
  sea.spectrum = marine::Sea::Spectrum::regular;
  std::vector<marine::Flow> flows;
  for (int side = 0; side < sides; ++side) {
    sea.wave_heading = first_side + 2 * pi * side / sides;
    const marine::Water water(sea, 0);
    for (int phase = 0; phase < phases; ++phase) {
      const marine::Flow flow = water.flow({0, 0, p_W.z()}, sea.wave_period * phase / phases);
      if (flow.velocity_W.norm() > negligible_speed) flows.push_back(flow);
    }
  }
  return flows;
}

}  // namespace

Holding::Holding(const marine::Vehicle& vehicle, marine::Sea sea, const Vec3& p_W, double heading)
    : model_(vehicle, sea.density),
      allocator_(model_.propulsion),
      sea_(std::move(sea)),
      body_{p_W, rotation_from_rpy({0, 0, heading})},
      heading_(heading),
      waves_(wave_flows(sea_, p_W, heading)) {
  sea_.wave_height = 0;
}

marine::Water Holding::water(double current, double bearing) const {
  marine::Sea sea = sea_;
  sea.current = current;
  sea.current_heading = heading_ + bearing + pi;
  return {sea, 0};
}

Vec3 Holding::tether_force(double current, double bearing) const {
  if (!model_.tether) return Vec3::Zero();
  return marine::Cable(*model_.tether, water(current, bearing), body_.position_of(model_.tow_point))
      .end_force();
}

Vec6 Holding::load(const Mat3& R_WB, const marine::Flow& flow, const Vec3& pull_W) const {
  return model_.hull.wrench(R_WB, Vec6::Zero(), flow) +
         model_.arm_wrench(R_WB, Vec6::Zero(), marine::JointState::at_rest(model_.stowed()), flow) +
         marine::wrench_of(R_WB.transpose() * pull_W, model_.tow_point);
}

/// Whether the hull, tilted about this axis as far as it may either way, would tilt further.
bool Holding::keels_over(int axis, const marine::Flow& flow, const Vec3& pull_W) const {
  return std::ranges::any_of(std::array{-1.0, 1.0}, [&](double way) {
    const Mat3 R_WB = body_.R_WB * rotation_exp(way * steepest_tilt * Vec3::Unit(axis - 3));
    const Vec6 tilted = load(R_WB, flow, pull_W);
    return way * (tilted + allocator_.allocate(-tilted).wrench)[axis] > 1e-3;
  });
}

double Holding::margin(double current, double bearing) const {
  const marine::Flow flow{water(current, bearing).current(body_.p_W.z())};
  const Vec3 pull_W = tether_force(current, bearing);
  const Vec6 steady = load(body_.R_WB, flow, pull_W);
  // Roll and pitch may right themselves. On any other axis, a steady load that no thruster opposes
  // carries the vehicle off.
  for (int axis = 0; axis < 6; ++axis) {
    if (allocator_.controlled()[axis]) continue;
    const bool is_tilt = axis == 3 || axis == 4;
    if (is_tilt ? keels_over(axis, flow, pull_W) : std::abs(steady[axis]) > 1e-3) return -1;
  }
  double reach = allocator_.reach(-steady);
  for (const marine::Flow& wave : waves_) {
    const marine::Flow both{flow.velocity_W + wave.velocity_W, wave.acceleration_W};
    reach = std::min(reach, allocator_.reach(-load(body_.R_WB, both, pull_W)));
  }
  return std::max(-1.0, 1 - 1 / reach);
}

double Holding::least_margin() const {
  if (sea_.current_heading) return margin(sea_.current, *sea_.current_heading - pi - heading_);
  double least = 1;
  for (int step = 0; step < 24; ++step)
    least = std::min(least, margin(sea_.current, step * pi / 12));
  return least;
}

double Holding::limit(double bearing) const {
  double held = 0, lost = fastest_current;
  while (lost - held > 0.005) {
    const double middle = (held + lost) / 2;
    (margin(middle, bearing) >= 0 ? held : lost) = middle;
  }
  return held;
}

}  // namespace truekeel::sim::rov
