#pragma once

#include <array>
#include <vector>

#include "truekeel/core/linalg.hpp"

namespace truekeel::marine {

/// A symmetric 3 x 3 matrix.
struct Symmetric {
  double xx = 0, yy = 0, zz = 0, xy = 0, xz = 0, yz = 0;

  /// `along` in the unit direction `d`, and `across` in the other two.
  static Symmetric axial(const Vec3& d, double along, double across) {
    const double x = (along - across) * d.x(), y = (along - across) * d.y();
    return {across + x * d.x(), across + y * d.y(), across + (along - across) * d.z() * d.z(),
            x * d.y(),          x * d.z(),          y * d.z()};
  }
  Symmetric operator+(const Symmetric& b) const {
    return {xx + b.xx, yy + b.yy, zz + b.zz, xy + b.xy, xz + b.xz, yz + b.yz};
  }
  Vec3 operator*(const Vec3& v) const {
    return {xx * v.x() + xy * v.y() + xz * v.z(), xy * v.x() + yy * v.y() + yz * v.z(),
            xz * v.x() + yz * v.y() + zz * v.z()};
  }
};

/// Finds where a chain of nodes balances, joined by springs that only pull, above a level bed. An
/// implicit time step and a step towards static equilibrium both come down to this.
///
/// Newton's method keeps each tension as an unknown beside the positions. A guess that is a few
/// microns short then does not make a stiff segment look slack, and one iteration usually does.
struct Chain {
  /// Every load but the springs' and the bed's is force - stiffness (move from `position`).
  struct Node {
    Vec3 position;
    Vec3 force;
    Symmetric stiffness;
    double bed_stiffness = 0;
    bool grounded = false;
  };

  /// While taut, tension = stiffness (length - slack_length).
  struct Spring {
    double slack_length = 0;
    double stiffness = 0;
    double tension = 0;
    double length = 0;  ///< A result only.
    bool taut = true;
  };

  /// The last node goes to position + compliance (the chain's force on it).
  struct End {
    Vec3 position;
    Mat3 compliance = Mat3::Zero();
  };

  /// The first node stays where it is.
  std::vector<Node> nodes;
  std::vector<Spring> springs;
  double bed_depth = 0;

  /// After `iterate`: the chain's forces on whatever holds its ends.
  Vec3 first_force = Vec3::Zero();
  Vec3 last_force = Vec3::Zero();

  /// Improves the positions and tensions. True if they now hold to `tolerance`, in newtons.
  bool iterate(const End& end, double tolerance);

 private:
  /// Three plain numbers, which stay in registers better than a Vec3.
  struct Triple {
    double x, y, z;
  };

  /// A node's stiffness as L D L'. Cofactors would lose too many digits on a stiff cable.
  struct Pivot {
    double yx, zx, zy;
    Triple inverse_d;

    Pivot() = default;
    explicit Pivot(const Symmetric& a);
    /// inv(L) b, then inv(L') inv(D) b; and a' inv(D) b.
    Triple forward(double x, double y, double z) const;
    Vec3 back(const Triple& b) const;
    double product(const Triple& a, const Triple& b) const;
  };

  /// A spring and the node before it, with the node's force and the spring's stiffness times
  /// inv(L).
  struct Linearised {
    Vec3 direction;
    double length;
    Pivot pivot;
    Triple force;
    std::array<Triple, 3> spring;

    /// The node's move, given the next one's.
    Vec3 move(const Vec3& next) const;
  };

  Vec3 eliminate(const End& end);
  bool substitute(Vec3 last_move, double tolerance);
  double bed_push(const Node& node) const;

  std::vector<Linearised> linearised_;
  Symmetric first_spring_;
};

}  // namespace truekeel::marine
