#include "fixture.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/units.hpp"
#include "truekeel/files/json.hpp"
#include "truekeel/logs/bags/bag.hpp"
#include "truekeel/logs/mounting.hpp"

namespace truekeel::logs {
namespace {

using Binary = Logs;
using Row = std::vector<double>;
using samples::Messages;

std::vector<std::string> containers(const Messages& m) {
  return {samples::mcap(m, ""),         samples::mcap(m, "zstd"),
          samples::mcap(m, "lz4"),      samples::mcap(m, "loose"),
          samples::ros1_bag(m, "none"), samples::ros1_bag(m, "lz4"),
          samples::ros1_bag(m, "bz2"),  samples::db3(m)};
}

void expect_near(const Row& actual, const Row& expected, double tolerance = 1e-6) {
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_NEAR(actual.at(i), expected[i], tolerance) << i;
}

TEST_F(Binary, EveryContainerGivesTheSameSamples) {
  Messages messages = samples::imu_messages(23);
  std::vector<std::string> files = containers(messages);
  files.insert(files.end(), {samples::zstd_of(files.front()), samples::zstd_of(files.back())});
  for (samples::Message& message : messages) message.cdr = samples::zstd_of(message.cdr);
  files.push_back(samples::db3(messages));
  for (const std::string& file : files) {
    const Loaded loaded = read(file);
    EXPECT_EQ(loaded.trace.at("imu").size(), 23);
    EXPECT_TRUE(is_true(loaded));
    EXPECT_EQ(join(loaded.summary.warnings), "");
  }
}

TEST_F(Binary, ACutAtAnyOffsetGivesTheIntactPartAndAWarning) {
  for (const std::string& file : containers(samples::imu_messages(7))) {
    std::size_t most = 0;
    const std::size_t stride = file.starts_with("SQL") ? 37 : file.size() > 2000 ? 3 : 1;
    for (std::size_t size = (file.size() - 1) % stride; size < file.size(); size += stride) {
      SCOPED_TRACE(file.substr(1, 5) + " cut at " + std::to_string(size) + " of " +
                   std::to_string(file.size()));
      try {
        const Loaded loaded = read(file.substr(0, size));
        ASSERT_TRUE(is_true(loaded));
        ASSERT_FALSE(loaded.summary.warnings.empty());
        // Trailing zeros cannot be told from lost bytes, so a message that ends in them is
        // withheld.
        ASSERT_GE(loaded.trace.at("imu").size() + 2, most);
        most = std::max(most, loaded.trace.at("imu").size());
      } catch (const InputError&) {
        ASSERT_LE(most, 2);
      }
    }
    EXPECT_GE(most, 6);
  }
}

TEST_F(Binary, ACutLz4BlockGivesItsStart) {
  const std::string bag = samples::ros1_bag(samples::imu_messages(5), "lz4");
  const std::size_t block_end = bag.find(std::string("\4\0\0\0op=\7", 8), bag.size() - 150) - 12;
  EXPECT_EQ(read(bag.substr(0, block_end - 10)).trace.at("imu").size(), 4);
}

TEST_F(Binary, AKilledRecorderOrAZeroedTailLosesLittle) {
  const Messages messages = samples::imu_messages(13);
  const std::string whole = samples::mcap(messages, "", false);
  for (const std::string& file :
       {samples::ros1_bag(messages, "none", true), samples::ros1_bag(messages, "lz4", true),
        whole.substr(0, whole.size() - 400) + std::string(4096, '\0')}) {
    const Loaded loaded = read(file);
    EXPECT_GE(loaded.trace.at("imu").size(), 12);
    EXPECT_TRUE(is_true(loaded));
    EXPECT_EQ(loaded.summary.warnings.size(), 1);
  }
}

TEST_F(Binary, NoFlippedBitUnderAChecksumBecomesData) {
  const Messages m = samples::imu_messages(12);
  Random random(3);
  for (const std::string& file :
       {samples::mcap(m, ""), samples::mcap(m, "zstd"), samples::mcap(m, "lz4"),
        samples::mcap(m, "loose"), samples::ros1_bag(m, "lz4"), samples::ros1_bag(m, "bz2")}) {
    int partly_read = 0;
    for (int trial = 0; trial < 150; ++trial) {
      std::string damaged = file;
      damaged[random.bits() % file.size()] ^= static_cast<char>(1 << random.bits() % 8);
      try {
        const Loaded loaded = read(damaged);
        ASSERT_TRUE(is_true(loaded));
        ASSERT_TRUE(loaded.trace.at("imu").size() == 12 || !loaded.summary.warnings.empty());
        ++partly_read;
      } catch (const InputError& refusal) {
        ASSERT_TRUE(Bytes(refusal.what()).starts_with(scratch.path("log.dat")));
      }
    }
    EXPECT_GT(partly_read, 0);
  }
}

TEST_F(Binary, MutantsOfEverySeedAreReadOrRefused) {
  Random random(7);
  for (const auto& [parser, seed] : samples::seeds()) {
    for (int trial = 0; trial < 40; ++trial) {
      std::string bytes = seed;
      for (int edit = 0; edit < trial % 5 && !bytes.empty(); ++edit) {
        const std::size_t at = random.bits() % bytes.size();
        const std::string other = random.bits() % 2 == 0
                                      ? bytes.substr(random.bits() % bytes.size(), 9)
                                      : std::string(1, static_cast<char>(random.bits()));
        bytes.replace(at, random.bits() % 2 == 0 ? other.size() : random.bits() % 9, other);
      }
      ASSERT_NO_THROW(samples::exercise(parser, bytes, scratch.path("mutant"))) << parser << trial;
    }
  }
}

TEST_F(Binary, TopicsBecomeStreamsInOurFrames) {
  const std::vector<std::string> files = containers(samples::mixed_messages());
  for (const std::string& file : {files[0], files[4], files[7]}) {
    const Loaded loaded =
        read(file, {}, {{"imu", "range", "command", "joints", "dvl", "attitude", "depth", "fix"}});
    EXPECT_EQ(row(loaded, "range", 1), (Row{1.5, HUGE_VAL}));
    EXPECT_EQ(row(loaded, "command", 1), (Row{0.5, -0.25}));
    EXPECT_EQ(loaded.trace.at("command").stamps, loaded.trace.at("imu").stamps);
    EXPECT_EQ(join(names_of(loaded.trace.at("joints").channels)), "elbow, wheel");
    expect_near(row(loaded, "dvl", 0), {0, -1, -0.5});  // The mast's x points left.
    EXPECT_EQ(row(loaded, "depth", 0), Row{12});
    expect_near(row(loaded, "fix", 0), {4, 3});
    // The IMU's y points north and its z up, so the body heads north, upside down.
    const Row rpy = row(loaded, "attitude", 0);
    expect_near({std::abs(rpy[0]), rpy[1], rpy[2]}, {pi, 0, 0});
    EXPECT_EQ(mounting_text(find_mounting(log_of(file), {})->R_BS), "left,forward,down");
  }
  EXPECT_FALSE(find_mounting(log_of(samples::db3(samples::imu_messages(2))), {}));
}

TEST_F(Binary, SeveralImusNeedAChoice) {
  Messages messages = samples::imu_messages(3, "/imu/a");
  for (const auto& message : samples::imu_messages(5, "/imu/b")) messages.push_back(message);
  const std::string bag = samples::mcap(messages, "");
  EXPECT_TRUE(refuses(bag, {"/imu/a, /imu/b", "--topic"}));
  EXPECT_TRUE(
      refuses(bag, {"/imu/c is not in it", "/imu/b (sensor_msgs/msg/Imu)"}, {.topic = {"/imu/c"}}));
  EXPECT_EQ(read(bag, {.topic = {"imu/b"}}).trace.at("imu").size(), 5);
}

TEST_F(Binary, AnUnstampedImuInGIsMendedByTheRecorderAndByUnits) {
  Messages messages;
  for (int i = 1; i <= 3; ++i) {
    messages.push_back(
        samples::message("/imu", i * samples::period,
                         wire::ros::Imu{.linear_acceleration = {0, i == 3 ? NAN : 0, 1}}));
  }
  const std::string bag = samples::mcap(messages, "");
  EXPECT_TRUE(refuses(bag, {"--units g"}));
  const Loaded loaded = read(bag, {.units = {"g"}});
  EXPECT_EQ(loaded.trace.at("imu").stamps, (std::vector{samples::period, 2 * samples::period}));
  EXPECT_EQ(loaded.summary.mean_accel.z(), standard_gravity);
  EXPECT_EQ(
      read(bag, {.units = {"g"}}, {.needed = {"imu"}, .keep_faults = true}).trace.at("imu").size(),
      3);
}

TEST_F(Binary, ASplitRecordingIsOneRunInNumericOrder) {
  const Messages all = samples::imu_messages(22);
  for (int part = 0; part < 11; ++part) {
    scratch.write("day/drive_" + std::to_string(part) + ".mcap",
                  samples::mcap({all[2 * part], all[2 * part + 1]}, "zstd"));
  }
  scratch.write("day/drive_11.mcap", "");
  const Loaded loaded = read_log(find_log(scratch.path("day"), {}, {{"imu"}}), {}, {{"imu"}});
  EXPECT_EQ(loaded.summary.streams[0].samples, 22);
  EXPECT_EQ(loaded.summary.streams[0].gaps, 0);
  EXPECT_EQ(loaded.summary.warnings.size(), 1);
}

TEST_F(Binary, ArduPilotLogsComeOutInSi) {
  for (const std::string& file : {samples::tlog(3), samples::dataflash(3)}) {
    const Loaded loaded = read(file, {}, {{"imu", "attitude", "dvl", "fix"}});
    EXPECT_EQ(loaded.trace.at("imu").size(), 3);
    expect_near(row(loaded, "dvl", 1), {0.5, 0, 0});
    expect_near(row(loaded, "fix", 1), {111.412, 55.800}, 0.001);  // A degree at 60 N, in km.
    EXPECT_EQ(loaded.summary.parameters.at("MOT"), Value(-1.0));
    EXPECT_EQ(read(file.substr(0, file.size() - 5)).summary.warnings.size(), 1);
  }
  expect_near(row(read(samples::dataflash(1), {}, {{"attitude"}}), "attitude", 0),
              {-pi / 4, 0, -pi / 2});
  EXPECT_EQ(read(samples::dataflash(2), {.topic = {"IMU2"}}).summary.mean_accel.z(), -9.5);
  const Loaded loaded = read(samples::tlog(2), {}, {{"imu", "dvl", "depth"}});
  expect_near(row(loaded, "imu", 1), {0, 0, 0.001, 0, 0, -standard_gravity});
  EXPECT_EQ(row(loaded, "depth", 0), Row{2.5});
  EXPECT_TRUE(std::isnan(row(loaded, "dvl", 0)[0]));
}

TEST_F(Binary, DvlJsonKeepsLostLockAndWaterTrackApart) {
  const Loaded loaded =
      read(samples::dvl_json(4).substr(20) + "{\"time\":1", {}, {{"dvl", "water"}});
  EXPECT_TRUE(std::isnan(row(loaded, "dvl", 0)[0]));
  EXPECT_EQ(row(loaded, "dvl", 1), (Row{0.5, 0, -0.25, 0.002, 2.5}));
  EXPECT_EQ(loaded.trace.at("water").size(), 1);
  EXPECT_EQ(loaded.summary.warnings.size(), 2);
  const std::string rest = R"(,"vx":0,"vy":0,"vz":0,"fom":0.1,"velocity_valid":true})"
                           "\n";
  const std::string first = "{\"time\":56.388378" + rest;
  EXPECT_EQ(read(first + first + "{\"time\":60.1" + rest, {}, {{"dvl"}}).trace.at("dvl").stamps,
            (std::vector<Nanos>{56'388'378, 116'488'378}));
  EXPECT_TRUE(refuses(first + "{}\n" + first, {"log.dat:2", "JSON report"}));
}

/// "topic log_time bytes" of each message that a conformance file lists.
std::vector<std::string> listed_messages(const Path& json) {
  std::map<std::string, std::string> topics;
  std::vector<std::string> messages;
  const Value listing = files::parse_json(files::read_file(json), json);
  for (const Value& record : listing.at("records").items()) {
    std::map<std::string, Value> fields;
    for (const Value& pair : record.at("fields").items())
      fields[pair.at("0").as_text()] = pair.at("1");
    if (record.at("type").as_text() == "Channel")
      topics[fields["id"].as_text()] = fields["topic"].as_text();
    if (record.at("type").as_text() != "Message") continue;
    messages.push_back(topics.at(fields["channel_id"].as_text()) + " " +
                       fields["log_time"].as_text() + " ");
    for (const Value& byte : fields["data"].items())
      messages.back() += static_cast<char>(std::stoi(byte.as_text()));
  }
  return messages;
}

TEST(Mcap, ReadsEveryConformanceFile) {
  SKIP_WITHOUT_DATA();
  int count = 0;
  for (Path path :
       std::filesystem::recursive_directory_iterator(test::data_path("formats/mcap_conformance"))) {
    if (path.extension() != ".mcap") continue;
    std::vector<std::string> messages;
    const auto subscribe = [&](const bags::Topic& topic) -> bags::Handler {
      return [&, topic](Nanos time, Bytes data) {
        messages.push_back((topic.name + " " + std::to_string(time) + " ").append(data));
      };
    };
    bags::read_mcap(path,
                    {subscribe, [](const std::string& warning) { ADD_FAILURE() << warning; }});
    EXPECT_EQ(messages, listed_messages(path.replace_extension(".json"))) << path;
    ++count;
  }
  EXPECT_EQ(count, 416);
}

}  // namespace
}  // namespace truekeel::logs
