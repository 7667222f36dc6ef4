#include "truekeel/marine/chain.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace truekeel::marine {
namespace {

/// L D L'. Cofactors would be quicker, but lose too many digits on a stiff cable.
class Factored {
 public:
  explicit Factored(const Symmetric& a)
      : x_(1 / a.xx), yx_(a.xy * x_), zx_(a.xz * x_), y_(1 / (a.yy - yx_ * a.xy)) {
    const double coupling = a.yz - zx_ * a.xy;
    zy_ = coupling * y_;
    z_ = 1 / (a.zz - zx_ * a.xz - zy_ * coupling);
  }

  Vec3 solve(double bx, double by, double bz) const {
    const double forward_y = by - yx_ * bx;
    const double z = (bz - zx_ * bx - zy_ * forward_y) * z_;
    const double y = forward_y * y_ - zy_ * z;
    return {bx * x_ - yx_ * y - zx_ * z, y, z};
  }

 private:
  double x_, yx_, zx_, y_, zy_, z_;
};

}  // namespace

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
      line.offset.setZero();
      line.gain.setZero();
      force = -pull;
      stiffness = k;
      continue;
    }
    add_own_loads(nodes[i]);
    force += pull;
    const Factored pivot(stiffness + k);
    const Vec3 x = pivot.solve(k.xx, k.xy, k.xz), y = pivot.solve(k.xy, k.yy, k.yz),
               z = pivot.solve(k.xz, k.yz, k.zz);
    line.gain.col(0) = x;
    line.gain.col(1) = y;
    line.gain.col(2) = z;
    line.offset = pivot.solve(force.x(), force.y(), force.z());
    force = k * line.offset - pull;
    const Vec3 kx = k * x, ky = k * y, kz = k * z;
    stiffness = {k.xx - kx.x(), k.yy - ky.y(), k.zz - kz.z(),
                 k.xy - ky.x(), k.xz - kz.x(), k.yz - kz.y()};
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
    const Vec3 inner_move = line.offset + line.gain * move;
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
