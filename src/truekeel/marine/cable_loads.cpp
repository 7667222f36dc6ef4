#include "truekeel/marine/cable.hpp"

namespace truekeel::marine {
namespace {

/// The bed's pressure per metre of sinking, on the cable's diameter.
constexpr double bed_modulus = 3e6;
/// Coulomb friction turns viscous under this speed.
constexpr double creep_speed = 1e-3;
/// A level cable goes from dry to wet over at least this height, which long steps can resolve.
constexpr double thinnest_waterline = 0.1;

}  // namespace

Cable::Place Cable::place_of(std::size_t i, const Water& water, double time,
                             bool with_waves) const {
  const bool first = i == 0, last = i == segments_.size();
  const Vec3& here = chain_.nodes[i].position;
  const Vec3 chord =
      chain_.nodes[last ? i : i + 1].position - chain_.nodes[first ? i : i - 1].position;
  const double before = first ? 0 : segments_[i - 1].rest_length / 2;
  const double after = last ? 0 : segments_[i].rest_length / 2;
  Place place{before + after, chord * (1 / std::max(chord.norm(), 1e-9)), 1, 0};

  const double middle_z = here.z() + (after - before) / 2 * place.tangent.z();
  const double height =
      std::max({std::abs(place.tangent.z()) * place.length, tether_.diameter, thinnest_waterline});
  if (middle_z > height / 2 + water.wave_reach()) return place;
  const double sunk = middle_z + (with_waves ? water.elevation(here, time) : 0);
  place.wet_share = std::clamp(0.5 + sunk / height, 0.0, 1.0);
  if (std::abs(sunk) < height)
    place.waterline_stiffness = per_metre_.upthrust * place.length / height;
  return place;
}

/// Weight and the current's drag. Each node is tied to where it is by `restraint`, in N/m.
void Cable::load_at_rest(const Water& water, double restraint) {
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    Chain::Node& node = chain_.nodes[i];
    const Place place = place_of(i, water, 0, false);
    const Vec3 flow = water.current(node.position.z());
    const double sliding = flow.dot(place.tangent);
    const Vec3 crossing = flow - sliding * place.tangent;
    node.force = place.wet_share * place.length *
                 (per_metre_.normal_drag * crossing.norm() * crossing +
                  per_metre_.tangential_drag * std::abs(sliding) * sliding * place.tangent);
    node.force.z() +=
        place.length * (per_metre_.dry_weight - place.wet_share * per_metre_.upthrust);
    node.stiffness = {restraint, restraint, restraint + place.waterline_stiffness};
    node.bed_stiffness = bed_modulus * tether_.diameter * place.length;
  }
  chain_.nodes.back().bed_stiffness = 0;
}

/// Morison's loads and the nodes' inertia, linear about the positions guessed for the step's end.
[[gnu::flatten]] void Cable::load_in_motion(const Water& water, const Bdf2& step) {
  const double time = time_ + step.size, rate = 1 / step.gain;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const Node& past = nodes_[i];
    Chain::Node& node = chain_.nodes[i];
    const Place place = place_of(i, water, time, true);
    const Vec3& tangent = place.tangent;
    const Vec3 velocity = rate * (node.position - step.hat(past.position, past.position_change));
    const Vec3 acceleration = rate * (velocity - step.hat(past.velocity, past.velocity_change));
    const Flow flow = water.has_waves() ? water.flow(node.position, time)
                                        : Flow{water.current(node.position.z())};

    const double wet_length = place.wet_share * place.length;
    const double mass = tether_.mass_per_length * place.length;
    const double added_mass = per_metre_.added_mass * wet_length;
    const Vec3 relative = flow.velocity_W - velocity;
    const double sliding = relative.dot(tangent);
    const Vec3 crossing = relative - sliding * tangent;
    const double normal_drag = per_metre_.normal_drag * wet_length * crossing.norm();
    const double tangential_drag = per_metre_.tangential_drag * wet_length * std::abs(sliding);
    const Vec3 slip = flow.acceleration_W - acceleration;

    node.force = normal_drag * crossing + added_mass * slip - mass * acceleration +
                 (tangential_drag * sliding - added_mass * slip.dot(tangent)) * tangent +
                 per_metre_.displaced_mass * wet_length * flow.acceleration_W;
    node.force.z() += per_metre_.dry_weight * place.length - per_metre_.upthrust * wet_length;
    node.stiffness = Symmetric::axial(tangent, rate * (rate * mass + 2 * tangential_drag),
                                      rate * (rate * (mass + added_mass) + 2 * normal_drag));
    node.stiffness.zz += place.waterline_stiffness;
    node.bed_stiffness = bed_modulus * tether_.diameter * place.length;
    node.grounded = past.grounded;
    if (past.grounded) {
      const double friction = tether_.seabed_friction * past.bed_force /
                              std::max(past.velocity.head<2>().norm(), creep_speed);
      node.force.head<2>() -= friction * velocity.head<2>();
      node.stiffness.xx += rate * friction;
      node.stiffness.yy += rate * friction;
    }
  }
  chain_.nodes.back().bed_stiffness = 0;
}

}  // namespace truekeel::marine
