#include "truekeel/urdf/urdf.hpp"

#include <tinyxml2.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/io.hpp"

namespace truekeel::urdf {
namespace {

using marine::Pose;
using Element = tinyxml2::XMLElement;

constexpr std::size_t largest_file = std::size_t{4} << 20;
constexpr std::size_t most_links = 1000;

/// Rigid bodies that move as one, summed about the frame of the joint that carries them.
struct Lump {
  Mat6 inertia = Mat6::Zero();
  double widest = 0;

  marine::Solid solid() const {
    const double mass = inertia(0, 0);
    if (mass == 0) return {};
    const Vec3 centre = Vec3(inertia(5, 1), inertia(3, 2), inertia(4, 0)) / mass;
    const Mat3 tensor = inertia.bottomRightCorner<3, 3>() + mass * skew(centre) * skew(centre);
    return {
        mass, centre, tensor.diagonal().cwiseMax(0), {tensor(0, 1), tensor(0, 2), tensor(1, 2)}};
  }
};

class Robot {
 public:
  explicit Robot(std::string path);

  /// Fills in the links, and moves the tool point to the tip link's origin.
  void read_chain(marine::Arm& arm) const;

 private:
  struct Body {
    const Element* link = nullptr;
    const Element* parent_joint = nullptr;
    std::vector<const Element*> child_joints;
  };

  [[noreturn]] void refuse(const Element& element, const std::string& rule) const {
    throw InputError(path_ + ":" + std::to_string(element.GetLineNum()) + ": " + rule);
  }
  const Element& child(const Element& element, const char* name) const;
  std::string text(const Element& element, const char* attribute) const;
  std::vector<double> numbers(const Element& element, const char* attribute,
                              std::size_t count) const;
  double number(const Element& element, const char* attribute) const {
    return numbers(element, attribute, 1)[0];
  }
  Vec3 vector(const Element* element, const char* attribute, const Vec3& otherwise) const;
  Pose origin(const Element& element) const;
  std::string link_name(const Element& joint, const char* role) const;

  std::string only_tip() const;
  std::vector<const Element*> joints_to(const std::string& tip) const;
  marine::Link moving_joint(const Element& joint, const Pose& mount) const;
  void gather(const std::string& name, const Pose& pose, const std::vector<const Element*>& moving,
              Lump& lump) const;

  std::string path_;
  tinyxml2::XMLDocument document_;
  std::map<std::string, Body> bodies_;
};

Robot::Robot(std::string path) : path_(std::move(path)) {
  const std::string bytes = files::read_file(path_, largest_file);
  if (document_.Parse(bytes.data(), bytes.size()) != tinyxml2::XML_SUCCESS) {
    throw InputError(path_ + ":" + std::to_string(document_.ErrorLineNum()) +
                     ": not well-formed XML (" + document_.ErrorName() + ")");
  }
  const Element* robot = document_.FirstChildElement("robot");
  if (robot == nullptr) throw InputError(path_ + ": a URDF file must have a <robot> element");
  for (const Element* part = robot->FirstChildElement(); part; part = part->NextSiblingElement()) {
    const std::string_view kind = part->Name();
    if (kind.starts_with("xacro:"))
      refuse(*part, "this is a xacro file; expand it with xacro first");
    if (kind == "link" && !bodies_.emplace(text(*part, "name"), Body{part}).second) {
      refuse(*part, "a second link is named \"" + text(*part, "name") + "\"");
    }
  }
  if (bodies_.empty() || bodies_.size() > most_links) refuse(*robot, "must hold 1 to 1000 links");
  for (const Element* joint = robot->FirstChildElement("joint"); joint;
       joint = joint->NextSiblingElement("joint")) {
    Body& carried = bodies_.at(link_name(*joint, "child"));
    if (carried.parent_joint != nullptr)
      refuse(*joint, "a link may be the child of only one joint");
    carried.parent_joint = joint;
    bodies_.at(link_name(*joint, "parent")).child_joints.push_back(joint);
  }
}

const Element& Robot::child(const Element& element, const char* name) const {
  const Element* found = element.FirstChildElement(name);
  if (found == nullptr)
    refuse(element, "<" + std::string(element.Name()) + "> must hold <" + name + ">");
  return *found;
}

std::string Robot::text(const Element& element, const char* attribute) const {
  const char* value = element.Attribute(attribute);
  if (value == nullptr)
    refuse(element, "<" + std::string(element.Name()) + "> must have '" + attribute + "'");
  return value;
}

std::vector<double> Robot::numbers(const Element& element, const char* attribute,
                                   std::size_t count) const {
  std::istringstream words(text(element, attribute));
  words.imbue(std::locale::classic());
  std::vector<double> values(count);
  for (double& value : values) words >> value;
  if (std::string rest; words.fail() || words >> rest) {
    refuse(element, "'" + std::string(attribute) + "' is \"" + words.str() + "\" but must be " +
                        (count == 1 ? "a number" : "three numbers with spaces between"));
  }
  return values;
}

Vec3 Robot::vector(const Element* element, const char* attribute, const Vec3& otherwise) const {
  if (element == nullptr || element->Attribute(attribute) == nullptr) return otherwise;
  return Vec3(numbers(*element, attribute, 3).data());
}

Pose Robot::origin(const Element& element) const {
  const Element* found = element.FirstChildElement("origin");
  return {vector(found, "xyz", Vec3::Zero()),
          rotation_from_rpy(vector(found, "rpy", Vec3::Zero()))};
}

std::string Robot::link_name(const Element& joint, const char* role) const {
  std::string name = text(child(joint, role), "link");
  if (!bodies_.contains(name)) refuse(child(joint, role), "there is no link \"" + name + "\"");
  return name;
}

/// The leaf with the most moving joints above it, if no other has as many.
std::string Robot::only_tip() const {
  std::vector<std::string> tips;
  std::ptrdiff_t most = 0;
  for (const auto& [name, body] : bodies_) {
    if (!body.child_joints.empty()) continue;
    const auto count = std::ranges::count_if(
        joints_to(name), [&](const Element* joint) { return text(*joint, "type") != "fixed"; });
    if (count > most) tips.clear();
    most = std::max(most, count);
    if (count == most) tips.push_back(name);
  }
  if (tips.size() == 1) return tips[0];
  throw InputError(path_ + ": set 'arm.urdf_tip' to the link that ends the arm, such as one of " +
                   join(tips));
}

std::vector<const Element*> Robot::joints_to(const std::string& tip) const {
  if (!bodies_.contains(tip))
    throw InputError(path_ + ": 'arm.urdf_tip' is \"" + tip + "\", but there is no such link");
  std::vector<const Element*> joints;
  for (const Element* joint = bodies_.at(tip).parent_joint; joint;
       joint = bodies_.at(link_name(*joint, "parent")).parent_joint) {
    if (joints.size() == bodies_.size()) refuse(*joint, "the joints form a loop");
    joints.push_back(joint);
  }
  std::ranges::reverse(joints);
  return joints;
}

marine::Link Robot::moving_joint(const Element& joint, const Pose& mount) const {
  const std::string type = text(joint, "type");
  if (type != "revolute" && type != "continuous" && type != "prismatic") {
    refuse(joint, "an arm's joint must be revolute, continuous, prismatic or fixed, not " + type);
  }
  if (joint.FirstChildElement("mimic") != nullptr) {
    refuse(joint, "a mimic joint cannot be in the chain; set 'arm.urdf_tip' to a link before it");
  }
  marine::Link link{.name = text(joint, "name"),
                    .position = mount.position,
                    .rpy = rpy_from_rotation(mount.rotation),
                    .slides = type == "prismatic",
                    .lower = -radians(3600),
                    .upper = radians(3600)};
  const Element* limit =
      type == "continuous" ? joint.FirstChildElement("limit") : &child(joint, "limit");
  if (type != "continuous") {
    link.lower = limit->Attribute("lower") ? number(*limit, "lower") : 0;
    link.upper = limit->Attribute("upper") ? number(*limit, "upper") : 0;
    if (link.lower > link.upper) refuse(*limit, "'lower' must not be more than 'upper'");
  }
  // Exporters write a velocity of zero for a limit that was never set.
  if (limit && limit->Attribute("velocity") && number(*limit, "velocity") > 0) {
    link.max_speed = std::min(number(*limit, "velocity"), 10.0);
  }
  link.stowed = std::clamp(0.0, link.lower, link.upper);
  return link;
}

/// Adds a link and all that hangs from it, bar the `moving` joints. Others are held at zero.
void Robot::gather(const std::string& name, const Pose& pose,
                   const std::vector<const Element*>& moving, Lump& lump) const {
  const Body& body = bodies_.at(name);
  if (const Element* inertial = body.link->FirstChildElement("inertial")) {
    const Element& entries = child(*inertial, "inertia");
    const Mat3 tensor = marine::inertia_tensor(
        {number(entries, "ixx"), number(entries, "iyy"), number(entries, "izz")},
        {number(entries, "ixy"), number(entries, "ixz"), number(entries, "iyz")});
    const double mass = number(child(*inertial, "mass"), "value");
    if (mass < 0 || symmetric_eigen(tensor).values[0] < -1e-9 * tensor.trace()) {
      refuse(*inertial, "the mass and the principal moments of inertia must not be negative");
    }
    const Pose frame = pose * origin(*inertial);
    lump.inertia += marine::spatial_inertia(mass, frame.position,
                                            frame.rotation * tensor * frame.rotation.transpose());
  }
  if (const Element* cylinder = tinyxml2::XMLConstHandle(body.link)
                                    .FirstChildElement("collision")
                                    .FirstChildElement("geometry")
                                    .FirstChildElement("cylinder")
                                    .ToElement()) {
    lump.widest = std::max(lump.widest, 2 * number(*cylinder, "radius"));
  }
  for (const Element* joint : body.child_joints) {
    if (std::ranges::find(moving, joint) != moving.end()) continue;
    gather(link_name(*joint, "child"), pose * origin(*joint), moving, lump);
  }
}

void Robot::read_chain(marine::Arm& arm) const {
  const std::vector<const Element*> joints =
      joints_to(arm.urdf_tip.empty() ? only_tip() : arm.urdf_tip);
  std::vector<const Element*> moving = joints;
  std::erase_if(moving, [&](const Element* joint) { return text(*joint, "type") == "fixed"; });
  if (moving.empty() || moving.size() > marine::max_joints) {
    throw InputError(path_ + ": the chain has " + std::to_string(moving.size()) +
                     " moving joints but must have 1 to 8");
  }

  Pose pose;  // of the URDF's current link, in the frame of our last one
  for (const Element* joint : joints) {
    pose = pose * origin(*joint);
    if (text(*joint, "type") == "fixed") continue;
    const Vec3 axis = vector(joint->FirstChildElement("axis"), "xyz", Vec3::UnitX());
    if (axis.isZero(1e-9)) refuse(*joint, "the axis must not be zero");
    const Vec3 z = axis.normalized(), x = z.unitOrthogonal();
    Mat3 z_to_axis;
    z_to_axis << x, z.cross(x), z;
    marine::Link link = moving_joint(*joint, {pose.position, pose.rotation * z_to_axis});
    pose = {Vec3::Zero(), z_to_axis.transpose()};

    Lump lump;
    gather(link_name(*joint, "child"), pose, moving, lump);
    link.solid = lump.solid();
    if (lump.widest > 0) link.diameter = lump.widest;
    arm.links.push_back(std::move(link));
  }
  arm.tip = pose * arm.tip;
}

}  // namespace

void resolve(marine::Vehicle& vehicle) {
  if (!vehicle.arm || vehicle.arm->urdf.empty()) return;
  marine::Arm arm = *vehicle.arm;
  Robot(arm.urdf).read_chain(arm);
  arm.urdf.clear();
  arm.urdf_tip.clear();
  try {
    validate(arm);
  } catch (const InputError& error) {
    throw InputError(vehicle.arm->urdf + ": " + error.what());
  }
  vehicle.arm = std::move(arm);
}

}  // namespace truekeel::urdf
