#include "truekeel/sim/rover/plant.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/sim/rover/mjcf.hpp"
#include "truekeel/sim/rover/mujoco.hpp"

namespace truekeel::sim::rover {
namespace {

using RowMajor3 = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

constexpr int snapshot_fields = mjSTATE_QPOS | mjSTATE_QVEL | mjSTATE_WARMSTART;

double torque(const Servo& servo, double angle_error, double rate_error) {
  return std::clamp(servo.stiffness * angle_error + servo.damping * rate_error, -servo.most_torque,
                    servo.most_torque);
}

mjContact to_mujoco(const Contact& found, int geom, const Soil& soil) {
  mjContact contact{};
  contact.dist = -found.depth;
  Vec3::Map(contact.pos) = found.position;
  const Vec3 tangent = found.normal.unitOrthogonal();
  Vec3::Map(contact.frame) = found.normal;
  Vec3::Map(contact.frame + 3) = tangent;
  Vec3::Map(contact.frame + 6) = found.normal.cross(tangent);
  contact.dim = 3;
  std::ranges::fill(contact.friction, soil.friction);
  std::ranges::copy(soil.solref, contact.solref);
  std::ranges::copy(soil.solimp, contact.solimp);
  contact.geom[1] = contact.geom2 = geom;
  for (int* unused : {contact.flex, contact.elem, contact.vert}) unused[0] = unused[1] = -1;
  contact.efc_address = -1;
  return contact;
}

}  // namespace

Plant::Plant(const Rover& rover, Terrain terrain, int substeps)
    : rover_(rover),
      parts_(rover),
      terrain_(std::move(terrain)),
      substeps_(substeps),
      rolling_radius_(rover.rolling_radius()),
      engine_(dynamics_mjcf(parts_, sample_period / substeps, rover.vehicle.gravity)) {
  for (const Part& part : parts_.all) reaches_.push_back(part.reach());
}

void Plant::reset(const std::array<double, 4>& wheel_angles) {
  mj_resetData(engine_.model, engine_.data);
  wheel_targets_ = wheel_angles;
  for (int i = 0; i < 4; ++i)
    engine_.data->qpos[position_index(parts_.wheels[i])] = wheel_angles[i];
  std::vector<double> arm_angles;
  for (std::size_t i = 0; i < parts_.arm.size(); ++i) {
    arm_angles.push_back(rover_.vehicle.arm[i].angle);
    engine_.data->qpos[position_index(parts_.arm[i])] = arm_angles.back();
  }
  place();
  const double settling_time = 0.7 * std::sqrt(standard_gravity / rover_.vehicle.gravity);
  for (int i = 0; i < settling_time / sample_period; ++i) step({.arm_angles = arm_angles});
}

/// Lowers the rover along the slope's normal until something touches.
void Plant::place() {
  const Vec2 slope = terrain_.landform.at(0, 0).slope;
  const Vec3 up = Vec3(-slope.x(), -slope.y(), 1).normalized();
  const Vec3 ahead = Vec3(1, 0, slope.x()).normalized();
  Mat3 R_WB;
  R_WB << ahead, up.cross(ahead), up;
  const Quat rotation(R_WB);
  engine_.data->qpos[3] = rotation.w();
  Vec3::Map(engine_.data->qpos + 4) = rotation.vec();
  const double radius = rover_.wheel_radius();
  const double start = 1.2 * radius + 2 * terrain_.roughness.peak();
  for (int i = 0; i < 200; ++i) {
    Vec3::Map(engine_.data->qpos) =
        terrain_.height(0, 0) * Vec3::UnitZ() + start * (1 - i / 200.0) * up;
    mj_kinematics(engine_.model, engine_.data);
    collide();
    if (engine_.data->ncon > 0) return;
  }
}

void Plant::drive(const Input& input) {
  mjData& d = *engine_.data;
  for (int i = 0; i < 4; ++i) {
    const int part = parts_.wheels[i];
    const double angle = d.qpos[position_index(part)];
    const double rate = input.rim_speeds[i % 2] / rolling_radius_;
    double& target = wheel_targets_[i];
    target = wheel_target(target + rate * engine_.model->opt.timestep, angle);
    d.qfrc_applied[velocity_index(part)] =
        torque(*parts_.all[part].servo, target - angle, rate - d.qvel[velocity_index(part)]);
  }
  for (std::size_t i = 0; i < parts_.arm.size(); ++i) {
    const int part = parts_.arm[i];
    d.qfrc_applied[velocity_index(part)] = torque(
        *parts_.all[part].servo, input.arm_angles[i] - arm_angle(i), -d.qvel[velocity_index(part)]);
  }
}

void Plant::collide() {
  engine_.data->ncon = 0;
  for (std::size_t i = 0; i < parts_.all.size(); ++i) {
    const int body = static_cast<int>(i) + 1;
    contacts_.clear();
    find_contacts(parts_.all[i], reaches_[i], Vec3(engine_.data->xpos + 3 * body),
                  RowMajor3::Map(engine_.data->xmat + 9 * body), terrain_, contacts_);
    for (const Contact& found : contacts_) {
      const mjContact contact = to_mujoco(found, body, terrain_.soil);
      mj_addContact(engine_.model, engine_.data, &contact);
    }
  }
}

/// The stages of mj_step that this model needs, with `collide` in place of mj_collision.
void Plant::advance(const Input& input) {
  const mjModel* m = engine_.model;
  mjData* d = engine_.data;
  mj_kinematics(m, d);
  mj_comPos(m, d);
  mj_makeM(m, d);
  mj_factorM(m, d);
  collide();
  mj_makeConstraint(m, d);
  mj_fwdVelocity(m, d);
  drive(input);
  mj_fwdAcceleration(m, d);
  mj_fwdConstraint(m, d);
  mj_Euler(m, d);
}

void Plant::check() const {
  constexpr double most_speed = 1e3;
  const bool bounded = std::all_of(engine_.data->qvel, engine_.data->qvel + engine_.model->nv,
                                   [](double speed) { return std::abs(speed) < most_speed; });
  const bool warned =
      std::ranges::any_of(engine_.data->warning, [](auto& w) { return w.number > 0; });
  if (!bounded || warned) throw Diverged("the rover's simulation diverged; try more substeps");
}

Plant::Motion Plant::step(const Input& input) {
  Motion sum;
  for (int i = 0; i < substeps_; ++i) {
    advance(input);
    check();
    const Vec3 specific_force_W = Vec3(engine_.data->qacc) - Vec3(engine_.model->opt.gravity);
    sum.accel += RowMajor3::Map(engine_.data->xmat + 9).transpose() * specific_force_W;
    sum.gyro += Vec3(engine_.data->qvel + 3);
  }
  return {sum.gyro / substeps_, sum.accel / substeps_};
}

Plant::Snapshot Plant::snapshot() const {
  Snapshot state(wheel_targets_.size() + mj_stateSize(engine_.model, snapshot_fields));
  std::ranges::copy(wheel_targets_, state.begin());
  mj_getState(engine_.model, engine_.data, &state[wheel_targets_.size()], snapshot_fields);
  return state;
}

void Plant::restore(const Snapshot& snapshot) {
  std::copy_n(snapshot.begin(), wheel_targets_.size(), wheel_targets_.begin());
  mj_setState(engine_.model, engine_.data, &snapshot[wheel_targets_.size()], snapshot_fields);
}

void Plant::set_gravity(const Vec3& gravity_W) {
  Vec3::Map(engine_.model->opt.gravity) = gravity_W;
}

Pose Plant::pose() const { return engine_.hull_pose(); }

Vec3 Plant::velocity_W() const { return Vec3(engine_.data->qvel); }

double Plant::arm_angle(std::size_t joint) const {
  return engine_.data->qpos[position_index(parts_.arm[joint])];
}

std::vector<Pose> Plant::part_poses() {
  mj_kinematics(engine_.model, engine_.data);
  std::vector<Pose> poses;
  for (int body = 1; body < engine_.model->nbody; ++body) {
    poses.push_back(pose_of(engine_.data->xpos + 3 * body, engine_.data->xquat + 4 * body));
  }
  return poses;
}

}  // namespace truekeel::sim::rover
