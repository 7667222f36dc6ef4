#include <algorithm>
#include <array>

#include "truekeel/guard/detector.hpp"
#include "truekeel/guard/forecast.hpp"
#include "truekeel/guard/learned.hpp"
#include "truekeel/guard/look_ahead.hpp"
#include "truekeel/guard/margin.hpp"

namespace truekeel::guard {

std::span<const DetectorKind> detector_kinds() {
  static constexpr std::array kinds{
      DetectorKind{"forecast", "rad/s", make_forecast},
      DetectorKind{"terrain-forecast", "rad/s", make_forecast,
                   [](const Model&) { return Bounds{.follows_terrain = true}; }},
      DetectorKind{"tilt", "rad", make_tilt, tilt_bounds},
      DetectorKind{"margin", "rad", make_margin, margin_bounds},
      DetectorKind{"look-ahead", "m", make_look_ahead, look_ahead_bounds},
      DetectorKind{learned_name, "", make_learned},
  };
  return kinds;
}

std::string_view unit_of(std::string_view detector) {
  const auto kinds = detector_kinds();
  const auto kind = std::ranges::find(kinds, detector, &DetectorKind::name);
  return kind == kinds.end() ? "" : kind->unit;
}

std::unique_ptr<Detector> make_detector(std::string_view name, const Model& model) {
  const auto kinds = detector_kinds();
  const auto kind = std::ranges::find(kinds, name, &DetectorKind::name);
  return kind == kinds.end() ? nullptr : kind->make(model);
}

std::string_view reason_text(Reason reason) {
  switch (reason) {
    case Reason::none:
      return "none";
    case Reason::starting:
      return "starting";
    case Reason::left_edge:
      return "tipping left";
    case Reason::right_edge:
      return "tipping right";
    case Reason::front_edge:
      return "tipping forwards";
    case Reason::rear_edge:
      return "tipping backwards";
    case Reason::tilt:
      return "tilting too far";
    case Reason::drop_ahead:
      return "drop ahead";
    case Reason::drop_behind:
      return "drop behind";
    case Reason::surprise:
      return "forecast error";
    case Reason::tip_predicted:
      return "tip predicted";
    case Reason::custom:
      return "plug-in detector";
    case Reason::imu_silent:
      return "IMU silent";
    case Reason::imu_frozen:
      return "IMU frozen";
    case Reason::imu_saturated:
      return "IMU saturated";
    case Reason::imu_invalid:
      return "IMU not finite or out of range";
    case Reason::imu_contradicts:
      return "IMU does not read gravity in m/s^2";
    case Reason::gyro_dead:
      return "gyro reads no turning";
    case Reason::gyro_reversed:
      return "gyro turns against the accelerometer";
    case Reason::gyro_too_small:
      return "gyro reads far too little turning";
    case Reason::range_silent:
      return "range beam silent";
    case Reason::joints_silent:
      return "joint states silent";
    case Reason::no_score:
      return "plug-in detector scores NaN";
  }
  return "unknown";
}

}  // namespace truekeel::guard
