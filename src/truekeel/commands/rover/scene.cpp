#include "truekeel/commands/rover/scene.hpp"

#include "truekeel/core/rotation.hpp"
#include "truekeel/sim/rover/parts.hpp"

namespace truekeel::commands {
namespace {

using report::Replay;
using Shape = Replay::Solid::Shape;
using sim::rover::Capsule;
using sim::rover::Part;
using sim::rover::Terrain;

constexpr int hull_colour = 0;
constexpr int limb_colour = 1;
constexpr int stone_colour = 7;
constexpr std::size_t hull_bar_count = 3;

Replay::Point point(const Vec3& v) { return {v.x(), v.y(), v.z()}; }

Replay::Pose pose(const Vec3& position, const Quat& q = Quat::Identity()) {
  return {point(position), {q.w(), q.x(), q.y(), q.z()}};
}

Replay::Solid ball(const Vec3& centre, double radius, int colour) {
  return {Shape::sphere, {radius, radius, radius}, colour, pose(centre)};
}

Replay::Solid rod(const Capsule& bar) {
  const Vec3 span = bar.to - bar.from;
  if (span.isZero()) return ball(bar.from, bar.radius, limb_colour);
  // Half a turn about the bisector takes z onto the rod, which may as well point upwards.
  const Vec3 bisector =
      (std::copysign(1, span.z()) * span.normalized() + Vec3::UnitZ()).normalized();
  return {Shape::cylinder,
          {bar.radius, bar.radius, span.norm() / 2},
          limb_colour,
          pose(bar.from + span / 2, Quat(0, bisector.x(), bisector.y(), bisector.z()))};
}

std::vector<Replay::Solid> solids(const Part& part, std::size_t bars_left_out) {
  std::vector<Replay::Solid> all;
  for (const Capsule& bar : std::span(part.bars).subspan(bars_left_out)) all.push_back(rod(bar));
  for (const Capsule& foot : part.feet) all.push_back(ball(foot.from, foot.radius, limb_colour));
  if (const auto& tyre = part.tyre) {
    const Vec3 half_width = tyre->tread * Vec3::UnitY();
    all.push_back(rod({-half_width, half_width, tyre->circle + tyre->tread}));
  }
  return all;
}

Replay::Ground ground_around(const Terrain& terrain, const Stream& poses, double border) {
  constexpr int side = 59;
  const auto [x0, x1] = std::ranges::minmax(poses.column("part_0_x"));
  const auto [y0, y1] = std::ranges::minmax(poses.column("part_0_y"));
  Replay::Ground ground{x0 - border, x1 + border, y0 - border, y1 + border, side};
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      ground.z.push_back(terrain.landform
                             .at(std::lerp(ground.x0, ground.x1, column / (side - 1.0)),
                                 std::lerp(ground.y0, ground.y1, row / (side - 1.0)))
                             .z);
    }
  }
  return ground;
}

/// The part of the terrace that lies over the ground shown.
Replay::Solid terrace_over(const sim::rover::Terrace& terrace, const Replay::Ground& ground) {
  const Vec2 along(-terrace.across.y(), terrace.across.x());
  const Vec2 middle((ground.x0 + ground.x1) / 2, (ground.y0 + ground.y1) / 2);
  const Vec2 half((ground.x1 - ground.x0) / 2, (ground.y1 - ground.y0) / 2);
  const double behind = terrace.across.dot(middle) - terrace.across.cwiseAbs().dot(half);
  const double from = std::clamp(behind, terrace.from, terrace.to);
  const Vec2 centre = terrace.across * (from + terrace.to) / 2 + along * along.dot(middle);
  const double heading = std::atan2(terrace.across.y(), terrace.across.x());
  return {Shape::box,
          {(terrace.to - from) / 2, along.cwiseAbs().dot(half), terrace.height / 2},
          stone_colour,
          pose({centre.x(), centre.y(), terrace.height / 2},
               Quat(Eigen::AngleAxisd(heading, Vec3::UnitZ())))};
}

Replay::Body obstacles(const Terrain& terrain, const Replay::Ground& ground) {
  Replay::Body body{{}, {{}}};
  for (const auto& [centre, radius] : terrain.rocks) {
    if (centre.x() > ground.x1 || centre.y() < ground.y0 || centre.y() > ground.y1) continue;
    body.solids.push_back(ball(centre, radius, stone_colour));
  }
  if (terrain.terrace) body.solids.push_back(terrace_over(*terrain.terrace, ground));
  return body;
}

}  // namespace

Replay rover_scene(const sim::rover::Rover& rover, const Terrain& terrain, const Stream& poses) {
  const sim::rover::Parts parts(rover);
  const double size = rover.vehicle.wheelbase;
  Replay replay{.times = poses.seconds(),
                .ground = ground_around(terrain, poses, 3 * size),
                .view_m = 6 * size};
  for (std::size_t i = 0; i < parts.all.size(); ++i) {
    Replay::Body& body = replay.bodies.emplace_back();
    body.solids = solids(parts.all[i], i == 0 ? hull_bar_count : 0);
    for (std::size_t frame = 0; frame < poses.size(); ++frame) {
      const std::span<const double> v = poses.row(frame).subspan(7 * i);
      body.poses.push_back({{v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}});
    }
  }
  replay.bodies.front().solids.push_back(
      {Shape::box, point(rover.hull_size() / 2), hull_colour, pose(parts.hull_centre)});
  replay.bodies.push_back(obstacles(terrain, replay.ground));
  return replay;
}

}  // namespace truekeel::commands
