#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "truekeel/core/time.hpp"

namespace truekeel::logs::text {

using Cells = std::vector<std::string_view>;

std::string_view trimmed(std::string_view text);

/// Without the quotes and spaces around each. The separator ' ' stands for any run of blanks.
void split_cells(std::string_view line, char separator, Cells& cells);

/// NaN for an empty cell and for "nan", "N/A" or "null". Nothing for other text, or for a number
/// with the other decimal mark.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

/// A decimal number times 10^`exponent`, rounded, without passing through floating point. Leaves
/// `text` at what follows it. Nothing if it is no number, or if the result is no possible stamp.
std::optional<Nanos> take_scaled(std::string_view& text, char decimal_mark, int exponent);

/// The same for a whole cell.
std::optional<Nanos> parse_scaled(std::string_view cell, char decimal_mark, int exponent);

enum class DateOrder : char { unknown, day_first, month_first };

/// A date, a time of day or both; UTC unless an offset is given. Nothing for 01/02/2024 when the
/// order is unknown.
std::optional<Nanos> parse_date_time(std::string_view cell, DateOrder order);

/// In quotes, shortened, and safe for a terminal.
std::string quoted_cell(std::string_view cell);

}  // namespace truekeel::logs::text
