#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "truekeel/core/linalg.hpp"
#include "truekeel/core/random.hpp"

// The world frame has z up, and every course runs along x from the origin.
namespace truekeel::sim::rover {

/// How far a point is from a surface (negative inside), and the surface's outward normal.
struct Gap {
  double distance = 0;
  Vec3 normal = Vec3::UnitZ();
};

/// z and its gradient over one point.
struct Height {
  double z = 0;
  Vec2 slope = Vec2::Zero();
};

/// Smooth random bumps that repeat after 64 cells: a quadratic B-spline over white noise.
class Roughness {
 public:
  Roughness() = default;
  Roughness(double deviation, double cell, Random& random);

  Height at(double x, double y) const;
  /// No bump is higher.
  double peak() const { return peak_; }

 private:
  std::vector<float> knots_;
  double cell_ = 1;
  double peak_ = 0;
};

/// The lie of the land: z = height(x) + bank(x) y, level beyond `half_width` to each side.
struct Landform {
  struct Section {
    double height = 0;
    double bank = 0;
  };

  /// From x = 0 on. The first and last stretches go on for ever.
  std::vector<Section> sections{{}, {}};
  double spacing = 0.05;
  double half_width = 1e6;

  Height at(double x, double y) const;
};

/// A half-buried ball.
struct Rock {
  Vec3 centre = Vec3::Zero();
  double radius = 0;

  Gap gap(const Vec3& point) const;
};

/// Level ground raised by `height` between two upright faces, where from < across . (x, y) < to.
struct Terrace {
  Vec2 across = Vec2::UnitX();
  double from = 0;
  double to = 0;
  double height = 0;
};

/// MuJoCo's contact parameters. Soft ground yields, but does not shear like soil.
struct Soil {
  double friction = 1;
  std::array<double, 2> solref{0.015, 1};
  std::array<double, 5> solimp{0.9, 0.95, 0.001, 0.5, 2};
};

struct Terrain {
  Landform landform;
  Roughness roughness;
  std::vector<Rock> rocks;  ///< In order of x.
  double largest_rock = 0;
  std::optional<Terrace> terrace;  ///< Only on a level landform.
  Soil soil;

  void add_rocks(std::vector<Rock> more);
  /// All that come within `reach` of `x`, and perhaps more.
  std::span<const Rock> rocks_near(double x, double reach) const;

  // The bumps are only worked out for a point that may be nearer than `within`. For any other the
  // distance is a lower bound.
  Gap ground_gap(const Vec3& point, double within) const;
  Gap terrace_gap(const Vec3& point, double within) const;

  /// Of the ground or terrace, without rocks.
  double height(double x, double y) const;
  /// Along a unit `direction` to the first surface; infinite beyond `most`.
  double range(const Vec3& origin, const Vec3& direction, double most) const;
};

}  // namespace truekeel::sim::rover
