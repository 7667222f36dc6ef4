#include "truekeel/urdf/urdf.hpp"

#include "support/support.hpp"

namespace truekeel::urdf {
namespace {

const std::string two_joints = R"(<robot name="arm">
  <link name="base"/>
  <link name="upper">
    <inertial><origin xyz="0.2 0 0"/><mass value="2"/>
      <inertia ixx="0.001" iyy="0.03" izz="0.03" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.04" length="0.4"/></geometry></collision>
  </link>
  <link name="slide"/>
  <link name="tool">
    <inertial><mass value="1"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="upper"/><origin xyz="0 0 0.1"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="2" velocity="0.3" effort="9"/>
  </joint>
  <joint name="extend" type="prismatic">
    <parent link="upper"/><child link="slide"/><origin xyz="0.4 0 0"/>
    <limit lower="0" upper="0.3" velocity="0.1" effort="9"/>
  </joint>
  <joint name="flange" type="fixed">
    <parent link="slide"/><child link="tool"/><origin xyz="0.1 0 0"/>
  </joint>
</robot>)";

marine::Arm read(std::string text, std::string_view from = {}, std::string_view to = {},
                 std::string tip = {}) {
  if (!from.empty()) text.replace(text.find(from), from.size(), to);
  const test::Scratch scratch;
  marine::Vehicle vehicle{.arm = marine::Arm{scratch.write("arm.urdf", text), std::move(tip)}};
  resolve(vehicle);
  return *vehicle.arm;
}

TEST(Urdf, ReadsJointsLimitsAndBodies) {
  const marine::Arm arm = read(two_joints);
  ASSERT_EQ(arm.links.size(), 2U);
  EXPECT_TRUE(arm.urdf.empty());
  EXPECT_EQ(arm.links[0].upper, 2);
  EXPECT_EQ(arm.links[0].max_speed, 0.3);
  EXPECT_EQ(arm.links[0].diameter, 0.08);
  marine::Joints position(2);
  position << pi / 2, 0.2;
  const marine::Posture posture =
      marine::ArmModel(arm, 1000).posture(marine::JointState::at_rest(position));
  EXPECT_LT((posture.tip - Vec3(0, 0, 0.1 - 0.7)).norm(), 1e-9);
  EXPECT_LT((posture.parts[0].centre.position - Vec3(0, 0, -0.1)).norm(), 1e-9);
  EXPECT_LT((posture.parts[1].centre.position - posture.tip).norm(), 1e-9);
}

TEST(Urdf, JointsBeyondTheTipAreCarriedAsMass) {
  const marine::Arm arm = read(two_joints, {}, {}, "upper");
  ASSERT_EQ(arm.links.size(), 1U);
  EXPECT_EQ(arm.links[0].solid.mass, 3);
}

TEST(Urdf, RefusalsNameTheLineAndTheRule) {
  const auto refuses = [](std::string_view from, std::string_view to,
                          std::initializer_list<std::string_view> words) {
    return test::refuses([&] { read(two_joints, from, to); }, words);
  };
  EXPECT_TRUE(refuses("0 0 0.1", "0, 0, 0.1", {"arm.urdf:13", "three numbers"}));
  EXPECT_TRUE(refuses("0 0 0.1", "0 0 ${h}", {"arm.urdf:13", "${h}"}));
  EXPECT_TRUE(refuses("revolute", "floating", {"arm.urdf:12", "floating"}));
  EXPECT_TRUE(refuses("value=\"2\"", "value=\"-2\"", {"arm.urdf:4", "negative"}));
  EXPECT_TRUE(refuses("child link=\"upper\"", "child link=\"uper\"", {"arm.urdf:13", "uper"}));
  EXPECT_TRUE(refuses("parent link=\"base\"", "parent link=\"slide\"", {"loop"}));
  EXPECT_TRUE(refuses("<link name=\"base\"/>", "<xacro:include/>", {"arm.urdf:2", "xacro"}));
  EXPECT_TRUE(refuses("</robot>", "", {"arm.urdf", "XML"}));
  EXPECT_TRUE(refuses("0.4 0 0", "400 0 0", {"arm.urdf", "position"}));
  EXPECT_TRUE(test::refuses([] { read(two_joints, {}, {}, "hand"); }, {"urdf_tip", "hand"}));
}

}  // namespace
}  // namespace truekeel::urdf
