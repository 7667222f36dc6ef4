#pragma once

#include <string>
#include <vector>

#include "truekeel/core/value.hpp"

namespace truekeel {

/// Text and numbers for people: shown in the terminal and in reports, or saved as CSV.
struct Table {
  std::string title;
  std::vector<std::string> columns;  ///< With units, as in "Error (cm)".
  std::vector<std::vector<Value>> rows;
};

/// Numbers to four digits; a dash for a cell that is empty or NaN.
std::string cell_text(const Value& cell);

/// Columns aligned with spaces.
std::string plain_text(const Table& table);

}  // namespace truekeel
