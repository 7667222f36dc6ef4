#include "truekeel/live/deadman.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <system_error>

namespace truekeel::live {
namespace {

constexpr int repeats = 5;  // Datagrams get lost.

struct Will {
  Address to;
  std::size_t size;
  std::array<char, 512> words;
};

[[noreturn]] void watch(int line, const UdpSocket& socket, Nanos longest_silence) {
  // What ends the program must not end its watcher first.
  setsid();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
  Will will{};
  for (ssize_t received = -1; received != 0;) {
    wait_for_input({line}, longest_silence);
    received = recv(line, &will, sizeof will, MSG_DONTWAIT);
    if (received > 0 || will.size == 0) continue;
    for (int i = 0; i < repeats; ++i) socket.send({will.words.data(), will.size}, will.to);
    will.size = 0;
  }
  _exit(0);
}

}  // namespace

Deadman::Deadman(const UdpSocket& socket, Nanos longest_silence) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "the deadman cannot start");
  line_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  child_ = fork();
  if (child_ < 0)
    throw std::system_error(errno, std::generic_category(), "the deadman cannot start");
  if (child_ > 0) return;
  line_ = Descriptor();
  watch(far_end.number(), socket, longest_silence);
}

Deadman::~Deadman() {
  line_ = Descriptor();
  waitpid(child_, nullptr, 0);
}

void Deadman::entrust(std::string_view last_words, const Address& to) {
  Will will{to};
  will.size = last_words.copy(will.words.data(), will.words.size());
  if (send(line_.number(), &will, sizeof will, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 && errno != EAGAIN)
    throw std::system_error(errno, std::generic_category(), "the deadman has gone");
}

}  // namespace truekeel::live
