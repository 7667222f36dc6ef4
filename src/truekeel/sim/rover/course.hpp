#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "truekeel/sim/rover/rover.hpp"
#include "truekeel/sim/rover/terrain.hpp"

namespace truekeel::sim::rover {

enum class CourseKind : std::uint8_t {
  nominal,  ///< The next six in turn, by seed.
  flat,
  ramp,
  rocks,
  rocky_slope,
  steps,
  kerb,
  side_slope,  ///< The hazards start here.
  descent,
  climb,
  rock,
  ledge,
  edge,
};

const std::string& course_name(CourseKind kind);
constexpr bool is_hazard(CourseKind kind) { return kind >= CourseKind::side_slope; }
constexpr bool is_drop_off(CourseKind kind) { return kind >= CourseKind::ledge; }
/// The `index`th of the six hazards, counting round and round.
constexpr CourseKind hazard(std::uint64_t index) {
  return static_cast<CourseKind>(static_cast<std::uint64_t>(CourseKind::side_slope) + index % 6);
}

/// Of the longer nominal courses, in seconds.
inline constexpr double nominal_duration = 31.5;

/// Whatever is left out is drawn from the seed.
struct CourseSettings {
  enum class Ground : std::uint8_t { mixed, hard, soft };

  CourseKind kind = CourseKind::nominal;
  std::optional<double> slope;
  std::optional<double> height;
  std::optional<double> length;
  std::optional<double> heading;
  Ground ground = Ground::mixed;
  std::optional<double> friction;
  std::optional<double> roughness;

  void declare(Fields& f);
};

/// One seed's terrain, and how it is to be driven.
struct Course {
  CourseKind kind = CourseKind::flat;
  Terrain terrain;
  bool soft = false;
  bool weaves = false;
  double duration = nominal_duration;
  double finish = 1e9;  ///< The x at which a hazard is behind the rover.
};

/// `reach` is the furthest that the rover can get, in metres.
Course lay_course(const CourseSettings& settings, const Rover& rover, double reach,
                  std::uint64_t seed);

}  // namespace truekeel::sim::rover
