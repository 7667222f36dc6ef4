// A 100 Hz control loop with a guard in it. The rover is a toy that leans further with every metre.
#include <cmath>
#include <iostream>
#include <truekeel/guard/guard.hpp>

using namespace truekeel;

struct ToyRover {
  static constexpr double lean_per_metre = 0.3;
  double roll = 0;
  double speed = 0;

  guard::ImuSample read_imu(Nanos now) const {
    const double vibration = 0.3 * std::sin(90 * to_seconds(now));
    return {now,
            {lean_per_metre * speed, 0, 0},
            {0, 9.81 * std::sin(roll), 9.81 * std::cos(roll) + vibration}};
  }

  void drive(const guard::Velocity& velocity, double dt) {
    speed = velocity.forward;
    roll += lean_per_metre * speed * dt;
  }
};

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: guard_loop GUARD_FILE\n";
    return 2;
  }
  guard::Guard guard(guard::load_model(argv[1]));
  ToyRover rover;

  // On a robot, `now` is steady_now() and the IMU's samples carry their own stamps.
  for (Nanos now = 0; now < to_nanos(30); now += to_nanos(0.01)) {
    guard.push(rover.read_imu(now));
    guard.step(now);
    rover.drive(guard.gate({.forward = 0.6}), 0.01);
  }

  const guard::Verdict& verdict = guard.verdict();
  std::cout << level_text(verdict.level) << ": " << reason_text(verdict.reason) << ", at a roll of "
            << degrees(rover.roll) << " degrees\n";
  return verdict.level == guard::Level::stop && rover.roll < radians(45) ? 0 : 1;
}
