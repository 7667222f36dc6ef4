#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/time.hpp"

// What sensors tell the pilot. `time` is when the sample was true, not when it arrived, on the
// clock that `step` is given. W is north-east-down, B forward-right-down, S a sensor's own axes.
namespace truekeel::pilot {

struct DvlSample {
  enum class Track : std::uint8_t { bottom, water, lost };

  Nanos time = 0;
  Vec3 v_S = Vec3::Zero();  ///< Of the sensor, relative to whatever it tracks.
  Track track = Track::bottom;
};

struct AttitudeSample {
  Nanos time = 0;
  Vec3 rpy = Vec3::Zero();
};

struct DepthSample {
  Nanos time = 0;
  double depth = 0;
};

struct GyroSample {
  Nanos time = 0;
  Vec3 w_B = Vec3::Zero();
};

struct AccelerometerSample {
  Nanos time = 0;
  Vec3 f_B = Vec3::Zero();  ///< Specific force: (0, 0, -g) when level and at rest.
};

struct FixSample {
  Nanos time = 0;
  Vec2 p_W = Vec2::Zero();
};

/// The water's mean velocity over the ground.
struct CurrentSample {
  Nanos time = 0;
  Vec2 current_W = Vec2::Zero();
};

struct JointSample {
  static constexpr std::size_t capacity = 8;

  Nanos time = 0;
  std::size_t count = 0;
  std::array<double, capacity> position{};
  std::array<double, capacity> velocity{};
};

using Measurement = std::variant<DvlSample, AttitudeSample, DepthSample, GyroSample,
                                 AccelerometerSample, FixSample, CurrentSample, JointSample>;

inline Nanos time_of(const Measurement& measurement) {
  return std::visit([](const auto& sample) { return sample.time; }, measurement);
}

}  // namespace truekeel::pilot
