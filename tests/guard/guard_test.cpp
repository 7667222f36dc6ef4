#include "rig.hpp"

namespace truekeel::guard {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Model with_sensors() {
  Model model = test_model();
  model.vehicle.beams = {{{0, 0, 0.6}, {0.8, 0}}};
  model.combined.push_back({"look-ahead", 0.21});
  return model;
}

/// The beam meets ground this far below the wheels.
RangeSample ground(double depth) { return {0, (0.6 + depth) / 0.6}; }

TEST(Guard, StopsOnEachEdgeWhereTheClosedFormSays) {
  // The limit, less 10 deg/s for the lead and the stop, plus the lag of the smoothing.
  const double side = 45 - 10 * (0.125 - 0.2);
  for (const auto& [axis, rate, reason, angle] :
       {std::tuple(0, -10.0, Reason::left_edge, side),
        std::tuple(0, 10.0, Reason::right_edge, side),
        std::tuple(1, -10.0, Reason::rear_edge, side + 5.19)}) {
    Rig rig(test_model(), "margin");
    EXPECT_NEAR((rig.run_to_stop(turning(axis, rate)) - 3) * 10, angle, 0.4);
    EXPECT_EQ(rig.reason(), reason);
    EXPECT_EQ(rig.sent.forward, 0);
  }
}

TEST(Guard, LeavesRoomForBrakingOnTheLeadingEdge) {
  const auto stop_angle = [](double speed, double latency, double rate, double trend_time = 0) {
    Model model = test_model();
    model.settings.margin.trend_time = trend_time;
    model.settings.margin.steepest_descent = pi / 2;
    model.vehicle.stop_latency = latency;
    Rig rig(model, "margin");
    rig.command = {speed};
    return (rig.run_to_stop(turning(1, rate)) - 3) * std::abs(rate);
  };
  EXPECT_LT(stop_angle(0.8, 0.02, 10), stop_angle(0.2, 0.02, 10) - 5);
  EXPECT_NEAR(stop_angle(0.8, 0.02, 10), stop_angle(-0.8, 0.02, -10), 0.4);
  EXPECT_NEAR(stop_angle(0.8, 0.52, 10), stop_angle(0.8, 0.02, 10) - 5, 0.4);
  // Of the 0.53 s that the stop takes, 0.34 s go at the trend, which is 3.1 s into its rise.
  EXPECT_NEAR(stop_angle(0.8, 0.52, 10, 1.5) - stop_angle(0.8, 0.52, 10),
              0.34 * 10 * std::exp(-3.1 / 1.5), 0.2);
}

TEST(Guard, GivesTheSameStopInAll24Mountings) {
  const double expected = Rig().run_to_stop(turning(0, 40, 1.2));
  int mountings = 0;
  for (int code = 0; code < 36; ++code) {
    const auto direction = [](int i) -> Vec3 { return Vec3::Unit(i % 3) * (i < 3 ? 1 : -1); };
    const Vec3 x = direction(code / 6), y = direction(code % 6);
    if (x.dot(y) != 0) continue;
    Mat3 R_BS;
    R_BS << x, y, x.cross(y);
    Model model = test_model();
    model.mount = rpy_from_rotation(R_BS);
    Rig rig(model);
    rig.R_BS = R_BS;
    EXPECT_EQ(rig.run_to_stop(turning(0, 40, 1.2)), expected) << R_BS;
    EXPECT_EQ(rig.reason(), Reason::right_edge);
    ++mountings;
  }
  EXPECT_EQ(mountings, 24);
}

TEST(Guard, ParksAndRestartsOnASlope) {
  Rig rig;
  for (const double speed : {0.0, 0.8, 0.0, -0.8}) {
    rig.command = {speed};
    EXPECT_TRUE(std::isnan(rig.run_to_stop(held(25, 15), 4)));
  }
  EXPECT_NEAR(rig.guard.observation().roll, radians(25), 0.005);
}

TEST(Guard, IgnoresOneWildSample) {
  for (const double wild : {1.9, 35.0, 99.0, 1e30, infinity, not_known}) {
    Rig rig;
    rig.tamper = [&](ImuSample& sample) {
      if (sample.stamp == 1500 * ms) sample.gyro.x() = wild;
      if (sample.stamp == 2000 * ms) sample.accel.y() = wild;
    };
    EXPECT_TRUE(std::isnan(rig.run_to_stop(held(25), 4))) << wild;
  }
}

TEST(Guard, SlowsAlongTheSamePathBeforeItStops) {
  Rig rig;
  rig.command = {1, 0.5};
  rig.run(held(0), 3);
  EXPECT_EQ(rig.guard.verdict().level, Level::clear);
  EXPECT_EQ(rig.sent.forward, 1);
  rig.run([](double t) { return Vec3(radians(std::min(39.0, 10 * (t - 3))), 0, 0); }, 12);
  EXPECT_EQ(rig.guard.verdict().level, Level::slow);
  EXPECT_EQ(rig.reason(), Reason::right_edge);
  EXPECT_NEAR(degrees(rig.guard.verdict().margin), 6, 0.3);
  EXPECT_NEAR(rig.sent.forward, (0.15 + 1) / 2, 0.04);
  EXPECT_DOUBLE_EQ(rig.sent.turn, rig.sent.forward / 2);
}

TEST(Guard, SlowsNoHarderThanItsShareOfGravity) {
  const Motion lean = [](double t) {
    return Vec3(radians(std::clamp(60 * (t - 3), 0., 42.)), 0, 0);
  };
  for (const double gravity : {standard_gravity, 1.62}) {
    Model model = test_model();
    model.vehicle.gravity = gravity;
    Rig rig(model);
    rig.command = {1};
    double hardest = 0;
    while (rig.now < 9000 * ms) {
      const double before = rig.sent.forward;
      rig.cycle(lean);
      hardest = std::max(hardest, (before - rig.sent.forward) / 0.01);
    }
    EXPECT_NEAR(hardest, model.settings.slow.braking * gravity, 1e-6);
    EXPECT_NEAR(rig.sent.forward, 0.15 + 0.85 / 8, 0.06);
  }
}

TEST(Guard, LatchesUntilResetAndThenStartsFromACrawl) {
  const Motion lurch = [](double t) { return Vec3(0.85 * std::exp(-square(t - 4)), 0, 0); };
  Rig rig;
  rig.run_to_stop(lurch);
  rig.guard.reset();
  EXPECT_EQ(rig.guard.gate({1}).forward, 0);
  rig.cycle(lurch);
  EXPECT_TRUE(rig.stopped()) << "the cause remains";
  rig.run(lurch, 6);
  EXPECT_TRUE(rig.stopped());
  EXPECT_EQ(rig.sent.forward, 0);
  rig.guard.reset();
  rig.cycle(lurch);
  EXPECT_NEAR(rig.sent.forward, 0.15, 0.01);
  rig.run(lurch, 2.1);
  EXPECT_EQ(rig.sent.forward, 0.5);
}

TEST(Guard, LetsOnlyAWayOutPassOnceAsked) {
  // Nose down and leaning right, so that a turn to the right brings the right side up.
  const Motion leaning = held(46, 5);
  Rig rig;
  rig.run(leaning, 2);  // It crawls forwards while the attitude settles.
  ASSERT_EQ(rig.reason(), Reason::right_edge);
  EXPECT_EQ(rig.guard.gate({-1}).forward, 0);
  rig.guard.allow_recovery();
  EXPECT_EQ(rig.guard.gate({1}).forward, 0);
  EXPECT_EQ(rig.guard.gate({-1}).forward, -0.15);
  EXPECT_EQ(rig.guard.gate({0, 0.2}).turn, 0);
  EXPECT_EQ(rig.guard.gate({0, -0.2}).turn, -0.2);
  const Mat3 turned = rotation_from_rpy(leaning(0)) * rotation_exp({0, 0, -0.1});
  EXPECT_LT(std::atan2(turned(2, 1), turned(2, 2)), radians(46));

  rig.command = {-1};
  rig.run([](double t) { return Vec3(radians(46 + 5 * (t - 2)), radians(5), 0); }, 1.2);
  EXPECT_EQ(rig.sent.forward, 0) << "it made things worse";
}

TEST(Guard, RollsOnBrieflyWhereBrakingWouldThrowItOver) {
  const Motion dive = [](double t) {
    return Vec3(0, radians(std::clamp(80 * (t - 3), 0., 45.)), 0);
  };
  Rig rig;
  rig.command = {0.5, 0.3};
  rig.run_to_stop(dive);
  EXPECT_TRUE(rig.guard.verdict().riding_out);
  EXPECT_GT(rig.sent.forward, 0);
  EXPECT_LE(rig.sent.forward, 0.5);
  EXPECT_EQ(rig.sent.turn, 0);
  EXPECT_EQ(rig.guard.gate({}).forward, 0) << "the operator can still stop";
  rig.run(dive, 1.02);
  EXPECT_EQ(rig.sent.forward, 0);
}

TEST(Guard, StopsOnEveryImuFault) {
  const ImuSample stuck{0, {0.01, 0, 0}, {0, 0, 9.8}};
  using Fault = std::function<void(ImuSample&)>;
  for (const auto& [reason, fault, within] : std::vector<std::tuple<Reason, Fault, double>>{
           {Reason::imu_frozen, [&](ImuSample& s) { s = {s.stamp, stuck.gyro, stuck.accel}; }, 0.3},
           {Reason::imu_silent, [](ImuSample& s) { s.stamp = 2000 * ms; }, 0.3},
           {Reason::imu_saturated, [](ImuSample& s) { s.gyro.z() = radians(250); }, 0.15},
           {Reason::imu_saturated, [](ImuSample& s) { s.accel.z() = 19.6; }, 0.15},
           {Reason::imu_invalid, [](ImuSample& s) { s.accel.x() = not_known; }, 0.04},
           {Reason::imu_contradicts, [](ImuSample& s) { s.accel /= 9.81; }, 5}}) {
    Rig rig;
    rig.run(held(0), 2);
    rig.tamper = fault;
    EXPECT_LT(rig.run_to_stop(held(0)), 2 + within) << reason_text(reason);
    EXPECT_EQ(rig.reason(), reason) << reason_text(reason);
    EXPECT_EQ(rig.sent.forward, 0);
  }
}

TEST(Guard, TimesSilenceOnTheCallersClock) {
  Rig rig;
  EXPECT_EQ(rig.guard.gate({1}).forward, 0);
  rig.guard.step(-2000 * ms);
  EXPECT_EQ(rig.guard.step(0).reason, Reason::imu_silent);
  rig.run(held(0), 2);
  EXPECT_FALSE(rig.stopped()) << "an IMU that starts late needs no reset";

  rig.tamper = [](ImuSample& sample) { sample.stamp += 1400 * ms; };
  EXPECT_TRUE(std::isnan(rig.run_to_stop(held(0), 2)));
  EXPECT_EQ(rig.guard.counts().gaps, 1);
  EXPECT_NE(rig.guard.step(rig.now + 200 * ms).level, Level::stop);
  EXPECT_EQ(rig.guard.step(rig.now + 300 * ms).reason, Reason::imu_silent);
  rig.run(held(0), 2);
  EXPECT_TRUE(rig.stopped());
}

TEST(Guard, SeesALedgeButNotAKerbOrOneWildEcho) {
  for (const double ledge : {0.3, infinity}) {
    Rig rig(with_sensors());
    rig.tamper = [&](ImuSample& sample) {
      const double t = to_seconds(sample.stamp);
      rig.guard.push(ground(t == 2     ? 5
                            : t == 2.5 ? -0.5
                            : t < 3    ? 0
                            : t < 4    ? 0.17
                                       : 0.17 + ledge));
    };
    EXPECT_NEAR(rig.run_to_stop(held(0)), 4.01, 0.015);
    EXPECT_EQ(rig.reason(), Reason::drop_ahead);
    EXPECT_EQ(rig.sent.forward, 0);
  }
}

TEST(Guard, TakesEveryDriversNoEchoAsNothingInReach) {
  for (const double none : {0.0, 4.0, 9.0, infinity}) EXPECT_EQ(range_from(none, 0.1, 4), infinity);
  EXPECT_TRUE(std::isnan(range_from(0.05, 0.1, 4)));
  EXPECT_EQ(range_from(1.5, 0.1, 4), 1.5);
  EXPECT_EQ(range_from(9, 0, 0), 9);
}

TEST(Guard, DiscountsAGrazingBeamButSeesALedgeFromARamp) {
  Model model = with_sensors();
  model.thresholds.push_back(model.combined.back());
  const auto stops = [&](double nose_up_deg, double fall) {
    const double pitch = radians(nose_up_deg);
    Rig rig(model, "look-ahead");
    rig.tamper = [&](ImuSample& sample) {
      const double height = 0.6 * std::cos(pitch) + (sample.stamp < 3000 * ms ? 0 : fall);
      rig.guard.push(RangeSample{0, height / std::sin(std::atan2(0.6, 0.8) - pitch)});
    };
    return !std::isnan(rig.run_to_stop(held(0, -nose_up_deg), 4));
  };
  EXPECT_TRUE(stops(15, 0.3));
  EXPECT_FALSE(stops(27, 0.3));
  EXPECT_FALSE(stops(35, 0)) << "level ground is far below the plane of the wheels";
}

TEST(Guard, NeitherResetNorRecoveryLeadsOverALedge) {
  double depth = 0;
  Rig rig(with_sensors());
  rig.tamper = [&](ImuSample&) { rig.guard.push(ground(depth)); };
  rig.command = {-0.5};
  rig.run(held(0), 3);
  depth = 0.25;
  rig.run(held(0), 2);
  rig.guard.reset();
  rig.cycle(held(0));
  EXPECT_EQ(rig.reason(), Reason::drop_ahead);
  rig.guard.allow_recovery();
  EXPECT_EQ(rig.guard.gate({1, 1}), Velocity{});
  EXPECT_EQ(rig.guard.gate({-1}).forward, -0.15);
  depth = 0;
  rig.run(held(0), 1);
  rig.guard.reset();
  EXPECT_TRUE(std::isnan(rig.run_to_stop(held(0), 1)));
}

TEST(Guard, ADropUnderABeamEndsARideOut) {
  double depth = 0;
  Rig rig(with_sensors());
  rig.tamper = [&](ImuSample&) { rig.guard.push(ground(depth)); };
  rig.run_to_stop(turning(1, 60));
  ASSERT_TRUE(rig.guard.verdict().riding_out);
  depth = 1;
  rig.run(turning(1, 60), 0.02);
  EXPECT_EQ(rig.sent.forward, 0);
}

TEST(Guard, FindsADeadOrReversedGyroOnUnevenGround) {
  const Motion uneven = [](double t) {
    return Vec3(0.1 * std::sin(t), 0.1 * std::cos(0.8 * t), 0);
  };
  for (const auto& [scale, reason] :
       {std::pair(Vec3(1, 1, 1), Reason::none), std::pair(Vec3(0, 0, 0), Reason::gyro_dead),
        std::pair(Vec3(1, -1, -1), Reason::gyro_reversed)}) {
    Rig rig(test_model(), "none");
    rig.tamper = [factor = scale](ImuSample& sample) { sample.gyro.array() *= factor.array(); };
    rig.run_to_stop(uneven, 15);
    EXPECT_EQ(rig.reason(), reason);
  }
}

TEST(Guard, TellsAWeakGyroFromADeadOneAndFromASprint) {
  const Motion onto_slope = [](double t) { return Vec3(0.35 * std::clamp(t - 3, 0., 1.), 0, 0); };
  for (const auto& [scale, reason] :
       {std::pair(1.0, Reason::none), std::pair(radians(1), Reason::gyro_too_small),
        std::pair(0.0, Reason::gyro_dead)}) {
    Rig rig(test_model(), "none");
    rig.tamper = [factor = scale](ImuSample& sample) { sample.gyro *= factor; };
    rig.run_to_stop(onto_slope, 12);
    EXPECT_EQ(rig.reason(), reason) << scale;
  }

  Model fast = test_model();
  fast.vehicle.top_speed = 6;
  Rig rig(fast, "none");
  rig.tamper = [](ImuSample& sample) {
    if (sample.stamp > 8000 * ms && sample.stamp <= 10000 * ms) sample.accel.x() += 3;
  };
  EXPECT_TRUE(std::isnan(rig.run_to_stop(held(0), 20)));
}

TEST(Guard, StopsWhenABeamFallsSilentOrTheArmSwingsOut) {
  Model model = with_sensors();
  model.vehicle.arm = {{.joint = "base", .mass = 8, .centre_of_mass = {0.5, 0, 0}}};
  Rig rig(model);
  rig.tamper = [&](ImuSample&) {
    rig.guard.push(ground(0));
    rig.guard.push(JointSample{0, 0});
  };
  rig.run(held(-15), 2);
  ASSERT_FALSE(rig.stopped());

  Guard swung = rig.guard;
  swung.push(JointSample{0, pi / 2});
  swung.push(ImuSample{rig.now + 10 * ms, Vec3::Zero(), rig.sample(held(-15)).accel});
  EXPECT_EQ(swung.verdict().level, Level::stop);

  rig.tamper = [&](ImuSample&) { rig.guard.push(JointSample{0, 0}); };
  rig.run(held(-15), 0.2);
  EXPECT_EQ(rig.sent.forward, 0.15);
  EXPECT_NEAR(rig.run_to_stop(held(-15)), 2.5, 0.02);
  EXPECT_EQ(rig.reason(), Reason::range_silent);
}

TEST(Guard, TakesACallersDetectorAndCopiesItsState) {
  struct Counter : Copyable<Counter> {
    double count = 0;
    Score update(const Observation& /*now*/) override { return {++count}; }
  };
  Rig rig(test_model(), "none");
  rig.guard.add(std::make_unique<Counter>(), {"counter", 150});
  rig.run(held(0), 1);
  Rig copy = rig;
  EXPECT_EQ(rig.run_to_stop(held(0)), 1.51);
  EXPECT_EQ(copy.run_to_stop(held(0)), 1.51);
  EXPECT_EQ(copy.reason(), Reason::custom);
}

TEST(Guard, StopsWhenAPlugInThatActsScoresNan) {
  struct Constant : Copyable<Constant> {
    explicit Constant(double score) : value(score) {}
    Score update(const Observation& /*now*/) override { return {value}; }
    double value;
  };
  const auto run = [](double score, bool acts, double threshold = 1) {
    Rig rig(test_model(), "none");
    rig.guard.add(std::make_unique<Constant>(score), {"mine", threshold}, acts);
    rig.run(held(0), 0.9);
    EXPECT_FALSE(rig.stopped()) << "it may wait for the attitude";
    rig.run(held(0), 0.2);
    rig.guard.allow_recovery();
    return std::pair(rig.reason(), rig.guard.gate({-1}).forward);
  };
  EXPECT_EQ(run(not_known, true), std::pair(Reason::no_score, 0.0));
  EXPECT_EQ(run(not_known, false), std::pair(Reason::none, -1.0));
  EXPECT_EQ(run(no_concern, true), std::pair(Reason::none, -1.0));
  EXPECT_TRUE(test::refuses([&] { run(0, true, not_known); }, {"mine", "NaN"}));
}

TEST(Guard, NeitherAllocatesNorPassesNonsenseWhateverItIsGiven) {
  Model model = with_sensors();
  model.vehicle.arm = {{.joint = "base", .mass = 2, .centre_of_mass = {0.3, 0, 0}}};
  model.forecaster = nn::Model::random({.units = 8}, 6, 1);
  model.thresholds.push_back({"forecast", 1});
  Rig rig(model);
  rig.guard.observe("forecast");
  const std::array odd{not_known, infinity, -infinity, 1e308, -1e308, 0.0, 90.0, -3000.0};
  const std::array odd_stamps{std::numeric_limits<Nanos>::min(), std::numeric_limits<Nanos>::max(),
                              Nanos{0}, -50 * ms};
  const auto value = [&](double usual) {
    return rig.random.chance(0.01) ? odd[rig.random.index(odd.size())] : usual;
  };
  const auto stamp = [&] {
    return rig.random.chance(0.002) ? odd_stamps[rig.random.index(odd_stamps.size())] : rig.now;
  };
  const Motion level = held(0);
  int moving = 0;
  bool sane = true;
  const auto hammer = [&] {
    for (int i = 0; i < 5000; ++i) {
      rig.now += 10 * ms;
      const ImuSample good = rig.sample(level);
      rig.guard.push(ImuSample{stamp(), good.gyro.unaryExpr(value), good.accel.unaryExpr(value)});
      rig.guard.push(RangeSample{rig.random.index(3), value(1)});
      rig.guard.push(JointSample{rig.random.index(3), value(0)});
      rig.guard.step(stamp());
      const Velocity sent = rig.guard.gate({value(0.5), value(0), value(0)});
      sane = sane && std::isfinite(sent.forward + sent.turn + sent.left) &&
             rig.guard.observation().up.allFinite();
      moving += sent.forward > 0 ? 1 : 0;
      if (i % 50 == 0) rig.guard.allow_recovery();
      if (i % 100 == 0) rig.guard.reset();
    }
  };
  EXPECT_EQ(test::allocations_in(hammer), 0);
  EXPECT_TRUE(sane);
  EXPECT_GT(moving, 500);
}

}  // namespace
}  // namespace truekeel::guard
