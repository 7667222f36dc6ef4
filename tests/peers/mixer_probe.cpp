// Reads eight MOT_n_DIRECTION, then rows of six RC channels; prints each row's eight pulse widths.
#include <array>
#include <iostream>

#include "truekeel/files/settings.hpp"
#include "truekeel/pilot/ardusub_mixer.hpp"

int main() {
  using namespace truekeel;
  const pilot::ArduSubMixer mixer(files::load<marine::Vehicle>("bluerov2-heavy"));
  std::array<double, 8> directions{};
  for (double& direction : directions) std::cin >> direction;
  for (pilot::RcChannels rc{}; std::cin >> rc[0] >> rc[1] >> rc[2] >> rc[3] >> rc[4] >> rc[5];) {
    const pilot::MotorOutputs outputs = mixer.mix(rc);
    for (int i = 0; i < 8; ++i) std::cout << 1500 + 400 * directions[i] * outputs[i] << ' ';
    std::cout << '\n';
  }
}
