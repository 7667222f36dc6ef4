#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>

#include "truekeel/guard/vehicle.hpp"

namespace truekeel::guard {

struct Model;

/// Stored and published only as `reason_text`. Faults come last, from `imu_silent` on.
enum class Reason : std::uint8_t {
  none,
  starting,
  left_edge,
  right_edge,
  front_edge,
  rear_edge,
  tilt,
  drop_ahead,
  drop_behind,
  surprise,
  tip_predicted,
  custom,
  imu_silent,
  imu_frozen,
  imu_saturated,
  imu_invalid,
  imu_contradicts,
  gyro_dead,
  gyro_reversed,
  gyro_too_small,
  range_silent,
  joints_silent,
  no_score,
};

/// A few words for an operator, such as "tipping left".
std::string_view reason_text(Reason reason);

inline constexpr double not_known = std::numeric_limits<double>::quiet_NaN();
inline constexpr double no_concern = -std::numeric_limits<double>::infinity();

/// What the guard knows at one tick of its fixed rate. Vectors are in the body frame.
struct Observation {
  ImuSample imu;
  double dt = 0;
  Vec3 up = Vec3::UnitZ();
  double roll = 0;                ///< Positive with the left side up.
  double pitch = 0;               ///< Positive with the nose up, which is against the gyro's y.
  Vec3 fast_rate = Vec3::Zero();  ///< The gyro, low-passed.
  Vec3 slow_rate = Vec3::Zero();
  bool settled = false;                     ///< Whether the attitude can be trusted yet.
  double roughness = 0;                     ///< Recent vibration, in m/s^2.
  double speed = not_known;                 ///< Forward, as last commanded.
  EdgeAngles limits;                        ///< The static tip angles with the arm where it is.
  std::array<double, most_beams> ranges{};  ///< NaN unless read since the tick before.
};

struct Score {
  /// Higher is worse. NaN if there is none, which from a plug-in stops the rover once the attitude
  /// has settled: one with nothing to say gives `no_concern`.
  double value = not_known;
  Reason reason = Reason::custom;
};

/// Gives a score and a reason; only `Guard` thresholds, latches and acts. The built-in ones do not
/// allocate or throw after construction.
class Detector {
 public:
  virtual ~Detector() = default;

  virtual Score update(const Observation& now) = 0;
  /// Forgets the past: the next observation does not follow the last.
  virtual void restart() {}
  /// With its state, for a snapshot of the guard.
  virtual std::unique_ptr<Detector> clone() const = 0;
};

/// Derive from Copyable<Self> to have `clone` written for you.
template <class Self>
class Copyable : public Detector {  // NOLINT(bugprone-crtp-constructor-accessibility)
 public:
  std::unique_ptr<Detector> clone() const override {
    return std::make_unique<Self>(static_cast<const Self&>(*this));
  }
};

/// Where calibration may put a detector's threshold.
struct Bounds {
  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::max();
  bool follows_terrain = false;
  /// For a limit known only from driving: it stays this far above the highest score seen, as long
  /// as that leaves it under `headroom_until`.
  double headroom = 0;
  double headroom_until = 0;
};

/// One row of the table of detectors.
struct DetectorKind {
  std::string_view name;
  std::string_view unit;  ///< Of the score.
  /// Null if the model lacks what it needs. The model outlives the detector.
  std::unique_ptr<Detector> (*make)(const Model& model);
  Bounds (*bounds)(const Model& model) = [](const Model&) { return Bounds{}; };
};

std::span<const DetectorKind> detector_kinds();

/// Of that detector's score. Empty for a plug-in.
std::string_view unit_of(std::string_view detector);

/// Null if there is no such detector, or the model lacks what it needs.
std::unique_ptr<Detector> make_detector(std::string_view name, const Model& model);

}  // namespace truekeel::guard
