#pragma once

#include <sys/types.h>

#include "truekeel/live/socket.hpp"

namespace truekeel::live {

/// A second process that sends one last datagram if this one ends, is killed or hangs.
class Deadman {
 public:
  /// Forks, so make it before any thread. It sends through `socket`.
  Deadman(const UdpSocket& socket, Nanos longest_silence);
  Deadman(const Deadman&) = delete;
  Deadman& operator=(const Deadman&) = delete;
  /// Returns once the last words, if any, have been sent.
  ~Deadman();

  /// Call more often than `longest_silence`. Empty words mean that nothing need be sent.
  void entrust(std::string_view last_words, const Address& to);

 private:
  Descriptor line_;
  pid_t child_;
};

}  // namespace truekeel::live
