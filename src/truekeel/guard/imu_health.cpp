#include "truekeel/guard/imu_health.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/guard/conditioner.hpp"

namespace truekeel::guard {
namespace {

// Under the narrowest ranges that IMUs offer, 125 deg/s and 2 g, and over any steady driving.
constexpr double least_gyro_range = 2;
constexpr double least_accel_range = 15;

constexpr double invalid_limit = 2.5;  // Three in a row, or more than one sample in five.
constexpr int fewest_repeats = 3;

}  // namespace

void ImuHealth::push(const ImuSample& raw) {
  const bool valid = is_valid(raw);
  invalid_ = std::clamp(invalid_ + (valid ? -0.25 : 1), 0.0, 2 * invalid_limit);
  fault_ = invalid_ > invalid_limit ? Reason::imu_invalid : Reason::none;
  if (!valid) return;

  const std::array<double, 6> values = raw.row();
  bool frozen = true;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Plateau& plateau = plateaus_[i];
    if (values[i] == plateau.value && raw.stamp >= plateau.since) {
      plateau.repeats = std::min(plateau.repeats + 1, fewest_repeats);
    } else {
      plateau = {values[i], raw.stamp, 0};
    }
    const double lasted =
        plateau.repeats == fewest_repeats ? to_seconds(raw.stamp - plateau.since) : 0;
    frozen = frozen && lasted >= settings_.frozen;
    if (lasted >= settings_.saturated &&
        std::abs(values[i]) >= (i < 3 ? least_gyro_range : least_accel_range)) {
      fault_ = Reason::imu_saturated;
    }
  }
  if (frozen) fault_ = Reason::imu_frozen;
}

}  // namespace truekeel::guard
