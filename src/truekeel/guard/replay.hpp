#pragma once

#include <functional>

#include "truekeel/core/trace.hpp"
#include "truekeel/guard/guard.hpp"

// A recorded run is a trace with these streams, of which only the first must be there:
//   "imu"      wx, wy, wz, ax, ay, az in the sensor's frame
//   "ranges"   one channel for each of the vehicle's beams, in order; NaN where it was not read
//   "joints"   one channel for each of its arm's joints, in order
//   "command"  the forward speed and the turn rate sent to the base
namespace truekeel::guard {

/// Row `i` of a stream whose first six channels are the IMU's.
ImuSample imu_sample(const Stream& imu, std::size_t i);

/// Pushes a run, or one block of it, in time order, and steps after each IMU sample on the run's
/// own clock. Other measurements go before an IMU sample of the same stamp.
void replay(const Trace& run, Guard& guard, const std::function<void(Nanos)>& after_step = {});

/// Turns alarms into stops: after one, the next counts only once all has been clear for a while.
class Rearming {
 public:
  static constexpr Nanos clear_time = 5 * nanos_per_second;

  /// Whether a new stop begins now.
  bool update(Nanos now, bool alarmed);
  bool armed() const { return !last_alarm_; }

 private:
  std::optional<Nanos> last_alarm_;
};

}  // namespace truekeel::guard
