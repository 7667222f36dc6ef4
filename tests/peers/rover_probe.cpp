// The simulated rover with no guard of its own: rover_probe SCENARIO SEED. It prints one sample as
// "stamp wx wy wz ax ay az wanted_forward wanted_turn tilt", then reads "forward turn".
#include <iostream>

#include "truekeel/files/settings.hpp"
#include "truekeel/sim/rover/drive.hpp"

int main(int /*argc*/, char** argv) {
  using namespace truekeel;
  Value table = files::layered(argv[1]);
  table.erase("kind");
  sim::rover::Drive drive(files::load<sim::rover::Scenario>(table), std::stoull(argv[2]));
  for (guard::Velocity command;; drive.step(command)) {
    const sim::rover::Sample& sample = drive.sample();
    std::cout << sample.imu.stamp;
    for (const double value : sample.imu.row()) std::cout << ' ' << value;
    std::cout << ' ' << sample.wanted.forward << ' ' << sample.wanted.turn << ' '
              << sample.pose.tilt() << '\n';
    if (!(std::cin >> command.forward >> command.turn)) return 0;
  }
}
