#pragma once

#include <netinet/in.h>

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "truekeel/core/time.hpp"
#include "truekeel/live/descriptor.hpp"

// IPv4 sockets that never block.
namespace truekeel::live {

using Address = sockaddr_in;

/// "HOST:PORT", or "PORT" for loopback. `option` names it in an InputError.
Address parse_address(const std::string& text, std::string_view option);
std::string address_text(const Address& address);

/// Returns when one of these can be read, at a signal, or after `longest`. Negative ones are
/// skipped.
void wait_for_input(std::initializer_list<int> descriptors, Nanos longest);

class UdpSocket {
 public:
  struct Datagram {
    std::string_view bytes;  ///< Valid until the next is received.
    Address sender;
  };

  /// Port 0 takes any free one. Throws InputError if the address is in use or not this machine's.
  explicit UdpSocket(const Address& local);

  int descriptor() const { return socket_.number(); }
  Address address() const;
  std::optional<Datagram> receive();
  /// A datagram that cannot be sent is lost, like any other.
  void send(std::string_view bytes, const Address& to) const;

 private:
  Descriptor socket_;
  std::string buffer_;
};

using OnLine = std::function<void(std::string_view line)>;

/// Cuts what a descriptor gives into lines, and drops any longer than 16 KiB.
class LineReader {
 public:
  /// Reads what is ready. False once the other end has closed or failed.
  bool read(int descriptor, const OnLine& on_line);

 private:
  std::string unfinished_;
  bool is_overlong_ = false;
};

/// Lines from a TCP server. It connects again whenever the server closes or falls silent.
class LineClient {
 public:
  explicit LineClient(const Address& server) : server_(server) {}

  int descriptor() const { return socket_.number(); }
  void read(const OnLine& on_line);

 private:
  Address server_;
  Descriptor socket_;
  LineReader reader_;
  Nanos next_attempt_ = 0;
};

/// Lines to the TCP client that connected last, if it keeps up.
class LineServer {
 public:
  explicit LineServer(const Address& local);

  Address address() const;
  void send(std::string_view lines);

 private:
  Descriptor listener_, client_;
};

}  // namespace truekeel::live
