#pragma once

#include <optional>

#include "truekeel/core/time.hpp"

namespace truekeel::live {

/// Puts another device's stamps on our clock. The quickest message so far is taken to have come at
/// once, so one that was held up keeps its true age.
class RemoteClock {
 public:
  Nanos local(Nanos remote, Nanos now);
  /// How often the device's clock has gone back for good, as it does at a reboot.
  int restarts() const { return restarts_; }

 private:
  std::optional<Nanos> offset_, late_since_;
  Nanos last_heard_ = 0;
  int restarts_ = 0;
};

}  // namespace truekeel::live
