#include "truekeel/logs/text/rows.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>

#include "truekeel/core/error.hpp"

namespace truekeel::logs::text {

Rows::Rows(const Layout& layout, const Header& header, Clock clock, const std::vector<bool>& used)
    : layout_(layout),
      header_(header),
      clock_(std::move(clock)),
      plain_exponent_(clock_.plain_exponent()),
      lines_(layout.path),
      numbers_(used.size(), NAN) {
  for (const bool is_used : used) uses_.push_back(is_used ? Use::number : Use::skip);
  if (plain_exponent_) uses_[clock_.column()] = Use::time;
  std::string_view line;
  while (lines_.number() < layout.lines_before_rows && lines_.next(line)) {
  }
}

void Rows::refuse(const std::string& rule) const { throw InputError(lines_.place() + ": " + rule); }

bool Rows::next() {
  for (std::string_view line; lines_.next(line);) {
    if (lines_.unfinished()) {
      split_cells(line, layout_.separator, cells_);
      const bool too_short = cells_.size() < uses_.size() &&
                             parse_number(cells_[0], layout_.decimal_mark) && !cells_[0].empty();
      if (too_short || lines_.cut()) break;
    }
    if (parse_plain(line) || parse_carefully(line)) return true;
    cells_.clear();
  }
  if (lines_.cut() || (lines_.unfinished() && !cells_.empty() && cells_.size() < uses_.size())) {
    warning_ = lines_.place() + ": the file is cut off here; the rows before are read";
  }
  return false;
}

/// The common case in one pass. It gives up, and never refuses.
bool Rows::parse_plain(std::string_view line) {
  if (!plain_exponent_ || layout_.separator == ' ' || is_comment(line)) return false;
  const fast_float::parse_options format(fast_float::chars_format::general, layout_.decimal_mark);
  const char separator = layout_.separator;
  if (separator == layout_.decimal_mark) return false;
  const char* at = line.data();
  const char* const end = at + line.size();
  for (std::size_t column = 0;; ++at) {
    while (at != end && *at == ' ') ++at;
    if (uses_[column] == Use::skip) {
      if (at != end && *at == '"') return false;
      at = std::find(at, end, separator);
    } else if (uses_[column] == Use::time) {
      std::string_view rest(at, end);
      const auto stamp = take_scaled(rest, layout_.decimal_mark, *plain_exponent_);
      if (!stamp) return false;
      stamp_ = *stamp;
      at = rest.data();
    } else if (at == end || *at == separator) {
      numbers_[column] = NAN;
    } else {
      const auto parsed = fast_float::from_chars_advanced(at, end, numbers_[column], format);
      if (parsed.ec != std::errc()) return false;
      at = parsed.ptr;
    }
    if (++column == uses_.size()) return at == end || (at + 1 == end && *at == separator);
    if (at == end || *at != separator) return false;
  }
}

bool Rows::fits_header() const {
  return cells_.size() >= uses_.size() &&
         std::all_of(cells_.begin() + std::ssize(uses_), cells_.end(),
                     [](std::string_view cell) { return cell.empty(); });
}

bool Rows::parse_carefully(std::string_view line) {
  if (is_comment(line) || line == "\x1A") return false;
  split_cells(line, layout_.separator, cells_);
  if (std::ranges::all_of(cells_, [](std::string_view cell) { return cell.empty(); })) return false;
  if (!fits_header()) {
    refuse("the row has " + std::to_string(cells_.size()) + " cells, but " +
           (layout_.header_line > 0 ? "the header has " : "the other rows have ") +
           std::to_string(uses_.size()));
  }
  // Files that were joined end to end repeat their header.
  if (std::equal(layout_.names.begin(), layout_.names.end(), cells_.begin())) return false;

  bool has_numbers = false;
  for (std::size_t column = 0; column < uses_.size(); ++column) {
    if (uses_[column] != Use::number) continue;
    const auto number = parse_number(cells_[column], layout_.decimal_mark);
    if (!number) {
      refuse(header_.label(column) + " must be a number" +
             (layout_.decimal_mark == ',' ? " with a decimal comma" : "") + ", not " +
             quoted_cell(cells_[column]));
    }
    numbers_[column] = *number;
    has_numbers = has_numbers || !std::isnan(*number);
  }
  const auto stamp = clock_.stamp(cells_);
  if (stamp) return stamp_ = *stamp, true;
  if (clock_.column() == Clock::none) refuse("at this rate the time runs past the year 2116");
  if (!has_numbers && cells_[clock_.column()].empty()) return false;  // Another topic's row.
  refuse(header_.label(clock_.column()) +
         " must be a number like the others, or a date like 2024-03-15 10:00:00.5, before the year "
         "2116; it is " +
         quoted_cell(cells_[clock_.column()]));
}

}  // namespace truekeel::logs::text
