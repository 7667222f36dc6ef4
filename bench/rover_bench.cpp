// CPU seconds for each simulated second of the rover's loop, and of MuJoCo alone on the same
// scenes.
#include <iostream>

#include "truekeel/files/json.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/sim/rover/recording.hpp"
#include "truekeel/sim/rover/reference_plant.hpp"

namespace truekeel::sim::rover {
namespace {

double cpu_seconds(const auto& work) {
  const double start = thread_cpu_seconds();
  work();
  return thread_cpu_seconds() - start;
}

Value measure() {
  constexpr int samples = 1500;
  constexpr int seeds = 12;
  Scenario scenario{files::load<Rover>("asguard")};
  scenario.driver.speed = 0.5;
  const auto model = std::make_shared<guard::Model>(
      guard::Model{.vehicle = scenario.rover.vehicle, .thresholds = {{"margin", 0}}});
  const double radius = scenario.rover.rolling_radius();
  double loop = 0;
  double plant = 0;
  double mujoco = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    Drive drive(scenario, seed);
    const Drive::Snapshot start = drive.snapshot();
    ReferencePlant reference(drive.plant(), 10);
    guard::Guard guard(model, "margin");
    Referee referee(drive);
    std::vector<std::array<double, 2>> rim_speeds;
    loop += cpu_seconds([&] {
      for (int i = 0; i < samples; ++i) {
        feed(guard, drive.sample());
        referee.watch(drive.sample(), false);
        drive.step(drive.sample().wanted);
        rim_speeds.push_back(drive.rim_speeds());
      }
    });
    drive.restore(start);
    plant += cpu_seconds([&] {
      for (const auto& speeds : rim_speeds) drive.plant().step({speeds});
    });
    mujoco += cpu_seconds([&] {
      for (const auto& [left, right] : rim_speeds) reference.step({left / radius, right / radius});
    });
  }
  const double simulated = seeds * samples * sample_period;
  return Value::table(
      {{"loop", loop / simulated}, {"plant", plant / simulated}, {"mujoco", mujoco / simulated}});
}

}  // namespace
}  // namespace truekeel::sim::rover

int main() { std::cout << truekeel::files::json_text(truekeel::sim::rover::measure()) << '\n'; }
