#pragma once

#include <string_view>

namespace truekeel {

/// The build and the packages read the version from this line.
inline constexpr std::string_view version = "0.2.0";

}  // namespace truekeel
