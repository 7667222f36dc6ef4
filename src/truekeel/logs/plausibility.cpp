#include "truekeel/logs/plausibility.hpp"

#include "truekeel/core/rotation.hpp"
#include "truekeel/core/text.hpp"

namespace truekeel::logs {
namespace {

constexpr Nanos window_length = nanos_per_second / 4;

struct Band {
  double low, high;  ///< m/s^2
  std::string_view cause;
  std::string_view unit;
};

// The gravity of the Moon (1.62) and of Mars (3.71) lie in none of these. The first match counts.
constexpr std::array<Band, 6> wrong_gravity{{
    {0, 0.7, "near zero: gravity has been taken out, or the sensor is dead. Log the raw IMU", ""},
    {0.7, 1.25, "about 1 where gravity is 9.8 m/s^2: it is likely in g", "g"},
    {29, 35, "about 32 where gravity is 9.8 m/s^2: it is likely in ft/s^2", "ft/s^2"},
    {80, 115, "about 10 g: it is likely in m/s^2 and not in g", "m/s^2"},
    {800, 1200, "about 1000 where gravity is 9.8 m/s^2: it is likely in milli-g", "mg"},
    {25, HUGE_VAL, "far above gravity: it holds raw counts or made-up values", ""},
}};

}  // namespace

// Summing and weighing are apart so that the roots and divisions of many windows overlap.
void ImuPlausibility::add(const Stream& imu) {
  const Eigen::Map<const Eigen::Matrix<double, 6, Eigen::Dynamic>> rows(imu.values.data(), 6,
                                                                        std::ssize(imu.stamps));
  for (Eigen::Index i = 0; i < rows.cols();) {
    const auto is_inside = [&](Nanos start) {
      return static_cast<std::uint64_t>(imu.stamps[i] - start) < window_length;
    };
    if (open_.empty() || !is_inside(open_.back().start)) open_.push_back({imu.stamps[i]});
    Window& window = open_.back();
    Vec6 sum = Vec6::Zero();
    Eigen::Vector4d squares = Eigen::Vector4d::Zero();
    const Eigen::Index first = i;
    for (const Nanos start = window.start; i < rows.cols() && is_inside(start); ++i) {
      sum += rows.col(i);
      squares += rows.col(i).head<4>().cwiseAbs2();
    }
    if (is_possible(sum) && is_possible(squares)) {
      window.sum += sum;
      window.rate_squares += squares.head<3>().sum();
      window.samples += static_cast<double>(i - first);
    } else {
      window.add_possible(std::span(imu.values).subspan(6 * first, 6 * (i - first)));
    }
  }
  if (open_.empty()) return;
  for (const Window& window : std::span(open_).first(open_.size() - 1)) weigh(window);
  open_.erase(open_.begin(), open_.end() - 1);
}

void ImuPlausibility::Window::add_possible(std::span<const double> rows) {
  for (; !rows.empty(); rows = rows.subspan(6)) {
    const Eigen::Map<const Vec6> row(rows.data());
    if (!is_possible(row)) continue;
    sum += row;
    rate_squares += row.head<3>().squaredNorm();
    ++samples;
  }
}

void ImuPlausibility::finish() {
  for (const Window& window : std::exchange(open_, {})) weigh(window);
}

void ImuPlausibility::weigh(const Window& window) {
  if (window.samples == 0) return;
  ++windows_;
  samples_ += window.samples;
  accel_sum_ += window.sum.tail<3>();
  rate_squares_ += window.rate_squares;
  const Vec3 rate = window.sum.head<3>() / window.samples;
  const double force = window.sum.tail<3>().norm();
  const double gravity = force / window.samples;
  const Vec3 up = window.sum.tail<3>() * (force > 0 ? 1 / force : 0);
  const auto* band = std::ranges::find_if(
      wrong_gravity, [&](const Band& b) { return gravity >= b.low && gravity <= b.high; });
  if (band != wrong_gravity.end()) ++in_band_[band - wrong_gravity.begin()];

  const Nanos step = window.start - before_.start;
  if (windows_ > 1 && step > 0 && step < 2 * window_length) {
    const double step_s = static_cast<double>(step) * 1e-9;
    gyro_tilts_ += (rate + before_.rate).cross(up).norm() / 2 * step_s;
    tilted_s_ += step_s;
    accel_tilts_ += (up - before_.up).norm();
  }
  before_ = {window.start, rate, up};
}

std::optional<Contradiction> ImuPlausibility::accelerometer() const {
  for (std::size_t i = 0; i < in_band_.size(); ++i) {
    if (2 * in_band_[i] <= windows_) continue;
    const Band& band = wrong_gravity[i];
    const std::string fix = band.unit.empty() ? "" : ". Give --units " + std::string(band.unit);
    return Contradiction{"the accelerometer reads " + std::string(band.cause) + fix, !fix.empty()};
  }
  return std::nullopt;
}

std::optional<Contradiction> ImuPlausibility::gyro() const {
  // A gyro in deg/s claims tilts that gravity never shows, or shakes wildly while gravity stays.
  const double rms = std::sqrt(rate_squares_ / std::max(samples_, 1.0));
  const bool unseen_tilts = rms > 1 && gyro_tilts_ > 3 * accel_tilts_;
  const bool wild = rms > 2.5 && accel_tilts_ <= tilted_s_ * rms / 8;
  if (!unseen_tilts && !wild) return std::nullopt;
  return Contradiction{"the gyro reads " + rounded_text(rms, 3) +
                       " rad/s RMS, which the accelerometer does not bear out: it is likely in "
                       "deg/s. Give --units deg/s, or --units rad/s if it really turned so"};
}

std::optional<Contradiction> check_attitude(const Stream& attitude, bool first_block) {
  constexpr double full_turn = 2 * pi + 0.01;
  for (std::size_t i = 0; i < attitude.size(); ++i) {
    const bool may_be_unwrapped = i > 0 || !first_block;
    if (std::abs(attitude.at(i, 0)) > full_turn || std::abs(attitude.at(i, 1)) > full_turn / 4 ||
        (std::abs(attitude.at(i, 2)) > full_turn && !may_be_unwrapped)) {
      return Contradiction{
          "roll, pitch and yaw are too large for radians: they are likely in degrees. Give "
          "--units deg"};
    }
  }
  return std::nullopt;
}

}  // namespace truekeel::logs
