#include <cmath>

#include "support/support.hpp"
#include "truekeel/files/csv.hpp"

namespace truekeel::files {
namespace {

TEST(WholeFile, LeavesTheEarlierFileUntilCommitted) {
  const test::Scratch scratch;
  const std::string path = scratch.write("a.txt", "old");
  WholeFile(path).write("new");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.folder()), {}), 1);
  EXPECT_TRUE(test::refuses([&] { write_file(scratch.folder(), ""); }, {"not a regular file"}));
}

TEST(WholeFile, KeepsTheEarlierFilesPermissions) {
  const test::Scratch scratch;
  const std::string path = scratch.write("a.txt", "old");
  const auto own = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
  std::filesystem::permissions(path, own);
  write_file(path, "new");
  EXPECT_EQ(std::filesystem::status(path).permissions(), own);
}

TEST(Csv, StampsAreExact) {
  EXPECT_EQ(seconds_text(1432235497988949113), "1432235497.988949113");
  EXPECT_EQ(seconds_text(-10'000'000), "-0.01");
  EXPECT_EQ(seconds_text(20'000'000'000), "20");
}

TEST(Csv, StreamsShareRowsByStamp) {
  const test::Scratch scratch;
  const Stream a{"a", {{"x"}}, {0, 2}, {0.1, NAN}};
  const Stream b{"b", {{"x"}}, {1, 2}, {3, 4}};
  write_csv(scratch.path("t.csv"), std::array{&a, &b});
  EXPECT_EQ(read_file(scratch.path("t.csv")),
            "time,x,b.x\n0,0.1,\n0.000000001,,3\n0.000000002,,4\n");
}

TEST(Csv, AFormulaStaysText) {
  const test::Scratch scratch;
  write_csv(scratch.path("t.csv"), Table{"", {"=A1", "b"}, {{"@SUM(\"1\",2)", -1.5}}});
  EXPECT_EQ(read_file(scratch.path("t.csv")), "'=A1,b\n\"'@SUM(\"\"1\"\",2)\",-1.5\n");
}

}  // namespace
}  // namespace truekeel::files
