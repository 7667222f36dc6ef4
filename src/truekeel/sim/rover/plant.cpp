#include "truekeel/sim/rover/plant.hpp"

#include <mujoco/mujoco.h>

#include <algorithm>
#include <mutex>

#include "truekeel/core/error.hpp"
#include "truekeel/sim/rover/mjcf.hpp"

namespace truekeel::sim::rover {
namespace {

using RowMajor3 = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

constexpr int snapshot_fields = mjSTATE_QPOS | mjSTATE_QVEL | mjSTATE_WARMSTART;
/// A stalled wheel's target runs no further ahead than this.
constexpr double most_wheel_lag = 0.25;

// After the hull's free joint, each part has one hinge.
constexpr int position_index(int part) { return 6 + part; }
constexpr int velocity_index(int part) { return 5 + part; }

/// Left to itself MuJoCo ends the process on an error, and writes warnings to a file. `check` finds
/// the warnings in their counters.
void throw_on_error(const mjLogMessage* message) {
  if (message->level == mjLOG_ERROR) throw Diverged(std::string("MuJoCo: ") + message->subject);
}

mjModel* compile(const std::string& xml) {
  static std::once_flag once;
  std::call_once(once, [] { mju_setLogHandler(throw_on_error); });
  std::array<char, 500> error{};
  const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(
      mj_parseXMLString(xml.c_str(), nullptr, error.data(), error.size()), mj_deleteSpec);
  mjModel* model = spec ? mj_compile(spec.get(), nullptr) : nullptr;
  if (model != nullptr) return model;
  throw InputError(std::string("rover: MuJoCo cannot build it: ") +
                   (spec ? mjs_getError(spec.get()) : error.data()));
}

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

Pose pose_of(const double* position, const double* wxyz) {
  return {Vec3(position), Quat(wxyz[0], wxyz[1], wxyz[2], wxyz[3])};
}

}  // namespace

void Plant::Deleter::operator()(mjModel* model) const { mj_deleteModel(model); }
void Plant::Deleter::operator()(mjData* data) const { mj_deleteData(data); }

Plant::Plant(const Rover& rover, Terrain terrain, int substeps)
    : rover_(rover),
      parts_(rover),
      terrain_(std::move(terrain)),
      substeps_(substeps),
      rolling_radius_(rover.rolling_radius()),
      model_(compile(dynamics_mjcf(parts_, sample_period / substeps, rover.vehicle.gravity))),
      data_(mj_makeData(model_.get())) {
  for (const Part& part : parts_.all) reaches_.push_back(part.reach());
}

void Plant::reset(const std::array<double, 4>& wheel_angles) {
  mj_resetData(model_.get(), data_.get());
  wheel_targets_ = wheel_angles;
  for (int i = 0; i < 4; ++i) data_->qpos[position_index(parts_.wheels[i])] = wheel_angles[i];
  std::vector<double> arm_angles;
  for (std::size_t i = 0; i < parts_.arm.size(); ++i) {
    arm_angles.push_back(rover_.vehicle.arm[i].angle);
    data_->qpos[position_index(parts_.arm[i])] = arm_angles.back();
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
  data_->qpos[3] = rotation.w();
  Vec3::Map(data_->qpos + 4) = rotation.vec();
  const double radius = rover_.wheel_radius();
  const double start = 1.2 * radius + 2 * terrain_.roughness.peak();
  for (int i = 0; i < 200; ++i) {
    Vec3::Map(data_->qpos) = terrain_.height(0, 0) * Vec3::UnitZ() + start * (1 - i / 200.0) * up;
    mj_kinematics(model_.get(), data_.get());
    collide();
    if (data_->ncon > 0) return;
  }
}

void Plant::drive(const Input& input) {
  mjData& d = *data_;
  for (int i = 0; i < 4; ++i) {
    const int part = parts_.wheels[i];
    const double angle = d.qpos[position_index(part)];
    const double rate = input.rim_speeds[i % 2] / rolling_radius_;
    double& target = wheel_targets_[i];
    target = std::clamp(target + rate * model_->opt.timestep, angle - most_wheel_lag,
                        angle + most_wheel_lag);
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
  data_->ncon = 0;
  for (std::size_t i = 0; i < parts_.all.size(); ++i) {
    const int body = static_cast<int>(i) + 1;
    contacts_.clear();
    find_contacts(parts_.all[i], reaches_[i], Vec3(data_->xpos + 3 * body),
                  RowMajor3::Map(data_->xmat + 9 * body), terrain_, contacts_);
    for (const Contact& found : contacts_) {
      const mjContact contact = to_mujoco(found, body, terrain_.soil);
      mj_addContact(model_.get(), data_.get(), &contact);
    }
  }
}

/// The stages of mj_step that this model needs, with `collide` in place of mj_collision.
void Plant::advance(const Input& input) {
  const mjModel* m = model_.get();
  mjData* d = data_.get();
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
  const bool bounded = std::all_of(data_->qvel, data_->qvel + model_->nv,
                                   [](double speed) { return std::abs(speed) < most_speed; });
  const bool warned = std::ranges::any_of(data_->warning, [](auto& w) { return w.number > 0; });
  if (!bounded || warned) throw Diverged("the rover's simulation diverged; try more substeps");
}

Plant::Motion Plant::step(const Input& input) {
  Motion sum;
  for (int i = 0; i < substeps_; ++i) {
    advance(input);
    check();
    const Vec3 specific_force_W = Vec3(data_->qacc) - Vec3(model_->opt.gravity);
    sum.accel += RowMajor3::Map(data_->xmat + 9).transpose() * specific_force_W;
    sum.gyro += Vec3(data_->qvel + 3);
  }
  return {sum.gyro / substeps_, sum.accel / substeps_};
}

Plant::Snapshot Plant::snapshot() const {
  Snapshot state(wheel_targets_.size() + mj_stateSize(model_.get(), snapshot_fields));
  std::ranges::copy(wheel_targets_, state.begin());
  mj_getState(model_.get(), data_.get(), &state[wheel_targets_.size()], snapshot_fields);
  return state;
}

void Plant::restore(const Snapshot& snapshot) {
  std::copy_n(snapshot.begin(), wheel_targets_.size(), wheel_targets_.begin());
  mj_setState(model_.get(), data_.get(), &snapshot[wheel_targets_.size()], snapshot_fields);
}

void Plant::set_gravity(const Vec3& gravity_W) { Vec3::Map(model_->opt.gravity) = gravity_W; }

Pose Plant::pose() const { return pose_of(data_->qpos, data_->qpos + 3); }

Vec3 Plant::velocity_W() const { return Vec3(data_->qvel); }

double Plant::arm_angle(std::size_t joint) const {
  return data_->qpos[position_index(parts_.arm[joint])];
}

std::vector<Pose> Plant::part_poses() {
  mj_kinematics(model_.get(), data_.get());
  std::vector<Pose> poses;
  for (int body = 1; body < model_->nbody; ++body) {
    poses.push_back(pose_of(data_->xpos + 3 * body, data_->xquat + 4 * body));
  }
  return poses;
}

}  // namespace truekeel::sim::rover
