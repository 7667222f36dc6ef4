// A 20 Hz control loop with a pilot in it: hold here, then move one metre ahead. The vehicle is a
// toy that can only slide.
#include <iostream>
#include <truekeel/core/random.hpp>
#include <truekeel/files/settings.hpp>
#include <truekeel/pilot/pilot.hpp>

using namespace truekeel;

struct ToyVehicle {
  marine::HullModel hull;
  Vec3 position{0, 0, 3};
  Vec6 velocity = Vec6::Zero();

  void push_with(const Vec6& wrench, double dt) {
    const Vec6 total = wrench + hull.wrench(Mat3::Identity(), velocity);
    velocity.head<3>() += dt * total.cwiseQuotient(hull.mass().diagonal()).head<3>();
    position += dt * velocity.head<3>();
  }
};

int main() {
  const auto vehicle = files::load<marine::Vehicle>("bluerov2-heavy");
  pilot::Pilot pilot({}, vehicle);
  ToyVehicle toy{marine::HullModel(vehicle.hull)};
  Random noise;

  for (Nanos now = 0; now < to_nanos(40); now += to_nanos(0.05)) {
    pilot.push(pilot::AttitudeSample{now, Vec3::Zero()});
    pilot.push(pilot::DepthSample{now, toy.position.z()});
    pilot.push(pilot::DvlSample{now, toy.velocity.head<3>().array() + noise.normal(0, 0.001)});
    if (now == to_nanos(1)) pilot.hold_here();
    if (now == to_nanos(5)) pilot.nudge({1, 0, 0});

    // A real vehicle takes `output.thrusts`, one force for each thruster.
    const pilot::Output& output = pilot.step(now);
    toy.push_with(output.wrench, 0.05);
  }

  std::cout << status_name(pilot.output().status) << ", " << toy.position.x() << " m ahead\n";
  return std::abs(toy.position.x() - 1) < 0.1 ? 0 : 1;
}
