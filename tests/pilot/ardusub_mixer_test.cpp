#include "truekeel/pilot/ardusub_mixer.hpp"

#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::pilot {
namespace {

marine::Vehicle preset(const char* name) { return files::load<marine::Vehicle>(name); }

TEST(ArduSubMixer, EachChannelPushesItsOwnAxisWhicheverWayTheThrustersPoint) {
  marine::Vehicle vehicle = preset("bluerov2-heavy");
  for (const int turned : {0, 5, 6}) {
    vehicle.thrusters[turned].direction *= -1;
    const ArduSubMixer mixer(vehicle);
    const marine::Propulsion propulsion(vehicle.thruster, vehicle.thrusters);
    // Nose up, right side down, up, to starboard, forward, to the right.
    constexpr std::array axes{4, 3, 2, 5, 0, 1};
    for (int channel = 0; channel < 6; ++channel) {
      RcChannels channels = neutral_channels;
      channels[channel] = 1700;
      const Vec6 wrench = propulsion.wrench(mixer.thrusts_of(mixer.mix(channels)));
      EXPECT_GT((channel == 2 ? -1 : 1) * wrench[axes[channel]], 0.9 * wrench.norm()) << channel;
    }
  }
}

TEST(ArduSubMixer, AWrenchComesBackThroughTheCurveAndItsDeadBand) {
  for (const char* name : {"bluerov2-heavy", "bluerov2"}) {
    const marine::Vehicle vehicle = preset(name);
    const ArduSubMixer mixer(vehicle);
    const marine::Propulsion propulsion(vehicle.thruster, vehicle.thrusters);
    Random random(4);
    for (int trial = 0; trial < 200; ++trial) {
      const double most = trial % 2 == 0 ? 1 : 8;
      marine::Thrusts thrusts(propulsion.count());
      for (double& thrust : thrusts) thrust = random.uniform(-most, most);
      const Vec6 wanted = propulsion.wrench(thrusts);
      // One microsecond is up to 0.08 N on each of four thrusters.
      EXPECT_LT((propulsion.wrench(mixer.thrusts(wanted)) - wanted).norm(), 0.3) << name << trial;
    }
    EXPECT_EQ(mixer.channels(Vec6::Zero()), neutral_channels);
    EXPECT_EQ(mixer.channels(Vec6::Constant(NAN)), neutral_channels);
    EXPECT_EQ(test::allocations_in([&] { mixer.thrusts(Vec6::Ones()); }), 0);
  }
}

TEST(ArduSubMixer, SaturatesAsEachFrameDoes) {
  const RcChannels full{1500, 1500, 1700, 1500, 1900, 1900};
  const MotorOutputs heavy = ArduSubMixer(preset("bluerov2-heavy")).mix(full);
  EXPECT_EQ(Vec6(heavy.head<6>()), Vec6(0, -1, 1, 0, -0.5, -0.5));
  const MotorOutputs standard = ArduSubMixer(preset("bluerov2")).mix(full);
  EXPECT_EQ(Vec6(standard), Vec6(0, -1, 1, -0.5, -0.5, -0.5));
}

TEST(ArduSubMixer, RefusesOtherLayouts) {
  marine::Vehicle vehicle = preset("bluerov2-heavy");
  std::swap(vehicle.thrusters[4], vehicle.thrusters[5]);
  EXPECT_TRUE(test::refuses([&] { const ArduSubMixer mixer(vehicle); }, {"thruster 5"}));
  vehicle.thrusters.resize(5);
  EXPECT_TRUE(test::refuses([&] { const ArduSubMixer mixer(vehicle); }, {"6 or 8"}));
}

}  // namespace
}  // namespace truekeel::pilot
