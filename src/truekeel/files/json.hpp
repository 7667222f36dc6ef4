#pragma once

#include <string>
#include <string_view>

#include "truekeel/core/value.hpp"

namespace truekeel::files {

/// `place` names the text in errors. Nesting is limited to 64 levels.
Value parse_json(std::string_view text, const std::string& place);

/// On one line. Numbers read back exactly; NaN and infinity become null.
std::string json_text(const Value& value);

}  // namespace truekeel::files
