#include "truekeel/marine/chain.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace truekeel::marine {

Chain::Pivot::Pivot(const Symmetric& a) {
  // The first two reciprocals do not wait for each other, which shortens the sweep's critical path.
  const double x = 1 / a.xx, y = a.xx / (a.xx * a.yy - a.xy * a.xy);
  yx = a.xy * x;
  zx = a.xz * x;
  const double coupling = a.yz - zx * a.xy;
  zy = coupling * y;
  inverse_d = {x, y, 1 / (a.zz - zx * a.xz - coupling * coupling * y)};
}

Chain::Triple Chain::Pivot::forward(double x, double y, double z) const {
  const double reduced_y = y - yx * x;
  return {x, reduced_y, z - zx * x - zy * reduced_y};
}

Vec3 Chain::Pivot::back(const Triple& b) const {
  const double z = b.z * inverse_d.z, y = b.y * inverse_d.y - zy * z;
  return {b.x * inverse_d.x - zx * z - yx * y, y, z};
}

double Chain::Pivot::product(const Triple& a, const Triple& b) const {
  return a.x * b.x * inverse_d.x + a.y * b.y * inverse_d.y + a.z * b.z * inverse_d.z;
}

Vec3 Chain::Linearised::move(const Vec3& next) const {
  const auto row = [&](double Triple::* part) {
    return force.*part + spring[0].*part * next.x() + spring[1].*part * next.y() +
           spring[2].*part * next.z();
  };
  return pivot.back({row(&Triple::x), row(&Triple::y), row(&Triple::z)});
}

double Chain::bed_push(const Node& node) const {
  return node.bed_stiffness * (node.position.z() - bed_depth);
}

bool Chain::iterate(const End& end, double tolerance) {
  linearised_.resize(springs.size());
  return substitute(eliminate(end), tolerance);
}

/// The forward sweep of the block Thomas algorithm. Returns the last node's move.
[[gnu::flatten]] Vec3 Chain::eliminate(const End& end) {
  // What the chain so far does to the next node, as force - stiffness move.
  Vec3 force = Vec3::Zero();
  Symmetric stiffness;
  const auto add_own_loads = [&](const Node& node) {
    force += node.force;
    stiffness = stiffness + node.stiffness;
    if (!node.grounded) return;
    force.z() -= bed_push(node);
    stiffness.zz += node.bed_stiffness;
  };

  for (std::size_t i = 0; i < springs.size(); ++i) {
    const Spring& spring = springs[i];
    Linearised& line = linearised_[i];
    const Vec3 chord = nodes[i + 1].position - nodes[i].position;
    line.length = std::max(chord.norm(), 1e-9);
    const double inverse_length = 1 / line.length;
    line.direction = inverse_length * chord;
    const double axial = spring.taut ? spring.stiffness : 0;
    const Symmetric k = Symmetric::axial(line.direction, axial, spring.tension * inverse_length);
    const Vec3 pull = axial * (line.length - spring.slack_length) * line.direction;

    if (i == 0) {
      first_force = nodes[0].force + pull;
      first_spring_ = k;
      force = -pull;
      stiffness = k;
      continue;
    }
    add_own_loads(nodes[i]);
    force += pull;
    const Pivot pivot(stiffness + k);
    const Triple x = pivot.forward(k.xx, k.xy, k.xz), y = pivot.forward(k.xy, k.yy, k.yz),
                 z = pivot.forward(k.xz, k.yz, k.zz),
                 f = pivot.forward(force.x(), force.y(), force.z());
    line.pivot = pivot;
    line.force = f;
    line.spring = {x, y, z};
    force = {pivot.product(x, f) - pull.x(), pivot.product(y, f) - pull.y(),
             pivot.product(z, f) - pull.z()};
    stiffness = {k.xx - pivot.product(x, x), k.yy - pivot.product(y, y),
                 k.zz - pivot.product(z, z), k.xy - pivot.product(x, y),
                 k.xz - pivot.product(x, z), k.yz - pivot.product(y, z)};
  }

  force += nodes.back().force;
  stiffness = stiffness + nodes.back().stiffness;
  Mat3 coupled = Mat3::Identity();
  for (int row = 0; row < 3; ++row) coupled.row(row) += stiffness * Vec3(end.compliance.row(row));
  const Vec3 move =
      coupled.inverse() * (end.position - nodes.back().position + end.compliance * force);
  last_force = force - stiffness * move;
  return move;
}

[[gnu::flatten]] bool Chain::substitute(Vec3 move, double tolerance) {
  bool converged = true;
  for (std::size_t i = springs.size(); i-- > 0;) {
    Node& node = nodes[i + 1];
    node.position += move;
    node.force -= node.stiffness * move;
    if (const double push = bed_push(node); node.grounded ? push < -tolerance : push > tolerance) {
      node.grounded = !node.grounded;
      converged = false;
    }

    const Linearised& line = linearised_[i];
    const Vec3 inner_move = i > 0 ? line.move(move) : Vec3::Zero();
    const Vec3 opening = move - inner_move;
    const double stretch = line.direction.dot(opening);
    Spring& spring = springs[i];
    spring.length = line.length + stretch;
    const double tension = spring.stiffness * (spring.length - spring.slack_length);
    // Swinging also lengthens a spring, which the linear step does not see.
    const double unseen =
        spring.stiffness * (opening.squaredNorm() - stretch * stretch) / (2 * line.length);
    const bool taut = spring.taut ? tension > -tolerance : tension + unseen > tolerance;
    converged = converged && taut == spring.taut && (!taut || unseen < 10 * tolerance);
    // A spring that has only now come taut has no tension to go by yet.
    spring.tension = spring.taut ? std::max(tension, 0.0) : 0;
    spring.taut = taut;
    if (i == 0) first_force += first_spring_ * move;
    move = inner_move;
  }
  return converged && std::isfinite(last_force.sum());
}

}  // namespace truekeel::marine
