#pragma once

#include <span>
#include <string_view>

namespace truekeel::files {

/// A file of `presets/`, built into the library.
struct Preset {
  std::string_view kind;  ///< Its folder.
  std::string_view name;
  std::string_view text;  ///< TOML, whose first line is a comment that says what it is.
};

std::span<const Preset> presets();

}  // namespace truekeel::files
