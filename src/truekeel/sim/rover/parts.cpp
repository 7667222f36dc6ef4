#include "truekeel/sim/rover/parts.hpp"

#include "truekeel/core/rotation.hpp"

namespace truekeel::sim::rover {
namespace {

Mat3 point_inertia(double mass, const Vec3& offset) { return -mass * skew(offset) * skew(offset); }

Mat3 box_inertia(double mass, const Vec3& size) {
  const Vec3 squares = size.cwiseAbs2();
  return (mass / 12 * (Vec3::Constant(squares.sum()) - squares)).asDiagonal();
}

/// Its damping over its armature is 200/s, so it is stable when integrated explicitly at 5 ms.
Servo servo_for(double load_inertia, double most_torque, double stiffness_per_damping) {
  const double armature = 0.054 * load_inertia;
  return {200 * armature * stiffness_per_damping, 200 * armature, most_torque, armature};
}

Part wheel(const Rover& rover, int parent, const Vec3& origin) {
  const double tread = rover.tread_radius();
  const double circle = rover.wheel_radius() - tread;
  const int spokes = rover.build.spokes;
  Part part{.parent = parent, .origin = origin, .mass = rover.wheel_mass()};
  part.servo =
      servo_for(rover.vehicle.mass * square(rover.rolling_radius()), rover.wheel_torque(), 8);
  const double spin = part.mass * square(rover.wheel_radius()) / 2;
  part.inertia = Vec3(0.55 * spin, spin, 0.55 * spin).asDiagonal();
  if (spokes == 0) part.tyre = {circle, tread};
  for (int i = 0; i < spokes; ++i) {
    const double angle = 2 * pi * i / spokes;
    const Vec3 foot = circle * Vec3(std::sin(angle), 0, -std::cos(angle));
    part.bars.push_back({Vec3::Zero(), foot, tread / 2});
    part.feet.push_back({foot, foot, tread});
  }
  return part;
}

Capsule axle_bar(const Rover& rover, double x) {
  const double half_track = rover.vehicle.track / 2;
  return {{x, -half_track, 0}, {x, half_track, 0}, 0.12 * rover.wheel_radius()};
}

Part swinging_axle(const Rover& rover) {
  const double track = rover.vehicle.track;
  Part part{.parent = 0,
            .origin = {-rover.vehicle.wheelbase / 2, 0, 0},
            .axis = Vec3::UnitX(),
            .swing = rover.build.axle_swing,
            .mass = rover.axle_mass()};
  part.damping = 0.4 * (part.mass + 2 * rover.wheel_mass()) * square(track);
  part.inertia = box_inertia(part.mass, Vec3(0.15, 0.9, 0.15) * track);
  part.bars = {axle_bar(rover, 0)};
  return part;
}

Part arm_link(const Rover& rover, const guard::ArmLink& link, int parent, const Vec3& origin) {
  const double size = rover.vehicle.wheelbase;
  const double radius = 0.05 * size;
  Part part{.parent = parent,
            .origin = origin,
            .axis = link.axis.normalized(),
            .mass = std::max(link.mass, 1e-4 * rover.vehicle.mass),
            .centre_of_mass = link.centre_of_mass};
  part.servo = servo_for(2 * rover.vehicle.mass * square(size),
                         rover.vehicle.mass * standard_gravity * size, 15);
  part.inertia = point_inertia(part.mass / 3, link.centre_of_mass) +
                 box_inertia(part.mass, Vec3::Constant(2 * radius));
  part.bars = {{Vec3::Zero(), 2 * link.centre_of_mass, radius}};
  return part;
}

/// Three bars along the box, which together have nearly its underside.
std::vector<Capsule> hull_bars(const Vec3& centre, const Vec3& size) {
  const double radius = size.minCoeff() / 2;
  const Vec3 inner = size / 2 - Vec3::Constant(radius);
  std::vector<Capsule> bars;
  for (const double side : {-1, 0, 1}) {
    const Vec3 middle = centre + Vec3(0, side * inner.y(), -inner.z());
    bars.push_back(
        {middle - inner.x() * Vec3::UnitX(), middle + inner.x() * Vec3::UnitX(), radius});
  }
  return bars;
}

/// The sum of mass times position over all parts but the hull, with the arm as it was measured.
Vec3 first_moment(const Parts& parts, const guard::Vehicle& vehicle) {
  std::vector<Mat3> R_BP(parts.all.size(), Mat3::Identity());
  std::vector<Vec3> origins(parts.all.size(), Vec3::Zero());
  std::vector<double> angles(parts.all.size(), 0);
  for (std::size_t i = 0; i < parts.arm.size(); ++i) angles[parts.arm[i]] = vehicle.arm[i].angle;
  Vec3 moment = Vec3::Zero();
  for (std::size_t i = 1; i < parts.all.size(); ++i) {
    const Part& part = parts.all[i];
    origins[i] = origins[part.parent] + R_BP[part.parent] * part.origin;
    R_BP[i] = R_BP[part.parent] * rotation_exp(angles[i] * part.axis);
    moment += part.mass * (origins[i] + R_BP[i] * part.centre_of_mass);
  }
  return moment;
}

}  // namespace

double Part::reach() const {
  double furthest = tyre ? tyre->circle + tyre->tread : 0;
  for (const auto* shapes : {&bars, &feet}) {
    for (const Capsule& shape : *shapes) {
      furthest = std::max(furthest, std::max(shape.from.norm(), shape.to.norm()) + shape.radius);
    }
  }
  return furthest;
}

Parts::Parts(const Rover& rover) : all(1) {
  const guard::Vehicle& vehicle = rover.vehicle;
  const Vec3 hub = rover.rolling_radius() * Vec3::UnitZ();
  const auto add = [&](Part part) {
    all.push_back(std::move(part));
    return static_cast<int>(all.size()) - 1;
  };
  const auto add_wheels = [&](int parent, double x) {
    for (const double side : {1, -1}) {
      wheels.push_back(add(wheel(rover, parent, {x, side * vehicle.track / 2, 0})));
    }
  };
  const bool swings = rover.build.axle_swing > 0;
  add_wheels(0, vehicle.wheelbase / 2);
  add_wheels(swings ? add(swinging_axle(rover)) : 0, swings ? 0 : -vehicle.wheelbase / 2);
  for (const guard::ArmLink& link : vehicle.arm) {
    arm.push_back(add(arm.empty() ? arm_link(rover, link, 0, link.origin - hub)
                                  : arm_link(rover, link, arm.back(), link.origin)));
  }

  const double mast_mass = rover.build.mast_mass;
  const Vec3 mast_top = mast_mass > 0 ? Vec3(Vec3(rover.build.mast_top.data()) - hub) : hub;
  const Vec3 moment = vehicle.mass * (vehicle.centre_of_mass - hub) - first_moment(*this, vehicle);
  hull_centre = (moment - mast_mass * mast_top) / rover.hull_mass();

  Part& hull = all.front();
  hull.mass = rover.hull_mass() + mast_mass;
  hull.centre_of_mass = moment / hull.mass;
  hull.inertia = box_inertia(rover.hull_mass(), rover.hull_size()) +
                 point_inertia(rover.hull_mass(), hull_centre - hull.centre_of_mass) +
                 point_inertia(mast_mass, mast_top - hull.centre_of_mass);
  hull.bars = hull_bars(hull_centre, rover.hull_size());
  hull.bars.push_back(axle_bar(rover, vehicle.wheelbase / 2));
  if (!swings) hull.bars.push_back(axle_bar(rover, -vehicle.wheelbase / 2));
  if (mast_mass > 0) {
    const Vec3 mast_foot(mast_top.x(), mast_top.y(), hull_centre.z());
    hull.bars.push_back({mast_foot, mast_top, 0.04 * vehicle.wheelbase});
  }
}

}  // namespace truekeel::sim::rover
