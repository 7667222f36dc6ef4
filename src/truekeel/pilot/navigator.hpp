#pragma once

#include <memory>

#include "truekeel/pilot/estimate.hpp"
#include "truekeel/pilot/measurements.hpp"
#include "truekeel/pilot/navigation/settings.hpp"

namespace truekeel::marine {
struct Vehicle;
}

namespace truekeel::pilot {

/// An extended Kalman filter on the hull's own dynamics. After construction it does not allocate or
/// throw, and it ignores samples that are not finite, repeated, or too old. Its position follows
/// the filter's smoothly, within 3 cm.
class Navigator {
 public:
  Navigator(const NavigatorSettings& settings, const marine::Vehicle& model, double water_density);
  Navigator(Navigator&&) noexcept;
  Navigator& operator=(Navigator&&) noexcept;
  ~Navigator();

  /// Samples may come late and in any order. Joint samples are not for the navigator.
  void push(const Measurement& measurement);
  /// `applied` is the mean wrench since the last step, in body axes, of all that the caller models
  /// apart from the bare hull: thrusters after their lag and delay, tether and arm.
  const Estimate& step(Nanos now, const Vec6& applied);
  /// Forgets everything. Dead reckoning starts again from this north and east.
  void reset(const Vec2& start_W = Vec2::Zero());

  const Estimate& estimate() const;
  /// The sensors' constant errors, as far as this dive has shown them.
  Calibration calibration() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace truekeel::pilot
