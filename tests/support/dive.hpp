#pragma once

#include <array>
#include <deque>
#include <functional>
#include <vector>

#include "truekeel/files/settings.hpp"
#include "truekeel/pilot/allocation.hpp"
#include "truekeel/pilot/navigator.hpp"
#include "truekeel/sim/rov/plant.hpp"
#include "truekeel/sim/rov/sensors.hpp"

// A dive that is flown once, on the truth, and then sensed and navigated in any number of ways.
namespace truekeel::test {

class Dive {
 public:
  static constexpr double period = 0.05;
  static constexpr int readings_per_step = 3;

  struct Moment {
    std::array<sim::rov::SensedTruth, readings_per_step> since_last;
    Vec6 thrust;  ///< The mean since the last step, as the nominal model has it.
    const sim::rov::SensedTruth& truth() const { return since_last.back(); }
  };
  using Watch = std::function<void(const sim::rov::SensedTruth&, const pilot::Estimate&)>;

  /// A figure of eight of 6 by 4 m, nose first, at 0.05 to 0.5 m/s, rising and sinking.
  Dive(const std::string& vehicle_name, const std::string& sea_name, double seconds,
       std::uint64_t seed)
      : vehicle(files::load<marine::Vehicle>(vehicle_name)),
        sea_(files::load<marine::Sea>(sea_name)),
        model_(vehicle, sea_.density) {
    sim::rov::Plant plant(marine::with_model_error(vehicle, sea_.model_error, seed), sea_, seed,
                          {place(0), {0, 0, heading(0)}});
    const pilot::Allocator allocator(model_.propulsion);
    const double dt = period / readings_per_step;
    marine::Thrusts modelled = marine::Thrusts::Zero(model_.propulsion.count());
    std::deque<marine::Thrusts> delayed(std::lround(model_.propulsion.delay() / dt), modelled);
    for (int step = 0; step < std::lround(seconds / period); ++step) {
      const marine::Thrusts demand = allocator.allocate(steer(plant.truth())).thrusts;
      Moment& moment = moments.emplace_back(Moment{.thrust = Vec6::Zero()});
      for (sim::rov::SensedTruth& sensed : moment.since_last) {
        plant.step(demand, dt);
        delayed.push_back(demand);
        const marine::Thrusts next = model_.propulsion.advanced(modelled, delayed.front(), dt);
        delayed.pop_front();
        moment.thrust += model_.propulsion.wrench(modelled + next) / (2 * readings_per_step);
        modelled = next;
        sensed = sim::rov::sensed_truth(plant);
      }
    }
  }

  /// The samples that arrive during one step.
  std::vector<pilot::Measurement> sense(sim::rov::Sensors& sensors, std::size_t step) const {
    std::vector<pilot::Measurement> arrived;
    for (int i = 0; i < readings_per_step; ++i) {
      const Nanos now = time_of(step) - to_nanos(period * (1 - (i + 1.0) / readings_per_step));
      for (const auto& each : sensors.sample(now, moments[step].since_last[i]))
        arrived.push_back(each);
    }
    return arrived;
  }

  Vec6 applied(std::size_t step, const pilot::Estimate& before) const {
    const marine::BodyState body{before.p_W, before.R_WB, before.nu};
    const marine::Joints still = marine::Joints::Zero(model_.stowed().size());
    const marine::Flow flow{before.current_W + before.wave.velocity_W, before.wave.acceleration_W};
    return moments[step].thrust + model_.tether_wrench(body, before.current_W) +
           model_.arm_wrench(body.R_WB, body.nu_B, {model_.stowed(), still, still}, flow);
  }

  pilot::Navigator navigator(const pilot::NavigatorSettings& settings = {}) const {
    marine::Vehicle believed = vehicle;
    believed.hull.net_buoyancy = 0;
    pilot::Navigator made(settings, believed, sea_.density);
    made.reset(place(0).head<2>());
    return made;
  }

  /// With a `noise_seed`, the same sensors make different noise.
  pilot::Calibration navigate(std::uint64_t sensor_seed, const Watch& watch,
                              std::optional<std::uint64_t> noise_seed = {}) const {
    sim::rov::Sensors sensors(vehicle.sensors, faults, sensor_seed, noise_seed);
    pilot::Navigator filter = navigator(navigation);
    for (std::size_t step = 0; step < moments.size(); ++step) {
      for (const pilot::Measurement& each : sense(sensors, step)) filter.push(each);
      watch(moments[step].truth(), filter.step(time_of(step), applied(step, filter.estimate())));
    }
    return filter.calibration();
  }

  static Nanos time_of(std::size_t step) { return to_nanos(period) * (step + 1); }

  marine::Vehicle vehicle;  ///< Its sensors may be changed after the flight.
  sim::rov::SensorFaults faults;
  pilot::NavigatorSettings navigation;
  std::vector<Moment> moments;

 private:
  static Vec3 place(double time) {
    const double phase = 0.06 * (time - 4 * std::sin(time / 5));
    return {3 * std::sin(phase), 2 * std::sin(2 * phase), 2.5 + 0.7 * std::sin(1.3 * phase)};
  }
  static Vec3 velocity(double time) { return (place(time + 0.01) - place(time - 0.01)) / 0.02; }
  static double heading(double time) { return std::atan2(velocity(time).y(), velocity(time).x()); }

  Vec6 steer(const sim::rov::Truth& truth) {
    const auto& [p_W, R_WB, nu] = truth.body;
    const Vec3 rpy = rpy_from_rotation(R_WB);
    const Vec3 miss_W = place(truth.time) - p_W;
    miss_sum_W_ += period * miss_W;
    const Vec3 wanted_W = velocity(truth.time) + miss_W + 0.3 * miss_sum_W_;
    const Vec3 turn(-rpy.x(), -rpy.y(), wrap_angle(heading(truth.time) - rpy.z()));
    const Vec6 wanted = marine::stacked(R_WB.transpose() * wanted_W, 1.5 * turn);
    const Vec6 gain = marine::stacked(Vec3::Constant(2), Vec3::Constant(4));
    return model_.hull.mass().diagonal().cwiseProduct(gain).cwiseProduct(wanted - nu) +
           vehicle.hull.linear_damping.cwiseProduct(wanted);
  }

  marine::Sea sea_;
  marine::Model model_;
  Vec3 miss_sum_W_ = Vec3::Zero();
};

}  // namespace truekeel::test
