#pragma once

#include <optional>
#include <string>
#include <vector>

#include "truekeel/core/fields.hpp"

namespace truekeel::logs {

/// What a log cannot tell of itself. A command calls `declare` from its own, so that these become
/// its options.
struct Options {
  std::vector<std::string> topic;
  std::vector<std::string> columns;
  std::vector<std::string> units;
  std::optional<double> rate;
  std::string mount;

  void declare(Fields& f);
};

}  // namespace truekeel::logs
