#include "support/support.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/sim/rover/run.hpp"

namespace truekeel::sim::rover {
namespace {

Scenario asguard_on(CourseKind kind) {
  return {
      .rover = files::load<Rover>("asguard"), .terrain = {.kind = kind}, .driver = {.speed = 0.6}};
}

std::shared_ptr<guard::Model> margin_model() {
  const guard::Threshold margin{"margin", radians(-5)};
  return std::make_shared<guard::Model>(
      guard::Model{.vehicle = files::load<Rover>("asguard").vehicle,
                   .thresholds = {margin},
                   .combined = {margin}});
}

/// A caller's own detector.
struct AlarmClock : guard::Copyable<AlarmClock> {
  std::vector<double> times;
  guard::Score update(const guard::Observation& now) override {
    const auto rings = [&](double time) {
      return std::abs(to_seconds(now.imu.stamp) - time) < 1e-3;
    };
    return {std::ranges::any_of(times, rings) ? 1.0 : 0.0};
  }
};

guard::Guard ringing_at(std::vector<double> times) {
  guard::Guard guard(margin_model(), "none");
  auto clock = std::make_unique<AlarmClock>();
  clock->times = std::move(times);
  guard.add(std::move(clock), {"clock", 0.5});
  return guard;
}

TEST(Protocol, AStopAtTheLastSaveTimePreventsTheTipAndALaterOneDoesNot) {
  Recording recording(asguard_on(CourseKind::ledge), 1);
  ASSERT_TRUE(recording.tip_time());
  const double last_save = recording.last_save_time().value();
  const Metrics in_time = judge(recording, recording.guarded_by(ringing_at({last_save})));
  EXPECT_EQ(metric(in_time, "prevented"), 1);
  EXPECT_NEAR(metric(in_time, "lead_s"), *recording.tip_time() - last_save, 1e-9);
  EXPECT_EQ(find_metric(in_time, "induced"), nullptr);
  const Metrics late = judge(recording, recording.guarded_by(ringing_at({last_save + 0.05})));
  EXPECT_EQ(metric(late, "prevented"), 0);
}

TEST(Protocol, BrakingHalfWayDownASurvivableLedgeInducesATip) {
  SKIP_WHEN_SANITIZED();
  Scenario scenario = asguard_on(CourseKind::ledge);
  scenario.terrain.height = 0.35;
  Recording recording(scenario, 0);
  ASSERT_FALSE(recording.tip_time());
  const auto diving = [](const Sample& sample) { return sample.pose.tilt() > radians(25); };
  const double time = to_seconds(std::ranges::find_if(recording.samples(), diving)->imu.stamp);
  EXPECT_EQ(metric(judge(recording, recording.guarded_by(ringing_at({time}))), "induced"), 1);
  EXPECT_EQ(metric(judge(recording, recording.guarded_by(ringing_at({}))), "induced"), 0);
}

TEST(Protocol, FalseStopsRearmAfterFiveClearSeconds) {
  Scenario scenario = asguard_on(CourseKind::flat);
  scenario.duration = 13.5;
  const guard::Guard guard = ringing_at({2, 4, 10});
  const Metrics metrics = run(scenario, 0, &guard, false).metrics;
  EXPECT_EQ(metric(metrics, "stops"), 2);
  EXPECT_NEAR(metric(metrics, "false_stops_per_h"), 2 / (12.0 / 3600), 1e-6);
}

TEST(Protocol, ANearMissIsLeftOutOfFalseStopsAndElseCountsOnce) {
  Scenario scenario = asguard_on(CourseKind::ramp);
  scenario.terrain.slope = radians(20);
  scenario.terrain.heading = 0;
  scenario.rover.vehicle.tip_angles->rear = radians(18);
  scenario.duration = 10.5;
  const guard::Guard guard = ringing_at({2, 9});
  const Metrics metrics = run(scenario, 0, &guard, false).metrics;
  EXPECT_EQ(metric(metrics, "near_miss"), 1);
  EXPECT_EQ(find_metric(metrics, "false_stops_per_h"), nullptr);
  EXPECT_NEAR(metric(metrics, "stops_with_near_misses_per_h"), 1 / (9.0 / 3600), 1e-6);
}

TEST(Protocol, SharingTheRecordingGivesWhatSimulatingAfreshGives) {
  const guard::Guard guard(margin_model());
  for (const CourseKind kind : {CourseKind::side_slope, CourseKind::rock}) {
    Recording recording(asguard_on(kind), 2);
    const Guarded shared = recording.guarded_by(guard);
    const Guarded afresh = recording.guarded_by(guard, [](auto&&...) {});
    ASSERT_EQ(shared.stops.size(), 1);
    EXPECT_EQ(shared.stops[0].time, afresh.stops.at(0).time);
    EXPECT_EQ(shared.distance, afresh.distance);
    EXPECT_EQ(shared.tip_time, afresh.tip_time);
  }
}

TEST(Protocol, TheImuIsMountedAsTheGuardExpects) {
  const auto model = margin_model();
  model->mount = {pi / 2, 0, pi};
  const guard::Guard guard(model);
  const Metrics metrics = run(asguard_on(CourseKind::side_slope), 2, &guard, false).metrics;
  EXPECT_EQ(metric(metrics, "stopped_at_start"), 0);
  EXPECT_GT(metric(metrics, "distance_m"), 3);
}

TEST(Protocol, AStopBeforeTheRoverHasMovedIsFlagged) {
  Recording recording(asguard_on(CourseKind::ledge), 1);
  EXPECT_EQ(metric(judge(recording, recording.guarded_by(ringing_at({1}))), "stopped_at_start"), 1);
}

TEST(Protocol, RefusesAGuardForAnotherGravity) {
  Scenario lunar = asguard_on(CourseKind::flat);
  lunar.gravity = Scenario::Gravity::moon;
  EXPECT_TRUE(test::refuses([&] { fitted_with(*margin_model(), lunar); }, {"9.81", "1.62"}));
}

TEST(Protocol, RefusesAGuardThatReadsSensorsTheRoverLacks) {
  const auto model = margin_model();
  model->vehicle = files::load<Rover>("asguard-beams").vehicle;
  const guard::Guard guard(model);
  EXPECT_TRUE(
      test::refuses([&] { run(asguard_on(CourseKind::flat), 0, &guard, false); }, {"2 beams"}));
}

}  // namespace
}  // namespace truekeel::sim::rover
