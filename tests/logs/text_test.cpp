#include "truekeel/core/text.hpp"

#include "fixture.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/core/units.hpp"
#include "truekeel/logs/mounting.hpp"

namespace truekeel::logs {
namespace {

using Text = Logs;

const std::string header = "time,wx,wy,wz,ax,ay,az\n";

std::string replaced(const std::string& text, char from, std::string_view to) {
  return join(split(text, from), to);
}

/// Two still rows under a time column of this name, with these cells.
std::string timed(const std::string& name, const std::string& first, const std::string& second) {
  return name + ";wx;wy;wz;ax;ay;az\n" + first + ";0;0;0;0;0;9.8\n" + second + ";0;0;0;0;0;9.8\n";
}

std::string as_someone_saved_it(Random& random) {
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return std::string(choices.begin()[random.bits() % choices.size()]);
  };
  const std::string separator = pick({",", ";", "\t", " ", ", ", "|"});
  const std::string quote = pick({"", "", "\""});
  const std::string mark = separator[0] == ',' && quote.empty() ? "." : pick({".", ","});
  const std::string end = pick({"\n", "\r\n", "\r"});
  const std::string last = separator == " " ? "" : pick({"", separator.c_str()});
  std::array<int, 7> order{0, 1, 2, 3, 4, 5, 6};
  for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[random.index(i + 1)]);
  std::vector<std::string> lines = split(samples::csv(6), '\n');
  lines.pop_back();
  lines[0] = pick({"time,wx,wy,wz,ax,ay,az", "TIME,WX,WY,WZ,AX,AY,AZ",
                   "t[s],gyro_x,gyro_y,gyro_z,AccX(m/s²),accY,accZ"});
  std::string text =
      pick({"", "\xEF\xBB\xBF"}) +
      replaced(pick({"", "Field day\n\n", "# by hand, run 3\n", "Run,3,Day,2\n"}), '\n', end);
  for (const std::string& line : lines) {
    std::vector<std::string> cells;
    cells.reserve(order.size());
    for (const int column : order)
      cells.push_back(quote + replaced(split(line, ',')[column], '.', mark) + quote);
    text += join(cells, separator) + last + end + pick({"", "", end.c_str()});
  }
  return text;
}

TEST_F(Text, ReadsAlikeHoweverItWasSaved) {
  Random random(5);
  for (int i = 0; i < 150; ++i) {
    const std::string text = as_someone_saved_it(random);
    SCOPED_TRACE(text);
    const Loaded loaded = read(text);
    ASSERT_EQ(loaded.trace.at("imu").size(), 6);
    ASSERT_TRUE(is_true(loaded));
  }
}

TEST_F(Text, ReadsUtf16AndZstdAndLongFiles) {
  const std::string text = samples::csv(4000);
  std::string wide = "\xFF\xFE";
  for (const char c : text) wide += {c, '\0'};
  for (const std::string& bytes : {text, wide, samples::zstd_of(text)}) {
    const Loaded loaded = read(bytes);
    EXPECT_EQ(loaded.trace.at("imu").size(), 4000);
    EXPECT_TRUE(is_true(loaded));
    EXPECT_NEAR(loaded.summary.streams[0].rate_hz, 100, 1e-6);
  }
}

TEST_F(Text, KeepsEverySpellingOfTimeExact) {
  const std::vector<Nanos> expected{1'710'496'800'500'000'000, 1'710'496'800'510'000'000};
  for (const auto& [name, first, second] : std::to_array<std::array<const char*, 3>>({
           {"time", "1710496800.5", "1.71049680051e9"},
           {"timestamp", "1710496800500", "1710496800510"},
           {"stamp", "1710496800500000000", "1710496800510000000"},
           {"TimeUS", "1710496800500000", "1710496800510000"},
           {"time (ms)", "1,710,496,800,500", "1,710,496,800,510"},
           {"sec;nanosec", "1710496800;500000000", "1710496800;510000000"},
           {"time", "2024-03-15T10:00:00.5Z", "2024-03-15 11:30:00.51+01:30"},
           {"time", "15.03.2024 10:00:00,5", "15.03.2024 10:00:00,51"},
           {"time", "3/15/2024 10:00:00.5 AM", "3/15/2024 10:00:00.51 AM"},
           {"Date;Time", "2024/03/15;10:00:00.5", "2024/03/15;10:00:00.51"},
           {"Timestamp;ms", "2024-03-15 10:00:00;500", "2024-03-15 10:00:00;510"},
       })) {
    EXPECT_EQ(read(timed(name, first, second)).trace.at("imu").stamps, expected) << first;
  }
}

TEST_F(Text, AsksForWhatItCannotKnow) {
  EXPECT_TRUE(refuses(timed("time", "10", "20"), {"no unit", "--units ms"}));
  EXPECT_EQ(read(timed("time", "10", "20"), {.units = {"ms"}}).trace.at("imu").stamps[1],
            20'000'000);
  const std::string dated = timed("time", "01/02/1970 0:00:00", "01/02/1970 0:00:00.1");
  EXPECT_TRUE(refuses(dated, {"two ways", "--units dmy"}));
  EXPECT_EQ(read(dated, {.units = {"mdy"}}).trace.at("imu").stamps[0], 86400 * nanos_per_second);
  EXPECT_TRUE(refuses(timed("time", "45366.4166666", "45366.4166667"), {"count of days"}));
  EXPECT_TRUE(refuses(timed("other", "5", "5"), {"no time column", "--rate"}));
  EXPECT_EQ(read(timed("other", "5", "5"), {.rate = 50}).trace.at("imu").stamps[1], 20'000'000);
  EXPECT_TRUE(refuses(samples::csv(5), {"100 Hz", "--rate"}, {.rate = 50}));
  const std::string bare = samples::csv(5).substr(header.size());
  EXPECT_TRUE(refuses(bare, {"no header", "--columns"}));
  EXPECT_TRUE(is_true(read(bare, {.columns = split("time,wx,wy,wz,ax,ay,az", ',')})));
  EXPECT_TRUE(refuses("time,spin,wy,wz,ax,ay,az\n" + bare, {"--columns wx="}));
  EXPECT_TRUE(is_true(read("time,spin,wy,wz,ax,ay,az\n" + bare, {.columns = {"wx=Spin"}})));
  EXPECT_TRUE(refuses("time,wx (rpm),wy,wz,ax,ay,az\n" + bare, {"'rpm'", "--units"}));
}

TEST_F(Text, NamesTheFileLineAndRuleOfAMalformedRow) {
  const std::string good = samples::csv(3);
  EXPECT_TRUE(
      refuses(good + "1,0,x,0,0,0,9.8\n", {"log.dat:5", "'wy'", "must be a number", "'x'"}));
  EXPECT_TRUE(refuses(good + "1,0,,0,0,0,9.8\n", {"log.dat:5", "'wy'", "empty"}));
  EXPECT_TRUE(refuses(good + "1,0,0,inf,0,0,9.8\n", {"log.dat:5", "'wz'", "finite"}));
  EXPECT_TRUE(refuses(good + "1,0,0\n", {"log.dat:5", "3 cells", "7"}));
  EXPECT_TRUE(refuses(good + "1,0,0,0,0,0,9,8\n", {"log.dat:5", "8 cells"}));
  EXPECT_TRUE(refuses(header + "#DIV/0!,0,0,0,0,0,9.8\n" + good.substr(header.size()),
                      {"log.dat:2", "'time'"}));
  EXPECT_TRUE(
      refuses(replaced(good, ',', ";") + "1;0;1,234;0;0;0;9.8\n", {"log.dat:5", "'1,234'"}));
  EXPECT_TRUE(refuses(good + std::string(2 << 20, '1'), {"log.dat:5", "1 MiB"}));
}

TEST_F(Text, RefusesTimeThatIsRoundedOrReversed) {
  std::string rounded = header, reversed = header;
  for (int i = 0; i < 40; ++i) {
    const std::string rest = "," + exact_text(i / 100.0) + ",0,0,0,0,9.8\n";
    rounded += std::to_string(1'700'000'000 + i / 10) + rest;
    reversed += exact_text(1 - i / 100.0) + rest;
  }
  EXPECT_TRUE(refuses(rounded, {"too coarse", "--columns time=_", "--rate"}));
  EXPECT_EQ(read(rounded, {.columns = {"time=_"}, .rate = 100}).trace.at("imu").size(), 40);
  EXPECT_TRUE(refuses(reversed, {"runs backwards"}));
}

TEST_F(Text, ACutLastRowIsLeftOutWithAWarning) {
  const std::string text = samples::csv(40);
  for (const std::string& cut : {text.substr(0, text.size() - 15),
                                 text.substr(0, text.size() - 2) + std::string(500, '\0')}) {
    const Loaded loaded = read(cut);
    EXPECT_EQ(loaded.trace.at("imu").size(), 39);
    EXPECT_EQ(loaded.summary.warnings.size(), 1);
  }
}

TEST_F(Text, CountsDuplicatesAndMarksGapsAndJumps) {
  std::string text = header;
  for (const char* time : {"0", "0.01", "0.01", "0.02", "0.03", "2", "2.01", "1", "1.01"})
    text += time + std::string(",0,0,0,0,0,9.8\n");
  const auto [trace, summary] = read(text);
  EXPECT_EQ(summary.streams[0].samples, 8);
  EXPECT_EQ(summary.streams[0].duplicates, 1);
  EXPECT_NEAR(summary.streams[0].rate_hz, 100, 1e-9);
  ASSERT_EQ(trace.events.size(), 2);
  EXPECT_EQ(trace.events[0].kind + trace.events[1].kind, "gapjump");
  EXPECT_EQ(trace.events[0].time, 2 * nanos_per_second);
}

TEST_F(Text, ConvertsUnitsAndRefusesThoseThatTheDataContradicts) {
  const auto still = [](const std::string& names, const std::string& values) {
    return names + "0," + values + "\n0.01," + values + "\n";
  };
  const std::vector<double> si{0, 0, radians(20), 0, 0, standard_gravity};
  EXPECT_EQ(
      row(read(still("t,gx_dps,gy_dps,gz [°/s],ax_g,ay_g,az (G)\n", "0,0,20,0,0,1")), "imu", 0),
      si);
  EXPECT_EQ(row(read(still(header + "s,deg/s,deg/s,deg/s,g,g,g\n", "0,0,20,0,0,1")), "imu", 0), si);
  EXPECT_EQ(row(read(still(header, "0,0,20,0,0,1"), {.units = {"deg/s", "accel=g"}}), "imu", 0),
            si);
  EXPECT_TRUE(refuses(still(header, "0,0,0,0,0,1"), {"--units g"}));
  EXPECT_TRUE(refuses(still(header, "0,0,20,0,0,9.8"), {"--units deg/s"}));
  EXPECT_TRUE(refuses(still(header, "0,0,0,0,0,0.02"), {"gravity has been taken out"}));
  EXPECT_TRUE(refuses(still(header, "0,0,0,0,0,9.8"), {"--units m/s^2"}, {.units = {"g"}}));
  EXPECT_EQ(read(still(header, "0,0,0,0,0,1.62")).summary.mean_accel.z(), 1.62);
  EXPECT_TRUE(
      test::refuses([&] { read(still("time,roll,pitch,yaw\n", "2,1,170"), {}, {{"attitude"}}); },
                    {"--units deg"}));
}

TEST_F(Text, ChoosesAmongTheSparseTopicsOfPlotJuggler) {
  std::string text = "__time";
  for (const std::string topic : {"/a/imu/", "/b/imu/"}) {
    for (const char* field :
         {"header/stamp", "angular_velocity/x", "angular_velocity/y", "angular_velocity/z",
          "linear_acceleration/x", "linear_acceleration/y", "linear_acceleration/z"}) {
      text += "," + topic + field;
    }
  }
  text +=
      "\n5.0,1.0,0,0,0,0,0,9,,,,,,,\n5.01,,,,,,,,2.0,0,0,0,0,0,10\n5.02,1.02,0,0,0,0,0,9,,,,,,,\n5."
      "03,,,,,,,,2.02,0,0,0,0,0,10\n";
  EXPECT_TRUE(refuses(text, {"--topic", "/a/imu, /b/imu"}));
  const Loaded loaded = read(text, {.topic = {"/b/imu"}});
  EXPECT_EQ(loaded.trace.at("imu").stamps, (std::vector<Nanos>{2'000'000'000, 2'020'000'000}));
  EXPECT_EQ(loaded.summary.mean_accel.z(), 10);
}

TEST_F(Text, DoubtsAboutOtherColumnsDoNotBarTheImu) {
  const Wanted looking{.optional = {"imu", "attitude"}, .only_looking = true};
  for (const std::string extra : {"Roll,Pitch,Yaw,note", "roll,pitch,yaw,heading"}) {
    const Loaded loaded =
        read("t,gx,gy,gz,acc_x_g,acc_y_g,acc_z_g," + extra + "\n0,0,0,0,0,0,1,20,5,170,0\n", {},
             looking);
    EXPECT_EQ(loaded.summary.mean_accel.z(), standard_gravity);
    EXPECT_EQ(loaded.summary.warnings.size(), 1);
  }
}

TEST_F(Text, XsensCountersWrapAndShowLostPackets) {
  const Loaded loaded = read(
      "// Update Rate: "
      "50.0Hz\nPacketCounter\tAcc_X\tAcc_Y\tAcc_Z\tFreeAcc_Z\tGyr_X\tGyr_Y\tGyr_Z\n65535\t0\t0\t9."
      "8\t0\t0\t0\t0\n1\t0\t0\t9.8\t0\t0\t0\t0\n");
  EXPECT_EQ(loaded.trace.at("imu").stamps, (std::vector<Nanos>{0, 40'000'000}));
}

TEST_F(Text, JoinsOneFilePerSensorButNotAcrossAGap) {
  std::string gyro = "time,x,y,z\n", accel = gyro;
  for (int i = 0; i < 200; ++i) {
    gyro += exact_text(i / 100.0 + 0.004) + ",0,0,0.5\n";
    if (i < 50 || i >= 150)
      accel += exact_text(i / 100.0) + "," + exact_text(i / 100.0) + ",0,9.8\n";
  }
  scratch.write("ride/Gyroscope.csv", gyro);
  scratch.write("ride/Accelerometer.csv", accel);
  const Loaded loaded = read_log(find_log(scratch.path("ride"), {}, {{"imu"}}), {}, {{"imu"}});
  const Stream& imu = loaded.trace.at("imu");
  EXPECT_EQ(imu.size(), 98);
  EXPECT_EQ(loaded.summary.streams[0].gaps, 1);
  for (std::size_t i = 0; i < imu.size(); ++i)
    EXPECT_NEAR(imu.at(i, 3), to_seconds(imu.stamps[i]), 1e-12);
}

TEST_F(Text, AFolderIsASetOfRuns) {
  scratch.write("ice/imu_01.csv", samples::csv(3));
  scratch.write("ice/pro_01.csv", "time,current\n0,1\n");
  scratch.write("ice/notes.txt", "It was cold.");
  scratch.write("ice/._imu_01.csv", samples::csv(3));
  scratch.write("sand/imu_02.csv", samples::csv(3));
  std::filesystem::create_directory_symlink(scratch.folder(), scratch.path("sand/up"));
  const std::vector<std::string> paths{scratch.folder(), scratch.path("ice/imu_01.csv")};
  EXPECT_EQ(names_of(find_logs(paths, {}, {{"imu"}})),
            (std::vector{scratch.path("ice/imu_01.csv"), scratch.path("sand/imu_02.csv")}));
  EXPECT_TRUE(test::refuses([&] { find_log(paths[0], {}, {{"imu"}}); }, {"2 runs"}));
  EXPECT_TRUE(test::refuses([&] { find_log(paths[0], {}, {{"dvl"}}); }, {"no log with dvl"}));
}

TEST_F(Text, ReadsPathsAndSheets) {
  const auto xy = std::to_array<Channel>({{"x", "m"}, {"y", "m"}});
  EXPECT_EQ(read_table(scratch.write("a.csv", "Y (cm);Time;X\n50;0;1,5\n25;10;2\n"), xy).values,
            (std::vector{1.5, 0.5, 2.0, 0.25}));
  EXPECT_TRUE(
      test::refuses([&] { read_table(scratch.write("a.csv", "time,x,y\n1,0,0\n1,0,0\n"), xy); },
                    {"a.csv:3", "rise"}));
  const Table sheet =
      read_sheet(scratch.write("b.csv", "Falls\nFile;T impact;Note\n\"a;b.csv\";1,5;\n"));
  EXPECT_EQ(join(sheet.columns), "file, t_impact, note");
  EXPECT_EQ(sheet.rows, (std::vector<std::vector<Value>>{{"a;b.csv", 1.5, {}}}));
}

TEST(Mounting, NamesAnglesAndGravityAgree) {
  const Mat3 flipped = Vec3(1, -1, -1).asDiagonal();
  for (const char* text : {"FRD", "forward, right, down", "180,0,0"})
    EXPECT_TRUE(parse_mounting(text).isApprox(flipped)) << text;
  EXPECT_EQ(parse_mounting("left,up,forward") * Vec3::UnitY(), Vec3::UnitZ());
  EXPECT_EQ(mounting_text(parse_mounting("10,-20,30")), "10,-20,30");
  EXPECT_TRUE(test::refuses([] { parse_mounting("forward,right,up"); }, {"right-handed"}));
  EXPECT_TRUE(test::refuses([] { check_upright("a", {0, 0, -9.8}, Mat3::Identity()); },
                            {"upside down", "--mount forward,right,down"}));
  EXPECT_NO_THROW(check_upright("a", {0, 0, -9.8}, flipped));
}

}  // namespace
}  // namespace truekeel::logs
