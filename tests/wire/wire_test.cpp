#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/wire/dvl.hpp"
#include "truekeel/wire/mavlink.hpp"
#include "truekeel/wire/ros.hpp"

namespace truekeel::wire {
namespace {

using Status = mavlink::Parsed::Status;

std::string attitude_frame() {
  return std::string(
      mavlink::Encoder(7, 1).encode(mavlink::Attitude{.time_boot_ms = 9, .roll = 0.3F}));
}

TEST(Mavlink, DropsTrailingZerosAndRestoresThem) {
  const std::string bytes = attitude_frame();
  const mavlink::Parsed parsed = mavlink::parse_frame(bytes);
  EXPECT_EQ(parsed.frame.payload.size(), 8);
  EXPECT_EQ(parsed.frame.system, 7);
  EXPECT_EQ(parsed.frame.as<mavlink::Attitude>()->roll, 0.3F);
  EXPECT_EQ(parsed.frame.as<mavlink::Attitude>()->yawspeed, 0);
  EXPECT_FALSE(parsed.frame.as<mavlink::Heartbeat>());
}

TEST(Mavlink, NoFlippedBitOrCutPasses) {
  const std::string good = attitude_frame();
  for (std::size_t bit = 0; bit < 8 * good.size(); ++bit) {
    std::string bad = good;
    bad[bit / 8] = static_cast<char>(bad[bit / 8] ^ (1 << bit % 8));
    EXPECT_NE(mavlink::parse_frame(bad).status, Status::good) << bit;
    EXPECT_EQ(mavlink::parse_frame(good.substr(0, bit / 8)).status, Status::incomplete);
  }
}

TEST(Mavlink, FindsEveryFrameAmongJunkWithoutAllocating) {
  Random random(1);
  std::string datagram;
  for (int frame = 0; frame < 200; ++frame) {
    for (auto n = random.bits() % 9; n > 0; --n)
      datagram += static_cast<char>(random.bits() % 3 == 0 ? 0xFD : random.bits());
    datagram += attitude_frame();
  }
  int found = 0;
  const auto parse = [&] {
    for (Bytes rest = datagram; mavlink::next_frame(rest);) ++found;
  };
  EXPECT_EQ(test::allocations_in(parse), 0);
  EXPECT_EQ(found, 200);
}

TEST(Cdr, ImuHasItsKnownLayout) {
  std::string bytes;
  ros::encode(ros::Imu{.header = {-1, "imu_link"}, .angular_velocity = {1, 2, 3}}, bytes);
  EXPECT_EQ(bytes.size(), 324);
  EXPECT_EQ(load<double>(&bytes[28 + 8 * 14]), 2);
  ros::Imu imu;
  EXPECT_EQ(test::allocations_in([&] { ASSERT_TRUE(ros::decode(bytes, imu)); }), 0);
  EXPECT_EQ(imu.header.stamp, -1);
  EXPECT_EQ(imu.header.frame_id, "imu_link");
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(ros::decode(Bytes(bytes).substr(0, size), imu));
}

TEST(Cdr, ReadsBigEndianAndXcdr2ButNoParameterList) {
  ros::Float64 number;
  ASSERT_TRUE(ros::decode(Bytes("\0\0\0\0\x3F\xF8\0\0\0\0\0\0", 12), number));
  EXPECT_EQ(number.data, 1.5);
  EXPECT_FALSE(ros::decode(Bytes("\0\3\0\0\x3F\xF8\0\0\0\0\0\0", 12), number));

  std::string bytes("\0\7\0\0", 4);
  append(bytes, std::array<std::int32_t, 3>{1, 2, 5});
  bytes.append("base\0\0\0\0", 8);  // Padded to four bytes, not eight.
  append(bytes, std::array<double, 6>{0.5});
  ros::TwistStamped twist;
  ASSERT_TRUE(ros::decode(bytes, twist));
  EXPECT_EQ(twist.twist.linear[0], 0.5);
}

TEST(Dvl, TellsLockFromLostLockFromNonsense) {
  const std::string start = R"({"time":56.5,"vx":0,"vy":0.25,"vz":0,"fom":2.6,"altitude":-1,)";
  const DvlLine lost = parse_dvl_line(start + R"("velocity_valid":false})");
  EXPECT_FALSE(lost.velocity->valid);
  EXPECT_TRUE(std::isnan(lost.velocity->altitude));
  EXPECT_EQ(lost.velocity->since_previous, 56'500'000);
  const DvlLine water = parse_dvl_line(
      start +
      R"("velocity_valid":true,"type":"velocity_water","time_of_validity":1638191471563017})");
  EXPECT_TRUE(water.velocity->water_track);
  EXPECT_EQ(water.velocity->measured_at, 1638191471563017000);
  EXPECT_TRUE(parse_dvl_line(R"({"type":"response","success":true})").understood);
  for (const std::string& bad :
       {start, start + R"("velocity_valid":true,"type":"other"})", std::string("[1]")}) {
    EXPECT_FALSE(parse_dvl_line(bad).understood) << bad;
  }
}

}  // namespace
}  // namespace truekeel::wire
