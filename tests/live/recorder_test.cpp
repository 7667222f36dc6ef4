#include "truekeel/live/recorder.hpp"

#include <algorithm>
#include <cmath>

#include "support/support.hpp"

namespace truekeel::live {
namespace {

std::vector<Record> records_in(const std::string& path) {
  std::vector<Record> records;
  read_recording(path, [&](const Record& record) { records.push_back(record); });
  return records;
}

std::string every_byte() {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  return bytes;
}

TEST(Recorder, BytesNumbersAndStampsComeBackExactly) {
  const test::Scratch scratch;
  const std::string path = scratch.path("new/run.rec");
  const std::vector<double> numbers{0.1, -1e-300, INFINITY, 1.0 / 3};
  Recorder recorder(path, "a-program");
  recorder.write("bytes", 1432235497988949113, every_byte());
  recorder.write("numbers", -5, numbers);
  recorder.write("step", 7);
  recorder.flush();

  EXPECT_EQ(recorded_by(path), "a-program");
  const std::vector<Record> records = records_in(path);
  ASSERT_EQ(records.size(), 3);
  EXPECT_EQ(records[0].time, 1432235497988949113);
  EXPECT_EQ(records[0].bytes, every_byte());
  EXPECT_EQ(records[1].numbers(), numbers);
  EXPECT_EQ(records[2].kind, "step");
  EXPECT_EQ(records[2].bytes, "");
}

TEST(Recorder, AFileCutAnywhereGivesItsWholeRecords) {
  const test::Scratch scratch;
  const std::string head = "# truekeel recording 1 p\n";
  const std::string body = "1 a 12%0A\n2 b 345\n";
  for (std::size_t length = 0; length <= body.size(); ++length) {
    const std::string kept = body.substr(0, length);
    EXPECT_EQ(records_in(scratch.write("cut.rec", head + kept)).size(),
              std::ranges::count(kept, '\n'));
  }
}

TEST(Recorder, WindowsLineEndsChangeNothing) {
  const test::Scratch scratch;
  const std::string path = scratch.write("copied.calls", "# truekeel recording 1 p\r\n1 a 2\r\n");
  EXPECT_EQ(recorded_by(path), "p");
  EXPECT_EQ(records_in(path).at(0).bytes, "2");
}

TEST(Recorder, NeverReplacesAFile) {
  const test::Scratch scratch;
  const std::string path = scratch.write("old.rec", "precious");
  EXPECT_TRUE(test::refuses([&] { const Recorder recorder(path, "p"); }, {"old.rec", "exists"}));
  EXPECT_EQ(files::read_file(path), "precious");
  EXPECT_EQ(recorded_by(path), "");
}

TEST(Recorder, NamesAMalformedLine) {
  const test::Scratch scratch;
  for (const std::string line : {"x a", "1", "1 a %4", "1 a %zz"}) {
    const std::string path = scratch.write("bad.rec", "# truekeel recording 1 p\n" + line + "\n");
    EXPECT_TRUE(test::refuses([&] { records_in(path); }, {"bad.rec:2"})) << line;
  }
}

}  // namespace
}  // namespace truekeel::live
