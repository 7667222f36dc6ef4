#include "truekeel/sim/rover/terrain.hpp"

#include <algorithm>
#include <limits>

#include "truekeel/core/units.hpp"

namespace truekeel::sim::rover {
namespace {

constexpr int knots_per_side = 64;
constexpr double never = std::numeric_limits<double>::infinity();

/// The three quadratic B-splines that cover a coordinate, and their derivatives.
struct Spline {
  int first;
  std::array<double, 3> weights;
  std::array<double, 3> slopes;

  explicit Spline(double at) : first(static_cast<int>(std::floor(at))) {
    const double t = at - first;
    weights = {square(1 - t) / 2, 0.5 + t * (1 - t), t * t / 2};
    slopes = {t - 1, 1 - 2 * t, t};
  }
};

/// To the tangent plane under the point.
Gap gap_above(const Vec3& point, const Height& height) {
  const double upright = 1 / std::sqrt(1 + height.slope.squaredNorm());
  return {(point.z() - height.z) * upright,
          upright * Vec3(-height.slope.x(), -height.slope.y(), 1)};
}

double range_to_rock(const Rock& rock, const Vec3& origin, const Vec3& direction) {
  const Vec3 offset = rock.centre - origin;
  const double along = offset.dot(direction);
  const double half_chord_squared = square(rock.radius) + square(along) - offset.squaredNorm();
  if (along < 0 || half_chord_squared < 0) return never;
  return std::max(0.0, along - std::sqrt(half_chord_squared));
}

double range_to_terrace(const Terrace& terrace, double top, const Vec3& origin,
                        const Vec3& direction) {
  const double start = terrace.across.dot(origin.head<2>());
  const double rate = terrace.across.dot(direction.head<2>());
  const double to_first = (terrace.from - start) / rate;
  const double to_second = (terrace.to - start) / rate;
  const double to_top = (top - origin.z()) / direction.z();
  double enters = std::max(0.0, std::min(to_first, to_second));
  double leaves = std::max(to_first, to_second);
  if (direction.z() < 0) {
    enters = std::max(enters, to_top);
  } else {
    leaves = std::min(leaves, to_top);
  }
  return enters <= leaves ? enters : never;
}

/// Newton's method, in steps short enough not to pass through a crest.
double range_to_landform(const Landform& landform, const Vec3& origin, const Vec3& direction,
                         double most) {
  double range = 0;
  for (int i = 0; i < 60 && range < most; ++i) {
    const Vec3 point = origin + range * direction;
    const Gap gap = gap_above(point, landform.at(point.x(), point.y()));
    if (std::abs(gap.distance) < 1e-4) break;
    range += std::min(gap.distance / std::max(-gap.normal.dot(direction), 0.3), most / 8);
  }
  return std::max(range, 0.0);
}

}  // namespace

Roughness::Roughness(double deviation, double cell, Random& random)
    : knots_(knots_per_side * knots_per_side), cell_(cell) {
  constexpr double deviation_left_by_spline = 0.55;
  const double bound = std::sqrt(3) * deviation / deviation_left_by_spline;
  for (float& knot : knots_) knot = static_cast<float>(random.uniform(-bound, bound));
  peak_ = bound;
}

Height Roughness::at(double x, double y) const {
  if (knots_.empty()) return {};
  const Spline along(x / cell_);
  const Spline across(y / cell_);
  constexpr int wrap = knots_per_side - 1;
  Height height;
  for (int i = 0; i < 3; ++i) {
    const float* row = &knots_[((along.first + i) & wrap) * knots_per_side];
    double value = 0;
    double slope = 0;
    for (int j = 0; j < 3; ++j) {
      value += across.weights[j] * row[(across.first + j) & wrap];
      slope += across.slopes[j] * row[(across.first + j) & wrap];
    }
    height.z += along.weights[i] * value;
    height.slope += Vec2(along.slopes[i] * value, along.weights[i] * slope);
  }
  height.slope /= cell_;
  return height;
}

Height Landform::at(double x, double y) const {
  const double place = x / spacing;
  const auto index =
      static_cast<std::size_t>(std::clamp(place, 0.0, static_cast<double>(sections.size() - 2)));
  const Section& before = sections[index];
  const Section& after = sections[index + 1];
  const double share = place - static_cast<double>(index);
  const double side = std::clamp(y, -half_width, half_width);
  const double rise = after.height - before.height + (after.bank - before.bank) * side;
  const double bank = before.bank + share * (after.bank - before.bank);
  return {before.height + before.bank * side + share * rise,
          {rise / spacing, side == y ? bank : 0}};
}

Gap Rock::gap(const Vec3& point) const {
  const Vec3 offset = point - centre;
  return {offset.norm() - radius, offset.normalized()};
}

void Terrain::add_rocks(std::vector<Rock> more) {
  for (const Rock& rock : more) largest_rock = std::max(largest_rock, rock.radius);
  rocks.insert(rocks.end(), more.begin(), more.end());
  std::ranges::sort(rocks, {}, [](const Rock& rock) { return rock.centre.x(); });
}

std::span<const Rock> Terrain::rocks_near(double x, double reach) const {
  const auto x_of = [](const Rock& rock) { return rock.centre.x(); };
  return {std::ranges::lower_bound(rocks, x - reach - largest_rock, {}, x_of),
          std::ranges::upper_bound(rocks, x + reach + largest_rock, {}, x_of)};
}

Gap Terrain::ground_gap(const Vec3& point, double within) const {
  Height height = landform.at(point.x(), point.y());
  Gap smooth = gap_above(point, height);
  if (smooth.distance - roughness.peak() > within) {
    smooth.distance -= roughness.peak();
    return smooth;
  }
  // The bumps are read under the point as the slope's normal has it, and stand along that normal.
  const Vec3 under = point - smooth.distance * smooth.normal;
  const Height bump = roughness.at(under.x(), under.y());
  const Vec3 lean(bump.slope.x(), bump.slope.y(), 0);
  const Vec3 normal = smooth.normal * (1 + lean.dot(smooth.normal)) - lean;
  const double upright = 1 / normal.norm();
  return {(smooth.distance - bump.z) * upright, normal * upright};
}

Gap Terrain::terrace_gap(const Vec3& point, double within) const {
  const double place = terrace->across.dot(point.head<2>());
  const bool far_side = place - terrace->to > terrace->from - place;
  const double outside = far_side ? place - terrace->to : terrace->from - place;
  const Vec3 outward = (far_side ? 1 : -1) * Vec3(terrace->across.x(), terrace->across.y(), 0);
  if (outside > within) return {outside, outward};
  Gap top = ground_gap(point - terrace->height * Vec3::UnitZ(), within);
  if (outside <= 0 || top.distance <= 0)
    return outside > top.distance ? Gap{outside, outward} : top;
  const Vec3 from_edge = outside * outward + top.distance * Vec3::UnitZ();
  return {from_edge.norm(), from_edge.normalized()};
}

double Terrain::height(double x, double y) const {
  const double ground = landform.at(x, y).z + roughness.at(x, y).z;
  if (!terrace) return ground;
  const double place = terrace->across.dot(Vec2(x, y));
  return ground + (place > terrace->from && place < terrace->to ? terrace->height : 0);
}

double Terrain::range(const Vec3& origin, const Vec3& direction, double most) const {
  const auto bump_at = [&](double range) {
    const Vec3 point = origin + std::min(range, most) * direction;
    return roughness.at(point.x(), point.y()).z;
  };
  // The bump where the smooth ground is hit raises the whole surface.
  const auto with_bumps = [&](const auto& smooth_range) {
    return smooth_range(origin - bump_at(smooth_range(origin)) * Vec3::UnitZ());
  };
  double nearest = with_bumps(
      [&](const Vec3& from) { return range_to_landform(landform, from, direction, most); });
  if (terrace) {
    nearest = std::min(nearest, with_bumps([&](const Vec3& from) {
                         return range_to_terrace(*terrace, terrace->height, from, direction);
                       }));
  }
  for (const Rock& rock : rocks_near(origin.x(), std::min(nearest, most))) {
    nearest = std::min(nearest, range_to_rock(rock, origin, direction));
  }
  return nearest < most ? nearest : never;
}

}  // namespace truekeel::sim::rover
