#pragma once

#include <stdexcept>

namespace truekeel {

/// Something the user gave is wrong (exit status 2). The message reads "file:line: rule".
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A simulation left its valid range. It is never reported as a result.
struct Diverged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The user asked long work to stop.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace truekeel
