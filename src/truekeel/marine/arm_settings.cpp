#include "truekeel/marine/arm.hpp"
#include "truekeel/marine/hull.hpp"

namespace truekeel::marine {
namespace {

void optional_vector(Fields& f, Fields::Text key, std::optional<Vec3>& value, Fields::Text unit,
                     Range range, Fields::Text help) {
  std::vector<double> list;
  if (value) list.assign(value->begin(), value->end());
  f.numbers(key, list, unit, range, help);
  f.require(list.empty() || list.size() == 3, key, "must hold 3 numbers");
  value = list.size() == 3 ? std::optional(Vec3(list.data())) : std::nullopt;
}

void declare_solid(Fields& f, Solid& solid) {
  f.number("mass", solid.mass, "kg", {0, 1e4}, "Mass in air");
  optional_vector(f, "centre", solid.centre, "m", {-10, 10},
                  "Centre of mass in the link's frame; by default the rod's middle");
  optional_vector(f, "inertia", solid.inertia, "kg m^2", {0, 1e5},
                  "Ixx, Iyy, Izz about the centre of mass; by default a uniform rod's");
  f.numbers("inertia_products", solid.inertia_products, "kg m^2", {-1e5, 1e5},
            "The inertia tensor's xy, xz and yz entries");
  f.number("volume", solid.volume, "m^3", {0, 10}, "Water displaced; by default the rod's");
  optional_vector(f, "centre_of_buoyancy", solid.centre_of_buoyancy, "m", {-10, 10},
                  "In the link's frame; by default the centre of mass");
  if (!f.reading() || solid.inertia_products.isZero(0)) return;
  f.require(solid.inertia.has_value(), "inertia_products", "needs 'inertia' beside it");
  const Mat3 tensor = inertia_tensor(solid.inertia.value_or(Vec3::Zero()), solid.inertia_products);
  f.require(symmetric_eigen(tensor).values[0] >= -1e-9 * tensor.trace(), "inertia_products",
            "must not give the inertia tensor a negative principal moment");
}

void declare_travel(Fields& f, Link& link) {
  const std::string suffix = link.slides ? "" : "_deg";
  const std::string unit = link.slides ? "m" : "deg";
  const double most = link.slides ? 10 : 3600;
  f.number("lower" + suffix, link.lower, unit, {-most, most}, "Least joint position");
  f.number("upper" + suffix, link.upper, unit, {-most, most}, "Greatest joint position");
  f.number("stowed" + suffix, link.stowed, unit, {-most, most}, "Joint position when stowed");
  f.number("max_speed" + suffix, link.max_speed, unit + "/s", {1e-3, most}, "The servo's limit");
  f.number("max_acceleration" + suffix, link.max_acceleration, unit + "/s^2", {1e-3, 10 * most},
           "The servo's limit");
  f.require(link.lower <= link.upper, "upper" + suffix, "must not be less than the lower limit");
  f.require(link.lower <= link.stowed && link.stowed <= link.upper, "stowed" + suffix,
            "must lie within the joint's limits");
}

}  // namespace

JointState JointState::at_rest(const Joints& position) {
  return {position, Joints::Zero(position.size()), Joints::Zero(position.size())};
}

JointState JointState::after(double time) const {
  return {position + time * (velocity + time / 2 * acceleration), velocity + time * acceleration,
          acceleration};
}

void Link::declare(Fields& f) {
  f.text("name", name, "The joint's name");
  f.numbers("position", position, "m", {-10, 10}, "Of the joint, from the previous link's end");
  f.numbers("rpy_deg", rpy, "deg", {-360, 360}, "Turn from there to the joint, whose axis is z");
  f.number("theta_deg", theta, "deg", {-360, 360}, "D-H angle at a joint position of zero");
  f.number("d", d, "m", {-10, 10}, "D-H offset along the joint's axis");
  f.number("a", a, "m", {-10, 10}, "D-H length");
  f.number("alpha_deg", alpha, "deg", {-360, 360}, "D-H twist");
  f.flag("slides", slides, "A prismatic joint; its travel is in metres, in keys without _deg");
  declare_travel(f, *this);
  declare_solid(f, solid);
  f.number("diameter", diameter, "m", {0, 2}, "Of the rod that the water sees");
  f.number("drag", drag, "", {0, 10}, "Cross-flow drag coefficient");
  f.number("added_mass", added_mass, "", {0, 10}, "Across the rod, over the water it displaces");
  f.required({"mass"});
}

Joints Arm::stowed() const {
  Joints position(links.size());
  for (int i = 0; i < position.size(); ++i) position[i] = links[i].stowed;
  return position;
}

void Arm::declare(Fields& f) {
  f.path("urdf", urdf, "A URDF file to take the links from");
  f.text("urdf_tip", urdf_tip, "The URDF link that ends the chain, if the file branches");
  f.numbers("mount", base, "m", {-10, 10}, "Where the arm is mounted: forward, right, down");
  f.numbers("mount_rpy_deg", base_rpy, "deg", {-360, 360}, "Roll, pitch and yaw of the mounting");
  f.tables("links", links, "From the base outwards");
  f.numbers("tip", tip, "m", {-10, 10}, "The tool point, from the last link's end");
  f.flag("trimmed", trimmed, "Foam on the hull cancels the stowed arm's weight in water");
  f.number("payload_mass", payload_mass, "kg", {0, 1e4}, "Held at the tip, and not trimmed out");
  f.number("payload_volume", payload_volume, "m^3", {0, 10}, "Water that the payload displaces");
  f.numbers("tip_force", tip_force_W, "N", {-1e5, 1e5}, "On the tip: north, east, down");
  f.require(urdf.empty() != links.empty(), "links", "or 'urdf' must be given, and not both");
  f.require(urdf_tip.empty() || !urdf.empty(), "urdf_tip", "needs 'urdf' beside it");
  f.require(links.size() <= max_joints, "links", "may hold at most 8 joints");
}

}  // namespace truekeel::marine
