#include "truekeel/sim/rov/plant.hpp"

#include <Eigen/LU>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"

namespace truekeel::sim::rov {
namespace {

using marine::BodyState;
using marine::Flow;
using marine::JointState;

constexpr double shortest_step = 1e-5;
/// On the gap between Runge-Kutta's two middle stages, in m/s and rad/s. The step's own error is
/// two orders higher.
constexpr double velocity_tolerance = 0.01;
/// The hull rests on the seabed as on a critically damped spring of this frequency.
constexpr double landing_frequency = 10;

/// Linear damping and thruster lag set time scales that a step must not skip.
double longest_step(const marine::Vehicle& vehicle) {
  const Vec6 mass = marine::HullModel(vehicle.hull).mass().diagonal();
  const double fastest = vehicle.hull.linear_damping.cwiseQuotient(mass).maxCoeff();
  const double lag = vehicle.thruster.lag;
  return std::min({0.05, 2 / (fastest + 1e-9), lag > 0 ? std::max(3 * lag, 0.005) : 1.0});
}

// Written out at this fixed size, these two are several times quicker than a general routine.

/// L D L', with the inverse of D on the diagonal.
Mat6 factor(Mat6 a) {
#pragma GCC unroll 6
  for (int j = 0; j < 6; ++j) {
    a(j, j) = 1 / a(j, j);
#pragma GCC unroll 6
    for (int i = 5; i > j; --i) {
      const double multiple = a(i, j) * a(j, j);
#pragma GCC unroll 6
      for (int k = j + 1; k <= i; ++k) a(i, k) -= multiple * a(k, j);
      a(i, j) = multiple;
    }
  }
  return a;
}

Vec6 solve(const Mat6& factors, Vec6 x) {
#pragma GCC unroll 6
  for (int i = 1; i < 6; ++i) {
#pragma GCC unroll 6
    for (int k = 0; k < i; ++k) x[i] -= factors(i, k) * x[k];
  }
#pragma GCC unroll 6
  for (int i = 5; i >= 0; --i) {
    x[i] *= factors(i, i);
#pragma GCC unroll 6
    for (int k = 5; k > i; --k) x[i] -= factors(k, i) * x[k];
  }
  return x;
}

/// A body's rate of change. The turn is a quaternion's vector part over its scalar part (Gibbs),
/// counted from the step's start, which needs no trigonometry.
struct Slope {
  Vec3 position, turn;
  Vec6 nu;
};

BodyState moved(const BodyState& start, const Slope& slope, double time) {
  const Vec3 g = time * slope.turn;
  const Mat3 turn = Quat(1, g.x(), g.y(), g.z()).normalized().toRotationMatrix();
  return {start.p_W + time * slope.position, start.R_WB * turn, start.nu_B + time * slope.nu};
}

Slope slope_at(const BodyState& body, const Vec3& turn, const Vec6& nu_dot) {
  const Vec3 rate = body.nu_B.tail<3>();
  return {body.R_WB * body.nu_B.head<3>(), (rate + turn.cross(rate) + turn.dot(rate) * turn) / 2,
          nu_dot};
}

bool is_still(const JointState& joints) {
  return joints.velocity.isZero(1e-10) && joints.acceleration.isZero(1e-9);
}

}  // namespace

Vec3 Truth::specific_force(const Vec3& point_B) const {
  const Vec3 rate = body.nu_B.tail<3>();
  return nu_dot_B.head<3>() + nu_dot_B.tail<3>().cross(point_B) +
         rate.cross(body.nu_B.head<3>() + rate.cross(point_B)) -
         standard_gravity * body.R_WB.row(2).transpose();
}

Plant::Plant(const marine::Vehicle& vehicle, const marine::Sea& sea, std::uint64_t seed,
             const Start& start)
    : world_(std::make_shared<const World>(
          World{marine::Model(vehicle, sea.density), marine::Water(sea, seed),
                vehicle.hull.size.z() / 2, longest_step(vehicle)})) {
  reset(start);
}

void Plant::reset(const Start& start) {
  if (start.p_W.z() > water().depth()) {
    throw InputError("'sea.depth': the seabed at " + rounded_text(water().depth()) +
                     " m is above the start");
  }
  const int count = model().propulsion.count();
  truth_ = {};
  truth_.body = {start.p_W, rotation_from_rpy(start.rpy)};
  truth_.flow = water().flow(start.p_W, 0);
  truth_.thrusts = settled_ = marine::Thrusts::Zero(count);
  working_ = marine::Thrusts::Ones(count);
  arm_target_ = start.joints.size() > 0 ? start.joints : model().stowed();
  if (arm_target_.size() != model().stowed().size()) {
    throw InputError("the start must give one position for each of the arm's joints");
  }
  truth_.joints = JointState::at_rest(arm_target_);
  configuration_ = configure(truth_.joints);
  truth_.arm_wrench_B =
      model().arm_wrench(truth_.body.R_WB, Vec6::Zero(), truth_.joints, truth_.flow);
  orders_.clear();
  now_ = 0;
  wanted_step_ = world_->longest_step;
  if (model().tether) {
    cable_.emplace(*model().tether, water(), truth_.body.position_of(model().tow_point));
    report_tether();
  }
}

void Plant::fail_thruster(int index) {
  if (index < 0 || index >= working_.size()) {
    throw InputError("the vehicle has no thruster " + std::to_string(index + 1));
  }
  working_[index] = truth_.thrusts[index] = 0;
}

void Plant::step(const marine::Thrusts& demand, double dt) {
  step(demand, JointState::at_rest(arm_target_), dt);
}

void Plant::step(const marine::Thrusts& demand, const JointState& arm_reference, double dt) {
  if (demand.size() != working_.size() || arm_reference.position.size() != arm_target_.size()) {
    throw InputError(
        "the plant needs one demand for each thruster and one reference for each joint");
  }
  if (!demand.allFinite())
    throw Diverged("a thrust demand is not finite at " + rounded_text(truth_.time) + " s");
  const marine::Propulsion& propulsion = model().propulsion;
  const Nanos start = now_, end = now_ + to_nanos(dt);
  orders_.push_back({now_ + to_nanos(propulsion.delay()), propulsion.settled(demand)});
  arm_target_ = arm_reference.position;

  while (now_ < end) {
    // An order that is due within the shortest step is taken now.
    const Nanos soon = now_ + to_nanos(shortest_step);
    for (; !orders_.empty() && orders_.front().due < soon; orders_.erase(orders_.begin())) {
      settled_ = orders_.front().settled;
    }
    const bool order_first =
        !orders_.empty() && orders_.front().due < end - to_nanos(shortest_step);
    const Nanos left = (order_first ? orders_.front().due : end) - now_;
    // Through a snap, the hull must not lag far behind the cable's short steps.
    const Nanos wanted =
        to_nanos(cable_ ? std::min(wanted_step_, 5 * cable_->step_size() + 1e-3) : wanted_step_);
    const Nanos size = left / ((left + wanted - 1) / wanted);
    if (try_step(to_seconds(size), arm_reference.after(to_seconds(now_ - start)))) {
      now_ += size;
      truth_.time = to_seconds(now_);
    } else if (wanted_step_ < shortest_step) {
      throw Diverged("the vehicle found no stable step at " + rounded_text(truth_.time) + " s");
    }
  }
}

Plant::Configuration Plant::configure(const JointState& joints) const {
  Configuration result;
  if (const auto& arm = model().arm) {
    result.posture = arm->posture(joints);
    result.arm_inertia = arm->inertia(result.posture);
  }
  result.mass_factor = factor(model().hull.mass() + result.arm_inertia);
  return result;
}

/// What is given at one time within a step.
struct Plant::Stage {
  const Configuration& configuration;
  Vec6 thrust;
  Flow flow;
  Vec3 tether_force_W;
  double surface_z;
};

Vec6 Plant::boundary_wrench(const BodyState& body, double surface_z) const {
  if (body.p_W.z() - world_->half_height < surface_z)
    return model().hull.lost_buoyancy(body, surface_z);
  const double sunk = body.p_W.z() + world_->half_height - water().depth();
  if (sunk <= 0) return Vec6::Zero();
  const Vec3 down_B = body.R_WB.row(2);
  const double sinking = down_B.dot(body.nu_B.head<3>());
  const double push =
      model().hull.mass()(2, 2) * landing_frequency * (landing_frequency * sunk + 2 * sinking);
  return marine::stacked(-std::max(push, 0.0) * down_B, Vec3::Zero());
}

Vec6 Plant::acceleration(const BodyState& body, const Stage& stage, Vec6& arm_wrench) const {
  if (const auto& arm = model().arm) {
    arm_wrench = arm->wrench(stage.configuration.posture, body.R_WB, body.nu_B, stage.flow);
  }
  const Vec6 tether =
      marine::wrench_of(body.R_WB.transpose() * stage.tether_force_W, model().tow_point);
  return solve(stage.configuration.mass_factor,
               model().hull.wrench(body.R_WB, body.nu_B, stage.flow) + stage.thrust + arm_wrench +
                   tether + boundary_wrench(body, stage.surface_z));
}

/// One classical Runge-Kutta step with the tether's force held. False if it was too long.
bool Plant::try_step(double h, const JointState& arm_reference) {
  const BodyState start = truth_.body;
  const double end_time = truth_.time + h;

  JointState joints = truth_.joints;
  if (model().arm) joints.acceleration = model().arm->servo(joints, arm_reference, h);
  std::optional<std::array<Configuration, 3>> moving;
  if (!is_still(joints) || !is_still(truth_.joints)) {
    moving = {configuration_, configure(joints.after(h / 2)), configure(joints.after(h))};
    moving->front().posture = model().arm->posture(joints);
  }

  const marine::Propulsion& propulsion = model().propulsion;
  const marine::Thrusts settled = settled_.cwiseProduct(working_);
  const Vec6 steady = propulsion.wrench(settled),
             fading = propulsion.wrench(truth_.thrusts) - steady;
  const double half_fade = propulsion.unsettled_share(h / 2);

  const Vec3 velocity_W = start.R_WB * start.nu_B.head<3>();
  const Flow first_flow = truth_.flow,
             last_flow = water().flow(start.p_W + h * velocity_W, end_time);
  const Flow middle_flow{(first_flow.velocity_W + last_flow.velocity_W) / 2,
                         (first_flow.acceleration_W + last_flow.acceleration_W) / 2};
  const bool near_surface = start.p_W.z() < world_->half_height + water().wave_reach();
  const double surface_z = near_surface ? -water().elevation(start.p_W, end_time - h / 2) : 0;
  const Vec3 tether_force = cable_ ? cable_->end_force() : tow_force_W_;
  const auto stage = [&](int index, double fade, const Flow& flow) {
    return Stage{moving ? (*moving)[index] : configuration_, steady + fade * fading, flow,
                 tether_force, surface_z};
  };
  const Stage middle = stage(1, half_fade, middle_flow);

  Vec6 arm_wrench = Vec6::Zero();
  const auto slope_after = [&](const Slope& slope, double time, const Stage& then) {
    const BodyState body = moved(start, slope, time);
    return slope_at(body, time * slope.turn, acceleration(body, then, arm_wrench));
  };
  const Stage first = stage(0, propulsion.unsettled_share(0), first_flow);
  const Slope k1 = slope_at(start, Vec3::Zero(), acceleration(start, first, arm_wrench));
  const Slope k2 = slope_after(k1, h / 2, middle);
  const Slope k3 = slope_after(k2, h / 2, middle);
  const Slope k4 = slope_after(k3, h, stage(2, square(half_fade), last_flow));

  const double error = h * (k3.nu - k2.nu).norm() / velocity_tolerance;
  const bool good = error <= 1 && k4.nu.allFinite();
  const double scale = error < 0.1 ? 2 : 0.9 / std::cbrt(error);
  if (!good) {
    wanted_step_ = h * (scale > 0.2 && scale < 1 ? scale : 0.2);
    return false;
  }
  wanted_step_ = std::min(world_->longest_step, std::max(wanted_step_, scale * h));

  const auto mean = [&](auto Slope::* part) {
    return ((k1.*part + 2 * (k2.*part + k3.*part) + k4.*part) / 6).eval();
  };
  truth_.body = moved(start, {mean(&Slope::position), mean(&Slope::turn), mean(&Slope::nu)}, h);
  truth_.nu_dot_B = k4.nu;
  truth_.flow = last_flow;
  truth_.thrusts = settled + square(half_fade) * (truth_.thrusts - settled);
  truth_.joints = joints.after(h);
  if (moving) configuration_ = moving->back();
  if (cable_) pull_tether(h);
  truth_.arm_wrench_B = arm_wrench - configuration_.arm_inertia * truth_.nu_dot_B;
  return true;
}

/// The cable sees the hull as a mass at its end, so that no stiffness can make the two unstable.
/// The hull then moves by what the cable's force differed from the one held over the step.
void Plant::pull_tether(double h) {
  BodyState& body = truth_.body;
  const Vec3& tow_point = model().tow_point;
  Eigen::Matrix<double, 6, 3> response;  // nu_dot per newton of force in W
  marine::EndMove move{
      body.position_of(tow_point), body.velocity_of(tow_point), {}, cable_->end_force()};
  for (int axis = 0; axis < 3; ++axis) {
    const Vec6 nu_dot =
        solve(configuration_.mass_factor, marine::wrench_of(body.R_WB.row(axis), tow_point));
    response.col(axis) = nu_dot;
    move.mobility.col(axis) = BodyState{body.p_W, body.R_WB, nu_dot}.velocity_of(tow_point);
  }
  const marine::EndShift shift = cable_->advance(water(), move, h);

  const Mat3 end_mass = move.mobility.inverse();
  const Vec6 nudge = response * (end_mass * shift.position);
  const Vec3 velocity_W = body.R_WB * body.nu_B.head<3>();
  const Vec6 kick = response * (end_mass * shift.velocity);
  body = moved(body, {Vec3::Zero(), nudge.tail<3>() / 2, kick}, 1);
  body.nu_B.head<3>() = body.R_WB.transpose() * velocity_W + kick.head<3>();
  body.p_W = move.position + shift.position - body.R_WB * tow_point;
  truth_.nu_dot_B += response * (cable_->end_force() - move.assumed_force);
  report_tether();
}

void Plant::report_tether() {
  truth_.tether_wrench_B =
      marine::wrench_of(truth_.body.R_WB.transpose() * cable_->end_force(), model().tow_point);
  truth_.tether_length = cable_->length();
  truth_.top_tension = cable_->top_force().norm();
  truth_.peak_tension = cable_->peak_tension();
}

std::vector<Vec3> Plant::tether_points(int count) const {
  return cable_ ? cable_->points(count) : std::vector<Vec3>();
}

std::vector<Vec3> Plant::arm_points() const {
  std::vector<Vec3> points;
  if (!model().arm) return points;
  const marine::Posture& posture = configuration_.posture;
  for (int i = 0; i < model().arm->count(); ++i)
    points.push_back(truth_.body.position_of(posture.parts[i].joint));
  points.push_back(truth_.body.position_of(posture.tip));
  return points;
}

}  // namespace truekeel::sim::rov
