#include "truekeel/sim/rover/mjcf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace truekeel::sim::rover {
namespace {

std::string words(const Vec3& v) { return fmt::format("{} {} {}", v.x(), v.y(), v.z()); }

std::string stand_in(const Part& /*part*/) { return "<geom size='1'/>"; }

std::string shapes(const Part& part) {
  std::string xml;
  if (part.tyre) {
    xml += fmt::format("<geom type='cylinder' size='{} {}' zaxis='0 1 0'/>",
                       part.tyre->circle + part.tyre->tread, part.tyre->tread);
  }
  for (const auto* list : {&part.feet, &part.bars}) {
    for (const Capsule& shape : *list) {
      const bool is_spoke = list == &part.bars && !part.feet.empty();
      xml += (shape.to - shape.from).norm() < 1e-6
                 ? fmt::format("<geom size='{}' pos='{}'/>", shape.radius, words(shape.from))
                 : fmt::format("<geom type='capsule' size='{}' fromto='{} {}' contype='{}'/>",
                               shape.radius, words(shape.from), words(shape.to), is_spoke ? 2 : 1);
    }
  }
  return xml;
}

std::string joint(const Part& part, int index) {
  if (part.parent < 0) return "<freejoint/>";
  return fmt::format("<joint name='{}' axis='{}' armature='{}' damping='{}' range='{} {}'/>", index,
                     words(part.axis), part.servo ? part.servo->armature : 0, part.damping,
                     -part.swing, part.swing);
}

std::string body(const Parts& parts, int index, std::string (*geoms)(const Part&)) {
  const Part& part = parts.all[index];
  const Mat3& I = part.inertia;
  std::string xml =
      fmt::format("<body pos='{}'>{}<inertial mass='{}' pos='{}' fullinertia='{} {} {} {}'/>{}",
                  words(part.origin), joint(part, index), part.mass, words(part.centre_of_mass),
                  words(I.diagonal()), I(0, 1), I(0, 2), I(1, 2), geoms(part));
  for (int child = index + 1; child < std::ssize(parts.all); ++child) {
    if (parts.all[child].parent == index) xml += body(parts, child, geoms);
  }
  return xml + "</body>";
}

// Elliptic cones and a high impratio stop a braked rover from creeping down a slope.
std::string document(double step, double gravity, std::string_view content) {
  return fmt::format(
      "<mujoco><compiler angle='radian'/><size memory='4M'/>"
      "<option timestep='{}' gravity='0 0 {}' cone='elliptic' impratio='5' jacobian='dense' "
      "tolerance='1e-6'><flag island='disable' eulerdamp='disable' autoreset='disable'/></option>"
      "{}</mujoco>",
      step, -gravity, content);
}

struct HeightField {
  std::string asset;
  std::string geom;
};

HeightField height_field(const Terrain& terrain, double length) {
  constexpr double cell = 0.05;
  constexpr double border = 2;
  const int columns = static_cast<int>((length + 2 * border) / cell) + 1;
  const int rows = static_cast<int>(2 * border / cell) + 1;
  std::vector<float> heights;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const double x = column * cell - border;
      const double y = border - row * cell;
      heights.push_back(
          static_cast<float>(terrain.landform.at(x, y).z + terrain.roughness.at(x, y).z));
    }
  }
  const auto [low, high] = std::ranges::minmax(heights);
  const double half_length = (columns - 1) * cell / 2;
  return {fmt::format(
              "<hfield name='ground' nrow='{}' ncol='{}' size='{} {} {} 1' elevation='{}'/>", rows,
              columns, half_length, border, std::max(high - low, 1e-6F), fmt::join(heights, " ")),
          fmt::format("<geom type='hfield' hfield='ground' pos='{} 0 {}' contype='0' "
                      "conaffinity='1'/>",
                      half_length - border, low)};
}

std::string obstacles(const Terrain& terrain) {
  std::string xml;
  for (const Rock& rock : terrain.rocks) {
    xml += fmt::format("<geom size='{}' pos='{}' contype='0' conaffinity='3'/>", rock.radius,
                       words(rock.centre));
  }
  if (const auto& terrace = terrain.terrace) {
    const Vec2 middle = terrace->across * (terrace->from + terrace->to) / 2;
    xml += fmt::format(
        "<geom type='box' size='{} 50 {}' pos='{} {} 0' euler='0 0 {}' contype='0' "
        "conaffinity='3'/>",
        (terrace->to - terrace->from) / 2, terrace->height, middle.x(), middle.y(),
        std::atan2(terrace->across.y(), terrace->across.x()));
  }
  return xml;
}

std::string motors(const Parts& parts) {
  std::string xml;
  for (std::size_t i = 0; i < parts.all.size(); ++i) {
    if (const auto& servo = parts.all[i].servo) {
      xml += fmt::format("<position joint='{}' kp='{}' kv='{}' forcerange='{} {}'/>", i,
                         servo->stiffness, servo->damping, -servo->most_torque, servo->most_torque);
    }
  }
  return xml;
}

}  // namespace

std::string dynamics_mjcf(const Parts& parts, double step, double gravity) {
  return document(step, gravity,
                  fmt::format("<default><geom contype='0' conaffinity='0'/></default>"
                              "<worldbody><geom size='1'/>{}</worldbody>",
                              body(parts, 0, stand_in)));
}

std::string scene_mjcf(const Parts& parts, double step, double gravity, const Terrain& terrain,
                       double length) {
  const HeightField ground = height_field(terrain, length);
  const Soil& soil = terrain.soil;
  return document(
      step, gravity,
      fmt::format("<default><geom conaffinity='0' friction='{}' solref='{}' solimp='{}'/></default>"
                  "<asset>{}</asset><worldbody>{}{}{}</worldbody><actuator>{}</actuator>",
                  soil.friction, fmt::join(soil.solref, " "), fmt::join(soil.solimp, " "),
                  ground.asset, ground.geom, obstacles(terrain), body(parts, 0, shapes),
                  motors(parts)));
}

}  // namespace truekeel::sim::rover
