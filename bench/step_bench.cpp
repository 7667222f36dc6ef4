// The CPU time of one cycle of a guard and of a pilot, for comparison with python_calls.py.
#include <cmath>
#include <iostream>

#include "truekeel/commands/plug_ins.hpp"
#include "truekeel/commands/rov/pilot_setup.hpp"
#include "truekeel/files/json.hpp"

namespace truekeel {
namespace {

constexpr int cycles = 20000;

template <class Cycle>
double least_microseconds(Cycle cycle) {
  double least = INFINITY;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const double started = thread_cpu_seconds();
    for (int i = 0; i < cycles; ++i) cycle(repeat * cycles + i);
    least = std::min(least, thread_cpu_seconds() - started);
  }
  return 1e6 * least / cycles;
}

Value measure(const files::Path& guard_file) {
  guard::Guard guard = commands::make_guard(guard::load_model(guard_file), "forecast");
  const double guard_us = least_microseconds([&](Nanos i) {
    const double wobble = 1e-3 * static_cast<double>(i % 7);
    guard.push(guard::ImuSample{i * 10'000'000, {wobble, 0, 0}, {0, wobble, 9.8}});
    guard.step(i * 10'000'000);
  });
  pilot::Pilot pilot = commands::make_pilot(commands::choose("arm-hold", {}, "sarwnn"));
  const double pilot_us = least_microseconds([&](Nanos i) {
    const Nanos now = i * 50'000'000;
    pilot.push(pilot::AttitudeSample{now, Vec3::Zero()});
    pilot.push(pilot::DepthSample{now, 3});
    pilot.push(pilot::DvlSample{now, {1e-3 * static_cast<double>(i % 3 - 1), 1e-4, 0}});
    pilot.step(now);
  });
  return Value::table({{"guard", guard_us}, {"pilot", pilot_us}});
}

}  // namespace
}  // namespace truekeel

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::cout << truekeel::files::json_text(truekeel::measure(argv[1])) << '\n';
}
