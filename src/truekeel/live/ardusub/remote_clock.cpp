#include "truekeel/live/ardusub/remote_clock.hpp"

#include <algorithm>

namespace truekeel::live {

Nanos RemoteClock::local(Nanos remote, Nanos now) {
  constexpr Nanos latest_stamp = 4'000'000'000 * nanos_per_second;
  constexpr Nanos drift_divisor = 2000;  // Two crystals differ by far less than one part in this.
  remote = std::clamp<Nanos>(remote, 0, latest_stamp);
  const Nanos seen = now - remote;
  offset_ = offset_ ? std::min(seen, *offset_ + (now - last_heard_) / drift_divisor) : seen;
  last_heard_ = now;

  if (seen - *offset_ < nanos_per_second) {
    late_since_.reset();
  } else if (!late_since_) {
    late_since_ = now;
  } else if (now - *late_since_ > nanos_per_second / 2) {
    offset_ = seen;
    late_since_.reset();
    ++restarts_;
  }
  return remote + *offset_;
}

}  // namespace truekeel::live
