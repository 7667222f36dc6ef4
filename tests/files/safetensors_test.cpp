#include "truekeel/files/safetensors.hpp"

#include <cstdint>

#include "support/support.hpp"
#include "truekeel/core/error.hpp"

namespace truekeel::files {
namespace {

using test::refuses;

TensorFile sample() {
  return {{{"b.weight", {2, 3}, {1, -2, 3e-40F, 4e30F, 0, 6}}, {"a", {}, {7}}, {"none", {0}, {}}},
          {{"rate", "100"}, {"note", "größe \"x\""}}};
}

std::string foreign(const std::string& header, const std::string& data) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), 8) + header + data;
}

TEST(Safetensors, ReadsBackWhatItWrote) {
  const test::Scratch scratch;
  write_safetensors(scratch.path("new/file"), sample());
  const TensorFile file = read_safetensors(scratch.path("new/file"));
  EXPECT_EQ(file.tensors, sample().tensors);
  EXPECT_EQ(file.metadata, sample().metadata);
  EXPECT_TRUE(file.checksummed);
}

TEST(Safetensors, MetadataThatIsNotUtf8DoesNotSpoilTheChecksum) {
  EXPECT_TRUE(parse_safetensors(safetensors_bytes({{}, {{"log", "caf\xe9"}}}), "f").checksummed);
}

TEST(Safetensors, RefusesEveryTruncation) {
  const std::string bytes = safetensors_bytes(sample());
  for (std::size_t length = 0; length < bytes.size(); ++length) {
    EXPECT_TRUE(refuses([&] { parse_safetensors(bytes.substr(0, length), "cut"); },
                        {"cut: ", length > 8 ? "cut short" : "not a safetensors"}));
  }
  EXPECT_TRUE(refuses([&] { parse_safetensors(bytes + "x", "long"); }, {"no tensor"}));
}

TEST(Safetensors, NoFlippedBitPassesAsOtherChecksummedContent) {
  const std::string bytes = safetensors_bytes(sample());
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    try {
      const TensorFile file = parse_safetensors(damaged, "damaged");
      EXPECT_EQ(file.tensors, sample().tensors) << bit;
      EXPECT_TRUE(!file.checksummed || file.metadata == sample().metadata) << bit;
    } catch (const InputError& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("damaged")) << error.what();
    }
  }
}

TEST(Safetensors, ReadsAnotherProgramsDoubles) {
  const TensorFile file =
      parse_safetensors(foreign(R"({"x":{"dtype":"F64","shape":[1],"data_offsets":[0,8]}})",
                                std::string("\0\0\0\0\0\0\x04\xc0", 8)),
                        "file");
  EXPECT_EQ(file.tensors, (Tensors{{"x", {1}, {-2.5F}}}));
  EXPECT_FALSE(file.checksummed);
}

TEST(Safetensors, NamesWhatIsWrong) {
  const auto with = [](const std::string& entry, const std::string& data = "abcd") {
    return [=] { parse_safetensors(foreign("{\"x\":" + entry + "}", data), "file"); };
  };
  const std::string one = R"({"dtype":"F32","shape":[1],"data_offsets":[0,4]})";
  EXPECT_TRUE(refuses(with(R"({"dtype":"I32","shape":[1],"data_offsets":[0,4]})"), {"'x'", "F32"}));
  EXPECT_TRUE(refuses(with(R"({"dtype":"F32","shape":[2],"data_offsets":[0,4]})"), {"not fit"}));
  EXPECT_TRUE(refuses(with(R"({"dtype":"F32","shape":[-1],"data_offsets":[0,4]})"), {"shape"}));
  EXPECT_TRUE(refuses(with(R"({"dtype":"F32","shape":[1],"data_offsets":[4,0]})"), {"offsets"}));
  EXPECT_TRUE(refuses(with("3"), {"needs a dtype"}));
  EXPECT_TRUE(refuses(with(one + ",\"y\":" + one), {"'y'", "overlaps"}));
  EXPECT_TRUE(refuses(with(one, "\xff\xff\xff\x7f"), {"not finite"}));
  EXPECT_TRUE(refuses([] { parse_safetensors("PK\x03\x04 a zip file", "x.pt"); }, {"torch.save"}));
}

}  // namespace
}  // namespace truekeel::files
