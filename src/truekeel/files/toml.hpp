#pragma once

#include <string>
#include <string_view>

#include "truekeel/core/value.hpp"

namespace truekeel::files {

/// Every value remembers its line, as "`origin.place`:line".
Value parse_toml(std::string_view text, const Value::Origin& origin);

/// A value as typed on a command line: TOML if it is that, a list if it is numbers between commas,
/// and otherwise text.
Value parse_word(const std::string& word, const std::string& place);

/// Keys keep their order, and numbers read back exactly.
std::string toml_text(const Value& table);

/// One value as it stands after the equals sign.
std::string toml_word(const Value& value);

}  // namespace truekeel::files
