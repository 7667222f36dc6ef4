#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/marine/cable.hpp"
#include "truekeel/marine/catenary.hpp"

namespace truekeel::marine {
namespace {

constexpr double most_starting_strain = 0.05;

/// From the ship down.
std::vector<double> mesh(const Tether& tether, double length) {
  std::vector<double> lengths;
  double covered = 0;
  while (covered < length * (1 - 1e-9)) covered += lengths.emplace_back(tether.spacing(covered));
  for (double& each : lengths) each *= length / covered;
  return {lengths.rbegin(), lengths.rend()};
}

}  // namespace

Cable::Cable(const Tether& tether, const Water& water, const Vec3& end_W) : tether_(tether) {
  const double distance = (end_W - tether.top_W).norm();
  length_ = std::max(tether.wanted_length(distance, 0), shortest_tether);
  if (distance > (1 + most_starting_strain) * length_) {
    throw InputError("'tether.length': " + rounded_text(length_) + " m cannot reach the " +
                     rounded_text(distance) + " m from 'tether.top' to the start");
  }
  if (std::max(tether.top_W.z(), end_W.z()) > water.depth()) {
    throw InputError("'sea.depth': the seabed at " + rounded_text(water.depth()) +
                     " m is above an end of the tether");
  }
  const double dry_weight = tether.mass_per_length * standard_gravity;
  const double upthrust = dry_weight - tether.weight_in(water.density());
  const double pressure = 0.5 * water.density() * tether.diameter;
  per_metre_ = {dry_weight,
                upthrust,
                upthrust / standard_gravity,
                tether.added_mass * water.density() * tether.area(),
                pressure * tether.normal_drag,
                pressure * pi * tether.tangential_drag};
  hang(water, end_W);
  settle(water);
}

/// A first guess: the catenary of the mean load, kept between the surface and the bed.
void Cable::hang(const Water& water, const Vec3& end_W) {
  const Vec3 span = end_W - tether_.top_W;
  const Vec3 flow = water.current(tether_.top_W.z() + span.z() / 2);
  const Vec3 load = per_metre_.normal_drag * flow.norm() * flow +
                    (per_metre_.dry_weight - per_metre_.upthrust + 1e-6) * Vec3::UnitZ();
  const Catenary curve(span, length_, load.normalized());
  const double highest = std::min({0.0, tether_.top_W.z(), end_W.z()});

  chain_.bed_depth = water.depth();
  chain_.nodes.push_back({tether_.top_W});
  double share = 0;
  for (const double rest : mesh(tether_, length_)) {
    segments_.push_back({rest});
    chain_.springs.push_back(
        {rest, tether_.stiffness / rest, load.norm() * std::max(curve.parameter(), rest)});
    share += rest / length_;
    Chain::Node& node = chain_.nodes.emplace_back();
    node.position =
        tether_.top_W + (length_ > span.norm() ? curve.point(share) : Vec3(share * span));
    node.grounded = node.position.z() > water.depth();
    node.position.z() = std::clamp(node.position.z(), highest, water.depth());
  }
  chain_.nodes.back() = {end_W};
  nodes_.resize(chain_.nodes.size());
}

/// Relaxes the guess under a restraint that fades as the nodes stop moving. A slack bight that
/// streams along the current may have no steady shape; the dynamics then go on from the last one.
void Cable::settle(const Water& water) {
  const Chain::End end{chain_.nodes.back().position};
  const double spacing = segments_.back().rest_length;
  load_at_rest(water, 0);
  double load = 1e-4 * per_metre_.dry_weight;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    load = std::max(load, chain_.nodes[i].force.norm() / segments_[i].rest_length);
  }

  double restraint = 4 * load;
  for (int round = 0; round < 2000; ++round) {
    load_at_rest(water, restraint);
    for (std::size_t i = 0; i < nodes_.size(); ++i) nodes_[i].position = chain_.nodes[i].position;
    bool balanced = false;
    for (int i = 0; i < 8 && !balanced; ++i) balanced = chain_.iterate(end, 1e-3 * load * spacing);
    double move = 0;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      move = std::max(move, (chain_.nodes[i].position - nodes_[i].position).norm());
    }
    if (balanced && move < 1e-3 * spacing && restraint * move < 1e-5 * load * spacing) break;
    // Drag follows the shape a round late, which rings under too weak a restraint.
    const double weakest = load * std::min(4.0, 0.01 * std::exp2(round / 20.0));
    restraint = std::max(weakest, restraint * std::clamp(move / (0.1 * spacing), 0.5, 2.0));
  }

  for (std::size_t i = 0; i < nodes_.size(); ++i) nodes_[i] = {chain_.nodes[i].position};
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    segments_[i].strain = chain_.springs[i].length / segments_[i].rest_length - 1;
    segments_[i].tension = chain_.springs[i].tension;
  }
  accept(Bdf2(last_step_, last_step_), 0);
}

}  // namespace truekeel::marine
