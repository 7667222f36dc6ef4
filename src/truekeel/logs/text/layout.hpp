#pragma once

#include "truekeel/logs/input.hpp"
#include "truekeel/logs/text/cells.hpp"

namespace truekeel::logs::text {

/// How a delimited file is laid out, judged from its start.
struct Layout {
  Path path;
  char separator = ',';
  char decimal_mark = '.';
  std::vector<std::string> names;  ///< One for each column; all empty without a header.
  std::vector<std::string> units;  ///< From a row below the header.
  std::size_t header_line = 0;     ///< Zero without a header.
  std::size_t lines_before_rows = 0;
  std::string preamble;                          ///< Titles and comments above the header.
  std::vector<std::vector<std::string>> sample;  ///< The first rows.

  /// "file:line" of the header.
  std::string place() const;
};

bool is_comment(std::string_view line);

/// Throws InputError for a file that holds no table of numbers.
Layout find_layout(const Path& path);

}  // namespace truekeel::logs::text
