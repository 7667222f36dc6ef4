#include "truekeel/live/socket.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <vector>

#include "truekeel/core/error.hpp"

namespace truekeel::live {
namespace {

constexpr std::size_t longest_datagram = 65536, longest_line = 16384;
constexpr Nanos retry_pause = nanos_per_second / 4, longest_silence = 3 * nanos_per_second;

const sockaddr* generic(const Address& address) {
  return reinterpret_cast<const sockaddr*>(&address);
}

Descriptor open_socket(int type) {
  return Descriptor(socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

void turn_on(const Descriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.number(), level, option, &on, sizeof on);
}

void bind_to(const Descriptor& socket, const Address& local) {
  if (bind(socket.number(), generic(local), sizeof local) == 0) return;
  const std::string reason = std::strerror(errno);
  throw InputError("cannot listen on " + address_text(local) + ": " + reason);
}

Address bound_address(const Descriptor& socket) {
  Address address{};
  socklen_t size = sizeof address;
  getsockname(socket.number(), reinterpret_cast<sockaddr*>(&address), &size);
  return address;
}

}  // namespace

Address parse_address(const std::string& text, std::string_view option) {
  const std::size_t colon = text.rfind(':');
  const std::string host = colon == std::string::npos ? "127.0.0.1" : text.substr(0, colon);
  const std::string_view digits = std::string_view(text).substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  const std::string place = std::string(option) + ": \"" + text + "\" ";
  if (error != std::errc() || end != digits.end())
    throw InputError(place + "must be PORT or HOST:PORT, with a port up to 65535");

  const addrinfo wanted{.ai_family = AF_INET};
  addrinfo* found = nullptr;
  if (const int failure = getaddrinfo(host.c_str(), nullptr, &wanted, &found))
    throw InputError(place + "names no IPv4 host: " + gai_strerror(failure));
  Address address{};
  std::memcpy(&address, found->ai_addr, sizeof address);
  freeaddrinfo(found);
  address.sin_port = htons(port);
  return address;
}

std::string address_text(const Address& address) {
  std::array<char, INET_ADDRSTRLEN> host{};
  inet_ntop(AF_INET, &address.sin_addr, host.data(), host.size());
  return std::string(host.data()) + ':' + std::to_string(ntohs(address.sin_port));
}

void wait_for_input(std::initializer_list<int> descriptors, Nanos longest) {
  std::vector<pollfd> watched;
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  longest = std::max<Nanos>(longest, 0);
  const timespec timeout{longest / nanos_per_second, longest % nanos_per_second};
  ppoll(watched.data(), watched.size(), &timeout, nullptr);
}

UdpSocket::UdpSocket(const Address& local)
    : socket_(open_socket(SOCK_DGRAM)), buffer_(longest_datagram, '\0') {
  bind_to(socket_, local);
}

Address UdpSocket::address() const { return bound_address(socket_); }

std::optional<UdpSocket::Datagram> UdpSocket::receive() {
  Address sender{};
  socklen_t size = sizeof sender;
  const ssize_t length = recvfrom(descriptor(), buffer_.data(), buffer_.size(), 0,
                                  reinterpret_cast<sockaddr*>(&sender), &size);
  if (length < 0) return std::nullopt;
  return Datagram{std::string_view(buffer_).substr(0, length), sender};
}

void UdpSocket::send(std::string_view bytes, const Address& to) const {
  sendto(descriptor(), bytes.data(), bytes.size(), 0, generic(to), sizeof to);
}

bool LineReader::read(int descriptor, const OnLine& on_line) {
  pollfd watched{descriptor, POLLIN, 0};
  if (poll(&watched, 1, 0) <= 0) return true;
  std::array<char, longest_line> buffer;
  const ssize_t length = ::read(descriptor, buffer.data(), buffer.size());
  if (length <= 0) return length < 0 && (errno == EAGAIN || errno == EINTR);

  for (const char byte : std::string_view(buffer.data(), length)) {
    if (byte == '\n') {
      if (!is_overlong_) on_line(unfinished_);
      unfinished_.clear();
      is_overlong_ = false;
    } else if (unfinished_.size() < longest_line) {
      unfinished_ += byte;
    } else {
      is_overlong_ = true;
    }
  }
  return true;
}

void LineClient::read(const OnLine& on_line) {
  const Nanos now = steady_now();
  bool is_alive = true;
  if (socket_.is_open()) {
    is_alive = reader_.read(descriptor(), [&](std::string_view line) {
      next_attempt_ = now + longest_silence;
      on_line(line);
    });
  }
  if (is_alive && now >= next_attempt_) {
    socket_ = open_socket(SOCK_STREAM);
    reader_ = {};
    next_attempt_ = now + longest_silence;
    is_alive = connect(descriptor(), generic(server_), sizeof server_) == 0 || errno == EINPROGRESS;
  }
  if (!is_alive) {
    socket_ = Descriptor();
    next_attempt_ = now + retry_pause;
  }
}

LineServer::LineServer(const Address& local) : listener_(open_socket(SOCK_STREAM)) {
  turn_on(listener_, SOL_SOCKET, SO_REUSEADDR);
  bind_to(listener_, local);
  listen(listener_.number(), 4);
}

Address LineServer::address() const { return bound_address(listener_); }

void LineServer::send(std::string_view lines) {
  for (int next = 0;
       (next = accept4(listener_.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;) {
    client_ = Descriptor(next);
    turn_on(client_, IPPROTO_TCP, TCP_NODELAY);
  }
  if (client_.is_open() &&
      ::send(client_.number(), lines.data(), lines.size(), MSG_NOSIGNAL) != std::ssize(lines))
    client_ = Descriptor();
}

}  // namespace truekeel::live
