#include "truekeel/marine/thruster.hpp"

#include "truekeel/marine/curve.hpp"

namespace truekeel::marine {

double ThrusterType::thrust_at(double command) const {
  return interpolate(commands, thrusts, command);
}

double ThrusterType::command_for(double thrust) const {
  return thrust == 0 ? 0 : interpolate(thrusts, commands, thrust);
}

void ThrusterType::declare(Fields& f) {
  f.numbers("commands", commands, "", {-1, 1}, "The thrust curve's commands, rising from -1 to 1");
  f.numbers("thrusts", thrusts, "N", {-1e5, 1e5}, "Thrust as installed, at each command");
  f.number("dead_band", dead_band, "N", {0, 1e4}, "A smaller demand gives no thrust");
  f.number("lag", lag, "s", {0, 5}, "Time constant with which thrust follows the demand");
  f.number("delay", delay, "s", {0, 1}, "Time before a demand starts to act");
  f.required({"thrusts"});
  if (!f.reading()) return;

  const bool spans = commands.size() >= 2 && commands.front() == -1 && commands.back() == 1;
  f.require(spans && rises(commands), "commands", "must rise from -1 to 1");
  f.require(thrusts.size() == commands.size(), "thrusts",
            "must hold one number for each of 'commands', which is [-1, 1] unless given");
  if (!spans || thrusts.size() != commands.size()) return;
  f.require(std::ranges::is_sorted(thrusts), "thrusts",
            "must never fall as the command rises; smooth out dips in a measured curve");
  f.require(thrusts.front() <= 0 && thrusts.back() > 0, "thrusts",
            "must run from reverse thrust (negative, or zero) to forward thrust");
  f.require(commands.size() == 2 || std::abs(thrust_at(0)) <= dead_band + 1e-9, "thrusts",
            "must be zero at a command of zero");
  f.require(dead_band < thrusts.back(), "dead_band", "must be less than full thrust");
  if (commands.size() == 2) {
    // Unequal limits are two slopes that meet at rest.
    commands.insert(commands.begin() + 1, 0);
    thrusts.insert(thrusts.begin() + 1, 0);
  }
}

void Thruster::declare(Fields& f) {
  f.numbers("position", position, "m", {-10, 10}, "Forward, right, down");
  f.numbers("direction", direction, "", {-1e3, 1e3},
            "Of the force on the hull under a positive demand; any length");
  f.number("scale", scale, "", {0.01, 100}, "Size against the thrust curve and dead band");
  f.number("efficiency", efficiency, "", {0, 2}, "Thrust delivered over thrust demanded");
  f.required({"position", "direction"});
  f.require(direction.norm() > 1e-6, "direction", "must not be zero");
}

Propulsion::Propulsion(const ThrusterType& type, std::span<const Thruster> thrusters)
    : matrix_(6, thrusters.size()), lag_(type.lag), delay_(type.delay) {
  Thrusts scales(count());
  for (int i = 0; i < count(); ++i) {
    const Thruster& one = thrusters[i];
    matrix_.col(i) = wrench_of(one.efficiency * one.direction.normalized(), one.position);
    scales[i] = one.scale;
  }
  lowest_ = type.thrusts.front() * scales;
  highest_ = type.thrusts.back() * scales;
  dead_band_ = type.dead_band * scales;
}

Vec6 Propulsion::wrench(const Thrusts& thrusts) const {
  Vec6 sum = Vec6::Zero();
  for (int i = 0; i < count(); ++i) sum += thrusts[i] * matrix_.col(i);
  return sum;
}

Thrusts Propulsion::settled(const Thrusts& demand) const {
  Thrusts result(count());
  for (int i = 0; i < count(); ++i) {
    const bool idle = std::abs(demand[i]) < dead_band_[i];
    result[i] = idle ? 0 : std::clamp(demand[i], lowest_[i], highest_[i]);
  }
  return result;
}

double Propulsion::unsettled_share(double time) const {
  return lag_ > 0 ? std::exp(-time / lag_) : 0;
}

Thrusts Propulsion::advanced(const Thrusts& thrusts, const Thrusts& demand, double dt) const {
  const Thrusts target = settled(demand);
  return target + unsettled_share(dt) * (thrusts - target);
}

}  // namespace truekeel::marine
