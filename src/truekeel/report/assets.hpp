#pragma once

#include <string_view>

namespace truekeel::report {

struct Asset {
  std::string_view folder;
  std::string_view name;
  std::string_view text;
};

/// The text of assets/NAME.*, built into the library.
std::string_view asset(std::string_view name);
std::string_view plotly_script();

}  // namespace truekeel::report
