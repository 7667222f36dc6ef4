#include "support/stand_in_sub.hpp"
#include "support/support.hpp"

namespace truekeel::live {
namespace {

using State = Companion::State;
using test::StandInSub;
namespace mav = wire::mavlink;

State state_of(const StandInSub& sub) { return sub.companion->decision().state; }

testing::AssertionResult has_said(const StandInSub& sub, std::string_view words) {
  if (sub.said.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it said:\n" << sub.said;
}

void engage(StandInSub& sub, const char* order = "hold") {
  for (int second = 0; second < 30 && state_of(sub) != State::ready; ++second) sub.run(1);
  sub.order(order);
  sub.run(2);
  ASSERT_GE(state_of(sub), State::holding) << sub.said;
}

/// The vehicle is on neutral, and our silence lets ArduSub's own failsafes run.
void expect_handed_back(StandInSub& sub, std::string_view reason,
                        std::uint32_t mode = manual_mode) {
  EXPECT_TRUE(has_said(sub, "released: " + std::string(reason)));
  sub.run(1.5);
  const Nanos last_override = sub.last_override;
  sub.run(0.5);
  EXPECT_LT(state_of(sub), State::holding);
  EXPECT_EQ(sub.last_override, last_override);
  EXPECT_EQ(sub.channels, pilot::neutral_channels);
  EXPECT_EQ(sub.mode, mode);
  EXPECT_EQ(sub.forbidden_messages, 0);
}

/// The largest change of any channel from one step to the next.
int largest_jump(StandInSub& sub, double seconds) {
  int largest = 0;
  for (int step = 0; step < seconds * 20; ++step) {
    const pilot::RcChannels before = sub.channels;
    sub.run(0.05);
    for (int i = 0; i < 6; ++i) largest = std::max(largest, std::abs(sub.channels[i] - before[i]));
  }
  return largest;
}

TEST(Companion, HoldsNudgesAndReleasesWithoutAJump) {
  StandInSub sub;
  sub.run(5);
  EXPECT_EQ(sub.last_said, "ready");
  EXPECT_EQ(sub.last_override, -1);
  sub.order("hold");
  EXPECT_LT(largest_jump(sub, 1), 35);  // The dead band alone is 28 us.
  sub.run(8);
  const marine::BodyState held = sub.body;
  sub.run(3);
  EXPECT_LT((sub.body.p_W - held.p_W).norm(), 0.04);
  sub.order("nudge 0.5 0 -0.3 20");
  sub.run(10);
  EXPECT_LT((sub.body.p_W - held.position_of({0.5, 0, -0.3})).norm(), 0.06);
  EXPECT_NEAR(rotation_log(sub.body.R_WB * held.R_WB.transpose()).z(), radians(20), 0.03);
  sub.order("release");
  EXPECT_LT(largest_jump(sub, 1.2), 35);
  expect_handed_back(sub, "as ordered");
}

TEST(Companion, RefusesToEngageAndSaysWhy) {
  using Spoil = void (*)(StandInSub&);
  const std::initializer_list<std::pair<Spoil, const char*>> cases{
      {[](StandInSub& s) { s.is_armed = false; }, "not armed"},
      {[](StandInSub& s) { s.mode = depth_hold_mode; }, "not in MANUAL"},
      {[](StandInSub& s) { s.is_topside_on = false; }, "no heartbeat from the topside"},
      {[](StandInSub& s) { s.is_autopilot_on = false; }, "no heartbeat from ArduSub"},
      {[](StandInSub& s) { s.has_lock = false; }, "no DVL lock"},
      {[](StandInSub& s) { s.joystick = {.x = 300, .z = 500}; }, "operator is steering"},
      {[](StandInSub& s) { s.parameters["FS_PILOT_INPUT"] = 0; }, "FS_PILOT_INPUT is 0"},
      {[](StandInSub& s) { s.parameters["FS_PILOT_TIMEOUT"] = 30; }, "at most 3"},
      {[](StandInSub& s) { s.parameters["FRAME_CONFIG"] = 1; }, "FRAME_CONFIG is 1"},
      {[](StandInSub& s) { s.parameters["SERVO3_FUNCTION"] = 1; }, "it must be 35"},
      {[](StandInSub& s) { s.parameters["RC5_REVERSED"] = 1; }, "RC5_REVERSED"},
      {[](StandInSub& s) { s.parameters.erase("FS_GCS_ENABLE"); }, "FS_GCS_ENABLE"}};
  for (const auto& [spoil, reason] : cases) {
    StandInSub sub;
    spoil(sub);
    sub.run(4);
    sub.said.clear();
    sub.order("hold");
    sub.run(0.1);
    EXPECT_TRUE(has_said(sub, reason));
    EXPECT_EQ(sub.last_override, -1) << reason;
  }
}

TEST(Companion, MalformedOrdersDoNothing) {
  StandInSub sub;
  engage(sub);
  for (const char* line : {"hodl", "nudge 1", "nudge nan 0 0", "nudge 1e999 0 0", "nudge 1 0 0x",
                           "release now", "joints 1"}) {
    sub.order(line);
    EXPECT_TRUE(sub.last_said.starts_with("not understood")) << line;
  }
  for (const char* line : {"nudge 6 0 0", "nudge 0 0 -4", "nudge 0 0 0 270"}) {
    sub.order(line);
    EXPECT_TRUE(sub.last_said.starts_with("refused")) << line;
  }
  sub.order("nudge 0.1 0 0 \r");
  EXPECT_EQ(sub.last_said, "nudged");
}

TEST(Companion, KeepsBetweenTheSurfaceAndTheSeabed) {
  CompanionSettings settings = StandInSub::heavy();
  settings.box.depth = 1.8;
  StandInSub sub(settings);
  engage(sub);
  for (const auto& [line, answer] :
       std::initializer_list<std::pair<const char*, const char*>>{{"identify", "altitude of 2.1 m"},
                                                                  {"nudge 0 0 -2", "nudged"},
                                                                  {"nudge 0 0 -2", "surface"},
                                                                  {"nudge 0 0 3", "nudged"},
                                                                  {"nudge 0 0 1", "seabed"}}) {
    sub.order(line);
    EXPECT_NE(sub.last_said.find(answer), std::string::npos) << sub.last_said;
  }
}

TEST(Companion, HoldsBesideACentredJoystickAndYieldsWhenItMoves) {
  CompanionSettings settings = StandInSub::heavy();
  settings.hold_button = 3;
  StandInSub sub(settings);
  sub.joystick = {.x = 33, .z = 501, .r = -38};
  sub.run(5);
  sub.joystick->buttons = 1 << 3;
  sub.run(2.025);
  ASSERT_EQ(state_of(sub), State::holding);
  EXPECT_EQ(sub.channels, sub.companion->decision().channels);
  sub.joystick->y = 400;
  sub.run(0.05);
  EXPECT_EQ(sub.channels[5], 1580);
  sub.joystick = {.z = 500, .buttons = 1 << 3};  // A button that stays down does not engage again.
  expect_handed_back(sub, "the operator is steering");
}

TEST(Companion, ReleasesWhenTheTopsideFallsSilent) {
  StandInSub sub;
  engage(sub);
  sub.is_topside_on = false;
  sub.run(3.1);
  expect_handed_back(sub, "no heartbeat from the topside");
}

TEST(Companion, BridgesALostLockAndThenHandsOverToDepthHold) {
  CompanionSettings settings = StandInSub::heavy();
  settings.pilot.navigator.bridge_time = 4;
  for (const bool is_silent : {false, true}) {
    StandInSub sub(settings);
    engage(sub);
    (is_silent ? sub.is_dvl_on : sub.has_lock) = false;
    sub.run(3);
    EXPECT_EQ(sub.last_said, "DVL lock lost; bridging");
    EXPECT_EQ(state_of(sub), State::holding);
    sub.run(1.5);
    expect_handed_back(sub, "DVL lock did not return", depth_hold_mode);
  }
}

TEST(Companion, DoesNotDescendTowardsASeabedThatItCannotSee) {
  StandInSub sub;
  engage(sub);
  sub.has_lock = false;
  sub.run(3);
  sub.order("nudge 0 0 4");
  EXPECT_EQ(sub.last_said, "refused: the DVL does not see the seabed");
  sub.order("nudge 0 0 -0.5");
  EXPECT_EQ(sub.last_said, "nudged");
}

TEST(Companion, NoticesCommandsThatAreIgnored) {
  StandInSub sub;
  sub.takes_overrides = false;
  sub.run(5);
  sub.order("hold");
  sub.run(4);
  expect_handed_back(sub, "the motors do not follow", depth_hold_mode);
}

TEST(Companion, DoesNotResumeAfterTheAutopilotReboots) {
  StandInSub sub;
  engage(sub);
  sub.reboot();
  sub.parameters["FS_PILOT_INPUT"] = 0;
  sub.run(3);
  sub.is_armed = true;
  expect_handed_back(sub, "");
  EXPECT_TRUE(has_said(sub, "FS_PILOT_INPUT is 0"));
  sub.parameters["FS_PILOT_INPUT"] = 2;
  sub.run(3);
  EXPECT_EQ(sub.last_said, "ready");
}

TEST(Companion, ByDefaultItWaitsUntilEachAxisHasAnsweredAPush) {
  CompanionSettings settings = StandInSub::heavy();
  settings.trust_signs = CompanionSettings().trust_signs;
  StandInSub sub(settings);
  sub.current_W.setZero();
  sub.run(5);
  sub.order("hold");
  EXPECT_EQ(sub.last_said, "refused: first push surge, sway, heave, yaw");
  EXPECT_EQ(sub.last_override, -1);

  const std::array<mav::ManualControl, 4> pushes{
      {{.z = 750}, {.x = 500, .z = 500}, {.y = 500, .z = 500}, {.z = 500, .r = 500}}};
  for (const mav::ManualControl& push : pushes) {
    sub.joystick = push;
    sub.run(1.2);
    sub.joystick = {.z = 500};
    sub.run(4);
  }
  sub.order("hold");
  EXPECT_EQ(sub.last_said, "holding") << sub.said;
}

TEST(Companion, AWrongSignBarsTheHoldOrEndsIt) {
  StandInSub flown;
  flown.dvl_signs.y() = -1;
  flown.joystick = {.z = 500};
  flown.run(4);
  flown.joystick->y = 800;
  flown.run(1.5);
  flown.joystick->y = 0;
  flown.run(1);
  flown.order("hold");
  EXPECT_TRUE(has_said(flown, "refused: sway answers the wrong way"));

  StandInSub unflown;
  unflown.dvl_signs.y() = -1;
  unflown.run(5);
  unflown.order("hold");
  while (state_of(unflown) == State::holding && unflown.now < 30 * nanos_per_second)
    unflown.run(0.05);
  EXPECT_LT(unflown.body.p_W.head<2>().norm(), 3);
  expect_handed_back(unflown, "", depth_hold_mode);
}

TEST(Companion, HoldsAndLetsGoOverALinkThatDropsDelaysRepeatsAndCorrupts) {
  StandInSub sub;
  sub.mishap_chance = 0.08;
  engage(sub);
  sub.run(6);
  const Vec3 held = sub.body.p_W;
  sub.run(10);
  EXPECT_EQ(state_of(sub), State::holding) << sub.said;
  EXPECT_LT((sub.body.p_W - held).norm(), 0.1);
  sub.order("release");
  sub.run(1.1);
  expect_handed_back(sub, "as ordered");
}

TEST(Companion, InShadowItDecidesButNeverCommands) {
  CompanionSettings settings = StandInSub::heavy();
  settings.shadow = true;
  StandInSub sub(settings);
  engage(sub);
  EXPECT_NE(sub.companion->decision().channels, pilot::neutral_channels);
  EXPECT_EQ(sub.companion->last_words(), "");
  sub.is_dvl_on = false;
  sub.run(16);
  EXPECT_TRUE(has_said(sub, "shadow: released"));
  EXPECT_EQ(sub.last_override, -1);
  EXPECT_EQ(sub.mode, manual_mode);
}

TEST(Companion, IdentifiesInsideItsBoxAndThenHolds) {
  SKIP_WHEN_SANITIZED();
  CompanionSettings settings = StandInSub::heavy();
  settings.box = {1, 0.5, 150};
  StandInSub sub(settings);
  engage(sub);
  sub.run(8);
  const Vec3 centre = sub.body.p_W;
  sub.order("identify");
  Vec6 fastest = Vec6::Zero();
  for (int step = 0; step < 6000 && state_of(sub) == State::identifying; ++step) {
    sub.run(0.05);
    fastest = fastest.cwiseMax(sub.body.nu_B.cwiseAbs());
    ASSERT_LT((sub.body.p_W - centre).head<2>().norm(), 1);
    ASSERT_LT(std::abs((sub.body.p_W - centre).z()), 0.5);
  }
  EXPECT_EQ(sub.last_said, "manoeuvre finished; holding");
  EXPECT_LT((sub.body.p_W - centre).norm(), 0.5);
  EXPECT_GT(fastest.minCoeff(), 0.1);
}

}  // namespace
}  // namespace truekeel::live
