#include "truekeel/marine/arm.hpp"

#include "truekeel/core/error.hpp"
#include "truekeel/marine/hull.hpp"

namespace truekeel::marine {
namespace {

Mat3 turned_about_z(const Mat3& rotation, double angle) {
  const double c = std::cos(angle), s = std::sin(angle);
  Mat3 result = rotation;
  result.col(0) = c * rotation.col(0) + s * rotation.col(1);
  result.col(1) = c * rotation.col(1) - s * rotation.col(0);
  return result;
}

Pose joint_of(const Link& link) {
  return {link.position, turned_about_z(rotation_from_rpy(link.rpy), link.theta)};
}

Pose end_of(const Link& link) {
  return {{link.a, 0, link.d}, rotation_from_rpy({link.alpha, 0, 0})};
}

Mat3 across(const Vec3& direction) { return Mat3::Identity() - direction * direction.transpose(); }

/// The point at `offset` from `origin`, on a body that turns at `rate`.
Posture::Point carried(const Posture::Point& origin, const Vec3& offset, const Vec3& rate,
                       const Vec3& rate_dot) {
  const Vec3 swing = rate.cross(offset);
  return {origin.position + offset, origin.velocity + swing,
          origin.acceleration + rate_dot.cross(offset) + rate.cross(swing)};
}

}  // namespace

ArmModel::Body::Body(const Link& link, const Pose& joint, const Vec3& rod, double water_density)
    : mount(joint),
      slides(link.slides),
      limits{link.lower, link.upper, link.max_speed, link.max_acceleration},
      mass(link.solid.mass),
      centre(link.solid.centre.value_or(rod / 2)),
      centre_of_buoyancy(link.solid.centre_of_buoyancy.value_or(centre)),
      rod_length(rod.norm()),
      rod_direction(rod_length > 0 ? Vec3(rod / rod_length) : Vec3::UnitZ()),
      drag(0.5 * water_density * link.drag * link.diameter * rod_length) {
  const double radius_squared = square(link.diameter / 2);
  const double rod_volume = pi * radius_squared * rod_length;
  displaced_mass = water_density * link.solid.volume.value_or(rod_volume);
  added_mass = link.added_mass * water_density * rod_volume;

  const Mat3 slender = square(rod_length) / 12 * across(rod_direction);
  const Mat3 round = radius_squared / 4 * (2 * Mat3::Identity() - across(rod_direction));
  inertia = link.solid.inertia ? inertia_tensor(*link.solid.inertia, link.solid.inertia_products)
                               : Mat3(mass * (slender + round));
  inertia += added_mass * slender;
}

void ArmModel::Body::add_point(double point_mass, double point_displaced_mass, const Vec3& point) {
  if (point_mass > 0) {
    const Vec3 offset = point - centre;
    const double share = point_mass / (mass + point_mass);
    inertia -= mass * share * skew(offset) * skew(offset);
    centre += share * offset;
    mass += point_mass;
  }
  if (point_displaced_mass > 0) {
    displaced_mass += point_displaced_mass;
    centre_of_buoyancy += point_displaced_mass / displaced_mass * (point - centre_of_buoyancy);
  }
}

ArmModel::ArmModel(const Arm& arm, double water_density)
    : count_(static_cast<int>(arm.links.size())), tip_force_W_(arm.tip_force_W) {
  if (count_ == 0 || count_ > max_joints) {
    throw InputError("'arm.links' must hold 1 to 8 joints; read a URDF with urdf::resolve first");
  }
  stowed_ = arm.stowed();
  tip_ = end_of(arm.links.back()) * arm.tip;
  Pose previous_end{arm.base, rotation_from_rpy(arm.base_rpy)};
  for (int i = 0; i < count_; ++i) {
    const Link& link = arm.links[i];
    const Vec3 rod = i + 1 < count_ ? end_of(link) * arm.links[i + 1].position : tip_;
    bodies_[i] = Body(link, previous_end * joint_of(link), rod, water_density);
    previous_end = end_of(link);
  }
  if (arm.trimmed) {
    const Posture at_rest = posture(JointState::at_rest(stowed_));
    for (int i = 0; i < count_; ++i) {
      foam_mass_ += bodies_[i].mass - bodies_[i].displaced_mass;
      foam_moment_ += bodies_[i].mass * at_rest.parts[i].centre.position -
                      bodies_[i].displaced_mass * at_rest.parts[i].centre_of_buoyancy;
    }
  }
  bodies_[count_ - 1].add_point(arm.payload_mass, water_density * arm.payload_volume, tip_);
}

[[gnu::flatten]] Posture ArmModel::posture(const JointState& joints) const {
  Posture result;
  Mat3 rotation = Mat3::Identity();
  Posture::Point origin{Vec3::Zero(), Vec3::Zero(), Vec3::Zero()};
  Vec3 rate = Vec3::Zero(), rate_dot = Vec3::Zero();
  for (int i = 0; i < count_; ++i) {
    const Body& body = bodies_[i];
    origin = carried(origin, rotation * body.mount.position, rate, rate_dot);
    rotation = rotation * body.mount.rotation;
    const Vec3 axis = rotation.col(2);
    const Vec3 joint_rate = joints.velocity[i] * axis;
    if (body.slides) {
      origin = carried(origin, joints.position[i] * axis, rate, rate_dot);
      origin.velocity += joint_rate;
      origin.acceleration += joints.acceleration[i] * axis + 2 * rate.cross(joint_rate);
    } else {
      rotation = turned_about_z(rotation, joints.position[i]);
      rate_dot += joints.acceleration[i] * axis + rate.cross(joint_rate);
      rate += joint_rate;
    }
    const Vec3 rod_direction = rotation * body.rod_direction;
    result.parts[i] = {origin.position,
                       axis,
                       rate,
                       rate_dot,
                       carried(origin, rotation * body.centre, rate, rate_dot),
                       carried(origin, body.rod_length / 2 * rod_direction, rate, rate_dot),
                       origin.position + rotation * body.centre_of_buoyancy,
                       rod_direction,
                       rotation * body.inertia * rotation.transpose()};
  }
  result.tip = origin.position + rotation * tip_;
  return result;
}

[[gnu::flatten]] Mat6 ArmModel::inertia(const Posture& posture) const {
  Mat6 sum = Mat6::Zero();
  for (int i = 0; i < count_; ++i) {
    const Body& body = bodies_[i];
    const Posture::Part& part = posture.parts[i];
    // A point mass at the rod's middle, less the part of it that acts along the rod.
    const Vec6 along = wrench_of(part.rod_direction, part.rod_middle.position);
    sum += spatial_inertia(body.mass, part.centre.position, part.inertia) +
           spatial_inertia(body.added_mass, part.rod_middle.position, Mat3::Zero());
    sum.noalias() -= (body.added_mass * along) * along.transpose();
  }
  return sum;
}

/// The hull's motion and the water's, in B.
struct ArmModel::Surroundings {
  Vec3 velocity, rate, velocity_dot, rate_dot;
  Vec3 gravity, water_velocity, water_acceleration;

  Surroundings(const Mat3& R_WB, const Vec6& nu_B, const Vec6& nu_dot_B, const Flow& flow)
      : velocity(nu_B.head<3>()),
        rate(nu_B.tail<3>()),
        velocity_dot(nu_dot_B.head<3>()),
        rate_dot(nu_dot_B.tail<3>()),
        gravity(standard_gravity * R_WB.row(2)),
        water_velocity(R_WB.transpose() * flow.velocity_W),
        water_acceleration(R_WB.transpose() * flow.acceleration_W) {}

  /// A point's motion over the ground, from its motion relative to the hull.
  Posture::Point absolute(const Posture::Point& point) const {
    const Vec3 over_ground = velocity + rate.cross(point.position) + point.velocity;
    return {point.position, over_ground,
            velocity_dot + rate_dot.cross(point.position) +
                rate.cross(over_ground + point.velocity) + point.acceleration};
  }
  Vec3 upthrust_per_mass() const { return water_acceleration - gravity; }
};

/// What weight and the water do to one link, less what its own motion takes.
Vec6 ArmModel::link_wrench(const Body& body, const Posture::Part& part,
                           const Surroundings& around) {
  const Vec3 rate = around.rate + part.rate;
  const Vec3 rate_dot = around.rate_dot + part.rate_dot + around.rate.cross(part.rate);
  const Vec3 dry = body.mass * (around.gravity - around.absolute(part.centre).acceleration);
  const Vec3 upthrust = body.displaced_mass * around.upthrust_per_mass();
  Vec3 moment = part.centre.position.cross(dry) + part.centre_of_buoyancy.cross(upthrust) -
                part.inertia * rate_dot - rate.cross(part.inertia * rate);

  // The water's momentum is added_mass times the velocity across the rod, which itself turns.
  const Posture::Point middle = around.absolute(part.rod_middle);
  const Vec3& along = part.rod_direction;
  const Vec3 along_dot = rate.cross(along);
  const Vec3 velocity = middle.velocity - around.water_velocity;
  const Vec3 acceleration = middle.acceleration - around.water_acceleration;
  const double axial_speed = along.dot(velocity);
  const Vec3 crossing = velocity - axial_speed * along;
  const Vec3 crossing_dot = acceleration - axial_speed * along_dot -
                            (along.dot(acceleration) + along_dot.dot(velocity)) * along;
  Vec3 wet = -body.added_mass * crossing_dot;
  moment -= body.added_mass * velocity.cross(crossing);

  // Two Gauss points are exact for a rod that swings about one end.
  const double station = body.rod_length / (2 * std::numbers::sqrt3);
  for (const double offset : {-station, station}) {
    const Vec3 local = crossing + offset * along_dot;
    const Vec3 drag = -0.5 * body.drag * local.norm() * local;
    wet += drag;
    moment += offset * along.cross(drag);
  }
  return stacked(dry + upthrust + wet, moment + middle.position.cross(wet));
}

[[gnu::flatten]] Vec6 ArmModel::wrench(const Posture& posture, const Mat3& R_WB, const Vec6& nu_B,
                                       const Flow& flow) const {
  const Surroundings around(R_WB, nu_B, Vec6::Zero(), flow);
  const Vec3 upthrust = around.upthrust_per_mass();
  Vec6 sum = stacked(foam_mass_ * upthrust, foam_moment_.cross(upthrust)) +
             wrench_of(R_WB.transpose() * tip_force_W_, posture.tip);
  for (int i = 0; i < count_; ++i) sum += link_wrench(bodies_[i], posture.parts[i], around);
  return sum;
}

Joints ArmModel::efforts(const Posture& posture, const Mat3& R_WB, const Vec6& nu_B,
                         const Vec6& nu_dot_B, const Flow& flow) const {
  const Surroundings around(R_WB, nu_B, nu_dot_B, flow);
  Joints result(count_);
  Vec6 outboard = wrench_of(R_WB.transpose() * tip_force_W_, posture.tip);
  for (int i = count_ - 1; i >= 0; --i) {
    const Posture::Part& part = posture.parts[i];
    outboard += link_wrench(bodies_[i], part, around);
    const Vec3 force = outboard.head<3>();
    const Vec3 moment = outboard.tail<3>() - part.joint.cross(force);
    result[i] = -part.axis.dot(bodies_[i].slides ? force : moment);
  }
  return result;
}

Joints ArmModel::servo(const JointState& now, const JointState& reference, double dt) const {
  Joints result(count_);
  for (int i = 0; i < count_; ++i) {
    result[i] = servo_acceleration(bodies_[i].limits, now.position[i], now.velocity[i],
                                   reference.position[i], reference.velocity[i],
                                   reference.velocity[i] + dt * reference.acceleration[i], dt);
  }
  return result;
}

}  // namespace truekeel::marine
