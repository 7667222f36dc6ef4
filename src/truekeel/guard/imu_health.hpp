#pragma once

#include <array>

#include "truekeel/guard/detector.hpp"
#include "truekeel/guard/settings.hpp"

namespace truekeel::guard {

/// Tells from the raw samples whether the IMU is frozen, saturated or giving nonsense.
class ImuHealth {
 public:
  explicit ImuHealth(const FaultSettings& settings) : settings_(settings) {}

  void push(const ImuSample& raw);
  Reason fault() const { return fault_; }
  /// Until the next sample.
  void forgive() { fault_ = Reason::none; }

 private:
  /// How long a value has stayed exactly the same.
  struct Plateau {
    double value = not_known;
    Nanos since = 0;
    int repeats = 0;
  };

  FaultSettings settings_;
  std::array<Plateau, 6> plateaus_;
  double invalid_ = 0;
  Reason fault_ = Reason::none;
};

}  // namespace truekeel::guard
