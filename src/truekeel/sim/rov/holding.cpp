#include "truekeel/sim/rov/holding.hpp"

#include "truekeel/marine/cable.hpp"

namespace truekeel::sim::rov {

Holding::Holding(const marine::Vehicle& vehicle, marine::Sea sea, const Vec3& p_W, double heading)
    : model_(vehicle, sea.density),
      allocator_(model_.propulsion),
      sea_(std::move(sea)),
      body_{p_W, rotation_from_rpy({0, 0, heading})},
      heading_(heading) {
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

double Holding::margin(double current, double bearing) const {
  const marine::Flow flow{water(current, bearing).current(body_.p_W.z())};
  const Vec6 load =
      model_.hull.wrench(body_.R_WB, Vec6::Zero(), flow) +
      model_.arm_wrench(body_.R_WB, Vec6::Zero(), marine::JointState::at_rest(model_.stowed()),
                        flow) +
      marine::wrench_of(body_.R_WB.transpose() * tether_force(current, bearing), model_.tow_point);
  // Roll and pitch may right themselves. On any other axis, a load that no thruster opposes carries
  // the vehicle off.
  for (const int axis : {0, 1, 2, 5}) {
    if (!allocator_.controlled()[axis] && std::abs(load[axis]) > 1e-3) return -1;
  }
  return std::max(-1.0, 1 - 1 / allocator_.reach(-load));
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
