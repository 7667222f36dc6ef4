#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/trace.hpp"

namespace truekeel::logs {

/// False for NaN and infinity, and for values that would overflow a sum.
template <class Values>
bool is_possible(const Values& values) {
  return values.squaredNorm() < 1e100;
}

struct Contradiction {
  std::string text;
  bool fixable = true;  ///< By the option that the text names.
};

/// Weighs a whole log of an IMU against its units, from means over quarter seconds.
class ImuPlausibility {
 public:
  void add(const Stream& imu);
  /// Call once, after the last block.
  void finish();

  std::optional<Contradiction> accelerometer() const;
  std::optional<Contradiction> gyro() const;
  Vec3 mean_accel() const { return accel_sum_ / std::max(samples_, 1.0); }

 private:
  struct Window {
    Nanos start = 0;
    double samples = 0;
    Vec6 sum = Vec6::Zero();
    double rate_squares = 0;

    void add_possible(std::span<const double> rows);
  };

  struct ClosedWindow {
    Nanos start = 0;
    Vec3 rate = Vec3::Zero();
    Vec3 up = Vec3::Zero();
  };

  void weigh(const Window& window);

  std::vector<Window> open_;  ///< Between calls, only the last, which the next block may go on.
  ClosedWindow before_;
  double samples_ = 0;
  Vec3 accel_sum_ = Vec3::Zero();
  std::size_t windows_ = 0;
  std::array<std::size_t, 6> in_band_{};  ///< Windows in each band of wrong gravity.
  double rate_squares_ = 0;
  double gyro_tilts_ = 0;   ///< rad, summed from window to window
  double accel_tilts_ = 0;  ///< The same as the accelerometer saw it.
  double tilted_s_ = 0;     ///< The time that both cover.
};

/// For angles in degrees that were taken for radians.
std::optional<Contradiction> check_attitude(const Stream& attitude, bool first_block);

}  // namespace truekeel::logs
