#include "truekeel/logs/plausibility.hpp"

#include <gtest/gtest.h>

#include "truekeel/logs/collector.hpp"

namespace truekeel::logs {
namespace {

TEST(Plausibility, AFaultInEveryWindowDoesNotHideWrongUnits) {
  Trace trace;
  Stream& imu = trace.add("imu", standard_channels("imu"));
  for (int i = 0; i < 500; ++i) {
    imu.stamps.push_back(i * nanos_per_second / 100);
    imu.values.insert(imu.values.end(), {i % 20 == 0 ? NAN : 10.0, 0, 0, 0, 0, 9.75});
  }
  ImuPlausibility plausibility;
  plausibility.add(imu);
  plausibility.finish();
  EXPECT_TRUE(plausibility.gyro());
  EXPECT_EQ(plausibility.mean_accel().z(), 9.75);
}

}  // namespace
}  // namespace truekeel::logs
