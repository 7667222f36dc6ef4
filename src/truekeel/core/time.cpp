#include "truekeel/core/time.hpp"

#include <chrono>
#include <ctime>

namespace truekeel {

double thread_cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + to_seconds(now.tv_nsec);
}

Nanos steady_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace truekeel
