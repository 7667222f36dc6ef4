#include "truekeel/pilot/navigator.hpp"

#include <limits>

#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/marine/vehicle.hpp"
#include "truekeel/pilot/navigation/filter.hpp"

namespace truekeel::pilot {
namespace {

constexpr Nanos period = 50'000'000;
using Track = DvlSample::Track;

const marine::Vehicle& heavy() {
  static const auto vehicle = files::load<marine::Vehicle>("bluerov2-heavy");
  return vehicle;
}

/// A vehicle on a level circle, or a straight line, with perfect sensors.
struct Cruise {
  double speed = 0.5, turn_rate = 0, first_yaw = 0;

  double yaw(Nanos time) const { return first_yaw + turn_rate * to_seconds(time); }
  Vec3 position(Nanos time) const {
    if (turn_rate == 0)
      return {speed * to_seconds(time) * std::cos(first_yaw),
              speed * to_seconds(time) * std::sin(first_yaw), 3};
    return {speed / turn_rate * (std::sin(yaw(time)) - std::sin(first_yaw)),
            speed / turn_rate * (std::cos(first_yaw) - std::cos(yaw(time))), 3};
  }
  std::array<Measurement, 3> samples(Nanos time) const {
    return {AttitudeSample{time, {0, 0, wrap_angle(yaw(time))}}, DepthSample{time, 3},
            DvlSample{time, {speed, 0, 0}}};
  }
};

class NavigatorTest : public testing::Test {
 protected:
  using Tamper = std::function<void(Measurement&)>;

  const Estimate& fly(double seconds, const Tamper& tamper = [](Measurement&) {}) {
    for (const Nanos end = now + to_nanos(seconds); now < end; now += period) {
      for (Measurement sample : cruise.samples(now)) {
        tamper(sample);
        navigator.push(sample);
      }
      navigator.step(now, Vec6::Zero());
    }
    return navigator.estimate();
  }
  static Tamper dvl(const Vec3& v_S, Track track) {
    return [=](Measurement& sample) {
      if (auto* report = std::get_if<DvlSample>(&sample)) *report = {report->time, v_S, track};
    };
  }
  double error() const {
    return (navigator.estimate().p_W - cruise.position(navigator.estimate().time)).norm();
  }
  void use(const marine::Sensors& sensors) {
    marine::Vehicle vehicle = heavy();
    vehicle.sensors = sensors;
    navigator = Navigator({.use_model = false}, vehicle, 1025);
  }

  Cruise cruise;
  Navigator navigator{{.use_model = false}, heavy(), 1025};
  Nanos now = 0;
};

TEST_F(NavigatorTest, TakesTheShortWayThroughSouthFromAnyHeading) {
  for (const double turn_rate : {-0.5, 0.5}) {
    for (const double first_yaw : {pi - 0.3, 0.3 - pi, pi}) {
      cruise = {0.5, turn_rate, first_yaw};
      navigator.reset();
      now = 0;
      const Estimate& estimate = fly(2);
      EXPECT_NEAR(wrap_angle(estimate.rpy.z() - cruise.yaw(estimate.time)), 0, 0.005);
      EXPECT_NEAR(estimate.nu[5], turn_rate, 0.03);
      EXPECT_LT(error(), 0.005);
    }
  }
}

TEST_F(NavigatorTest, ZerosAreNotRestWhetherFlaggedOrNot) {
  for (const Track track : {Track::lost, Track::bottom}) {
    const double variance = fly(3).p_covariance(0, 0);
    const Estimate& estimate = fly(4, dvl(Vec3::Zero(), track));
    EXPECT_EQ(estimate.status, NavigationStatus::bridging);
    EXPECT_NEAR(estimate.nu[0], 0.5, 0.01);
    EXPECT_GT(estimate.p_covariance(0, 0), 1.3 * variance);
    EXPECT_EQ(fly(1).status, NavigationStatus::good);
    EXPECT_LT(error(), 0.03);
  }
}

TEST_F(NavigatorTest, ABridgeIsBoundedAndSilenceIsLoss) {
  EXPECT_EQ(navigator.estimate().status, NavigationStatus::starting);
  fly(1);
  EXPECT_EQ(fly(14, dvl(Vec3::Zero(), Track::lost)).status, NavigationStatus::bridging);
  EXPECT_EQ(fly(2, dvl(Vec3::Zero(), Track::lost)).status, NavigationStatus::lost);
  EXPECT_EQ(fly(1).status, NavigationStatus::good);
  EXPECT_EQ(navigator.step(now + 2 * nanos_per_second, Vec6::Zero()).status,
            NavigationStatus::lost);
}

TEST_F(NavigatorTest, WaterTrackGivesTheCurrentAndIsNeverGroundSpeed) {
  const Vec3 through_water(0.2, -0.1, 0);
  for (int i = 0; i < 60; ++i) {
    navigator.push(DvlSample{now, through_water, Track::water});
    fly(0.05);
  }
  const Estimate& estimate = fly(5, dvl(through_water, Track::water));
  EXPECT_EQ(estimate.status, NavigationStatus::bridging);
  EXPECT_LT((estimate.current_W - Vec3(0.3, 0.1, 0)).norm(), 0.02);
  EXPECT_LT(error(), 0.1);
}

TEST_F(NavigatorTest, AllowsForLeverArmsAndTheDvlsMounting) {
  marine::Sensors sensors;
  sensors.dvl.r_B = {-0.5, 0, 0.2};
  sensors.dvl.rpy_BS = {0, 0, pi / 2};
  sensors.depth.r_B = {0, 0, -0.25};
  use(sensors);
  cruise.turn_rate = 0.4;
  fly(6, [](Measurement& sample) {
    // The DVL moves at (0.5, -0.2), and its x axis points to starboard.
    if (auto* report = std::get_if<DvlSample>(&sample)) report->v_S = {-0.2, -0.5, 0};
    if (auto* gauge = std::get_if<DepthSample>(&sample)) gauge->depth = 2.75;
  });
  EXPECT_LT(error(), 0.01);
}

TEST_F(NavigatorTest, IgnoresASpikeButBelievesAChangeThatLasts) {
  fly(2);
  fly(0.1, dvl({3, -2, 1}, Track::bottom));
  fly(0.1, [](Measurement& sample) {
    if (auto* compass = std::get_if<AttitudeSample>(&sample)) compass->rpy.z() = 2;
    if (auto* gauge = std::get_if<DepthSample>(&sample)) gauge->depth = 30;
  });
  EXPECT_LT(error(), 0.002);
  EXPECT_NEAR(fly(0.5, dvl({-0.3, 0, 0}, Track::bottom)).nu[0], -0.3, 0.02);
}

TEST_F(NavigatorTest, TheGaugeWinsOverADvlThatIsNotLevel) {
  for (const bool use_model : {false, true}) {
    navigator = Navigator({.use_model = use_model}, heavy(), 1025);
    now = 0;
    EXPECT_NEAR(fly(40, dvl({0.5, 0, 0.05}, Track::bottom)).p_W.z(), 3, 0.05);
    EXPECT_LT(error(), 0.1);
  }
}

TEST_F(NavigatorTest, LearnsThatItsSensorsAreNoisierThanDeclared) {
  Random random(5);
  const Tamper add_noise = [&](Measurement& sample) {
    if (auto* report = std::get_if<DvlSample>(&sample)) report->v_S.x() += random.normal(0, 0.1);
    if (auto* compass = std::get_if<AttitudeSample>(&sample))
      compass->rpy.z() += random.normal(0, 0.05);
    if (auto* gauge = std::get_if<DepthSample>(&sample)) gauge->depth += random.normal(0, 0.1);
  };
  fly(30, add_noise);
  double squares = 0;
  for (int i = 0; i < 200; ++i) squares += square(fly(0.05, add_noise).nu[0] - 0.5);
  EXPECT_LT(std::sqrt(squares / 200), 0.05);
  EXPECT_LT(error(), 0.5);
}

TEST_F(NavigatorTest, MovesToFixesOnlyWhenSeveralAgree) {
  const auto fix = [&](const Vec2& offset) {
    navigator.push(FixSample{now, cruise.position(now).head<2>() + offset});
    fly(0.2);
  };
  for (int i = 0; i < 8; ++i) fix(Vec2(i % 2 == 0 ? 10 : -10, 3 * i));
  EXPECT_LT(error(), 0.002);
  for (int i = 0; i < 8; ++i) fix(Vec2(30, 40));
  EXPECT_NEAR(error(), 50, 0.05);
}

TEST_F(NavigatorTest, LateRepeatedAndShuffledSamplesEndInTheSameEstimate) {
  Navigator prompt({}, heavy(), 1025);
  Navigator late({}, heavy(), 1025);
  Random random(3);
  std::vector<std::pair<int, Measurement>> post;
  cruise.turn_rate = 0.3;
  for (int step = 0; step < 70; ++step) {
    const Nanos time = step * period;
    for (const Measurement& sample : cruise.samples(time)) {
      if (step >= 60) break;
      prompt.push(sample);
      for (int copy = 0; copy < 2; ++copy)
        post.emplace_back(step + static_cast<int>(random.index(9)), sample);
    }
    for (const auto& [arrival, sample] : post)
      if (arrival == step) late.push(sample);
    const Vec6 applied = Vec6::Unit(0) * (40 + step % 7);
    prompt.step(time, applied);
    late.step(time, applied);
  }
  EXPECT_EQ(late.estimate().nu, prompt.estimate().nu);
  EXPECT_EQ(late.estimate().R_WB, prompt.estimate().R_WB);
  EXPECT_EQ(late.estimate().v_covariance, prompt.estimate().v_covariance);
  // Each eases towards the same position, from within 3 cm.
  EXPECT_LT((late.estimate().p_W - prompt.estimate().p_W).norm(), 0.06);
}

TEST_F(NavigatorTest, EasesTheLastThreeCentimetresOfAJumpAndOwnsUpToThem) {
  Navigator still({.use_model = false, .start_sd = 100}, heavy(), 1025);
  const auto rest = [&](int steps) {
    for (int i = 0; i < steps; ++i, now += period) {
      still.push(AttitudeSample{now});
      still.push(DepthSample{now, 3});
      still.push(DvlSample{now});
      still.step(now, Vec6::Zero());
    }
    return still.estimate();
  };
  EXPECT_NEAR(rest(1).p_W.z(), 3, 1e-6) << "the first estimate is not eased";
  rest(40);
  still.push(FixSample{now, {1, 0}});
  const Estimate jumped = rest(1);
  EXPECT_NEAR(jumped.p_W.x(), 0.97, 1e-3);
  EXPECT_NEAR(jumped.p_covariance(0, 0) - jumped.p_covariance(1, 1), square(0.03), 1e-4);
  EXPECT_NEAR(rest(100).p_W.x(), 1 - 0.03 * std::exp(-1), 1e-3);
}

TEST_F(NavigatorTest, FindsTheCurrentInSecondsHoweverLateTheFirstLock) {
  const Vec3 current_W(0.4, 0, 0);
  const Vec6 holding =
      -marine::HullModel(heavy().hull).wrench(Mat3::Identity(), Vec6::Zero(), {current_W});
  cruise.speed = 1e-6;  // Exact zeros would be lost lock.
  for (const double first_lock : {0.0, 12.0}) {
    navigator = Navigator({}, heavy(), 1025);
    for (now = 0; now < to_nanos(first_lock + 15); now += period) {
      for (const Measurement& sample : cruise.samples(now))
        if (now >= to_nanos(first_lock) || !std::holds_alternative<DvlSample>(sample))
          navigator.push(sample);
      navigator.step(now, holding);
    }
    EXPECT_LT((navigator.estimate().current_W - current_W).norm(), 0.06) << first_lock;
  }
}

TEST_F(NavigatorTest, AFullMassMatrixFitsTheTransition) {
  marine::Vehicle vehicle = heavy();
  vehicle.hull.centre_of_gravity = {0.01, 0.02, 0.03};
  vehicle.hull.linear_damping.setOnes();
  vehicle.sensors.gyro.reset();
  const navigation::Filter filter({}, vehicle.sensors, navigation::body_of(vehicle, 1025));
  navigation::Belief belief;
  navigation::Tape tape;
  filter.start(belief, Vec2::Zero());
  for (Nanos time = 0; time < 3 * period; time += period) {
    navigation::Step step{time, Vec6::Ones()};
    step.add(AttitudeSample{time, {0.1, 0.2, 0.3}});
    filter.advance(belief, step, &tape);
  }
  EXPECT_GT(tape.transitions.back().terms().size(), 200);
  EXPECT_LE(tape.transitions.back().terms().size(), 214);
}

TEST_F(NavigatorTest, GivesUpAModelThatRunsWildAndSaysSo) {
  marine::Vehicle in_grams = heavy();
  in_grams.hull.mass *= 1000;
  navigator = Navigator({}, in_grams, 1025);
  const Tamper rock = [](Measurement& sample) {
    if (auto* compass = std::get_if<AttitudeSample>(&sample)) compass->rpy.x() = 0.05;
  };
  bool was_lost = false;
  for (int i = 0; i < 100; ++i) was_lost |= fly(0.05, rock).status == NavigationStatus::lost;
  EXPECT_TRUE(was_lost);
  EXPECT_EQ(navigator.estimate().status, NavigationStatus::good);
  EXPECT_LT(error(), 0.5);
}

TEST_F(NavigatorTest, SurvivesNonsenseAndWildTimeWithoutAllocating) {
  navigator = Navigator({}, heavy(), 1025);
  fly(1);
  const Vec3 before = navigator.estimate().p_W;
  const std::size_t allocations = test::allocations_in([&] {
    for (const double bad : std::array<double, 3>{NAN, INFINITY, 1e300}) {
      const Vec3 three = Vec3::Constant(bad);
      for (const Measurement& sample : std::array<Measurement, 7>{
               DvlSample{now, three}, AttitudeSample{now, three}, DepthSample{now, bad},
               GyroSample{now, three}, AccelerometerSample{now, three},
               FixSample{now, three.head<2>()}, CurrentSample{now, three.head<2>()}})
        navigator.push(sample);
      navigator.step(now += period, Vec6::Constant(bad));
    }
    EXPECT_LT((navigator.estimate().p_W - before).norm(), 0.2);
    for (int i = 0; i < 5000; ++i) navigator.push(DepthSample{now + i * period, 3});
    using Limits = std::numeric_limits<Nanos>;
    for (const Nanos time : {now - 1, Limits::max(), Limits::min(), Limits::max()})
      EXPECT_TRUE(navigator.step(time, Vec6::Zero()).p_W.allFinite());
    navigator.step(now, Vec6::Zero());
  });
  EXPECT_EQ(allocations, 0);
  EXPECT_EQ(fly(1).status, NavigationStatus::good);
}

}  // namespace
}  // namespace truekeel::pilot
