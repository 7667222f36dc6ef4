#include "truekeel/live/ros2/velocity_gate.hpp"

#include "guard/rig.hpp"

namespace truekeel::live {
namespace {

using guard::ms;
using guard::Velocity;

struct Gated {
  /// One IMU sample and one cycle.
  std::optional<Velocity> cycle(const guard::Motion& motion, std::optional<double> forward) {
    imu.now += 10 * ms;
    recorded.push(imu.sample(motion));
    if (forward) gate.command({*forward}, imu.now);
    return gate.cycle(imu.now);
  }

  std::vector<double> run(const guard::Motion& motion, std::optional<double> forward, int cycles) {
    std::vector<double> sent;
    for (int i = 0; i < cycles; ++i) {
      if (const auto velocity = cycle(motion, forward)) sent.push_back(velocity->forward);
    }
    return sent;
  }

  VelocityGate::Settings settings;
  test::Scratch scratch;
  guard::Rig imu{guard::test_model()};
  RecordedGuard recorded{guard::test_model(), {}, scratch.path("calls")};
  VelocityGate gate{recorded, settings};
};

TEST(VelocityGate, PassesNothingUntilReadyAndNeverRepeatsAStaleCommand) {
  Gated rover;
  EXPECT_EQ(rover.run(guard::held(0), 0.5, 90), std::vector(90, 0.0));
  EXPECT_TRUE(rover.gate.locked());
  EXPECT_EQ(rover.run(guard::held(0), 0.5, 30).back(), 0.5);
  EXPECT_FALSE(rover.gate.locked());
  EXPECT_TRUE(rover.run(guard::held(0), {}, 50).empty());
  EXPECT_EQ(rover.run(guard::held(0), {}, 20), std::vector(10, 0.0));
}

TEST(VelocityGate, SendsZeroInTheCycleOfTheStopAndReplaysToIt) {
  Gated rover;
  std::optional<Velocity> sent;
  while (rover.recorded.guard().verdict().level != guard::Level::stop) {
    sent = rover.cycle(guard::turning(0, 60),
                       rover.imu.now % (200 * ms) == 0 ? std::optional(0.5) : std::nullopt);
  }
  EXPECT_EQ(sent, Velocity{});
  EXPECT_TRUE(rover.gate.locked());

  rover.recorded.flush();
  guard::Guard again = guard::Rig().guard;
  read_recording(rover.scratch.path("calls"), [&](const Record& record) {
    if (record.kind != "setup") repeat(record, again);
  });
  EXPECT_EQ(again.verdict().stop_stamp, rover.recorded.guard().verdict().stop_stamp);
  EXPECT_EQ(again.verdict().margin, rover.recorded.guard().verdict().margin);
}

TEST(VelocityGate, InShadowSendsNothingAndRearmsItself) {
  Gated rover{{.shadow = true}};
  const guard::Motion lurch = [](double t) { return Vec3(0.9 * std::exp(-square(t - 3)), 0, 0); };
  EXPECT_TRUE(rover.run(lurch, 0.5, 700).empty());
  EXPECT_EQ(rover.recorded.guard().verdict().level, guard::Level::stop);
  rover.run(lurch, 0.5, 400);
  EXPECT_EQ(rover.recorded.guard().verdict().level, guard::Level::clear);
}

TEST(Lateness, NeedsNoAgreementOfClocks) {
  Lateness lateness;
  const Nanos ahead = 1'700'000'000 * nanos_per_second;
  EXPECT_EQ(lateness.seconds(1, ahead, 0), 0);
  EXPECT_EQ(lateness.seconds(2, 0, 500 * ms), 0);
  EXPECT_NEAR(lateness.seconds(1, ahead + 100 * ms, 1000 * ms), 0.9, 0.02);
  EXPECT_NEAR(lateness.seconds(1, ahead + 1100 * ms, 1100 * ms), 0, 1e-6);
}

}  // namespace
}  // namespace truekeel::live
