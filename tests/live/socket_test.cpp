#include "truekeel/live/socket.hpp"

#include <vector>

#include "support/support.hpp"

namespace truekeel::live {
namespace {

const Address any_port = parse_address("0", "test");

TEST(Address, ABarePortIsOnLoopback) {
  EXPECT_EQ(address_text(parse_address("14550", "--listen")), "127.0.0.1:14550");
  EXPECT_EQ(address_text(parse_address("127.0.0.2:9", "--listen")), "127.0.0.2:9");
  for (const std::string text : {"", "127.0.0.1", "65536", "-1", "127.0.0.1:9x"})
    EXPECT_TRUE(test::refuses([&] { parse_address(text, "--listen"); }, {"--listen", "PORT"}));
}

TEST(UdpSocket, AnswersTheSenderAndRefusesAPortInUse) {
  const UdpSocket first(any_port);
  UdpSocket second(any_port);
  EXPECT_FALSE(second.receive());
  first.send("hello", second.address());
  wait_for_input({second.descriptor()}, 30 * nanos_per_second);
  const auto datagram = second.receive();
  ASSERT_TRUE(datagram);
  EXPECT_EQ(datagram->bytes, "hello");
  EXPECT_EQ(address_text(datagram->sender), address_text(first.address()));
  EXPECT_TRUE(test::refuses([&] { const UdpSocket third(first.address()); }, {"cannot listen"}));
}

TEST(LineReader, JoinsPiecesAndDropsAnOverlongLine) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor out(ends[0]);
  LineReader reader;
  std::vector<std::string> lines;
  const OnLine keep = [&](std::string_view line) { lines.emplace_back(line); };
  {
    const Descriptor in(ends[1]);
    const std::string filler(10000, 'x');
    for (const std::string& piece : std::vector<std::string>{"a", "b\n", filler, filler, "\nc\n"}) {
      ASSERT_EQ(write(in.number(), piece.data(), piece.size()), piece.size());
      EXPECT_TRUE(reader.read(out.number(), keep));
    }
  }
  EXPECT_FALSE(reader.read(out.number(), keep));
  EXPECT_EQ(lines, (std::vector<std::string>{"ab", "c"}));
}

TEST(LineClient, FindsItsServerAgainAfterARestart) {
  std::optional<LineServer> server(any_port);
  const Address address = server->address();
  LineClient client(address);
  const auto hears = [&](const std::string& word) {
    bool heard = false;
    for (int attempt = 0; attempt < 3000 && !heard; ++attempt) {
      server->send(word + '\n');
      wait_for_input({client.descriptor()}, nanos_per_second / 100);
      client.read([&](std::string_view line) { heard = heard || line == word; });
    }
    return heard;
  };
  EXPECT_TRUE(hears("before"));
  server.emplace(address);
  EXPECT_TRUE(hears("after"));
}

}  // namespace
}  // namespace truekeel::live
