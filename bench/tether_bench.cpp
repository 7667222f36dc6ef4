// tether_bench SETTINGS: the least CPU time per simulated second of an untraced run, start
// included.

#include <algorithm>
#include <cstdio>

#include "truekeel/commands/simulator.hpp"
#include "truekeel/files/settings.hpp"

using namespace truekeel;

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const Value settings = files::layered(arguments[1]);
  const study::Task task = commands::simulator_for(settings).task;
  double least = INFINITY;
  for (int repeat = 0; repeat < 10; ++repeat) {
    const double started = thread_cpu_seconds();
    const double simulated_s = task.run(settings, 0, false).simulated_s;
    least = std::min(least, (thread_cpu_seconds() - started) / simulated_s);
  }
  std::printf("%g\n", least);
}
