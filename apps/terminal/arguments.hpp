#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "truekeel/core/fields.hpp"

namespace truekeel::terminal {

/// A program or one of its commands. Each option is `--its-key`; a `raw` one takes KEY=VALUE, any
/// number of times.
struct Usage {
  std::string name;
  std::string summary;
  std::string positional;  ///< The option that is typed without its name, if any.
  std::vector<FieldInfo> options;
};

struct Arguments {
  std::size_t command = 0;
  Value options;  ///< Only those typed, ready for `from_value`.
};

/// Empty once --help or --version has been answered. Throws InputError.
std::optional<Arguments> parse_arguments(int argc, char** argv, const Usage& program,
                                         std::span<const Usage> commands = {});

}  // namespace truekeel::terminal
