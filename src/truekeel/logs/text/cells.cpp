#include "truekeel/logs/text/cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <chrono>

#include "truekeel/core/text.hpp"
#include "truekeel/logs/collector.hpp"
#include "truekeel/logs/input.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs::text {
namespace {

using Text = std::string_view;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool take_prefix(Text& text, Text prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Up to `most` digits; -1 if there are none.
int take_digits(Text& text, int most) {
  int number = -1;
  for (; most > 0 && !text.empty() && is_digit(text[0]); --most, text.remove_prefix(1)) {
    number = std::max(number, 0) * 10 + (text[0] - '0');
  }
  return number;
}

/// With a plain sign, and without the marks that group thousands. One lone "," or "." among digits
/// stays, since it may be a decimal mark.
std::string plain_number(Text cell, char decimal_mark) {
  std::string plain = take_prefix(cell, "\u2212") || take_prefix(cell, "-") ? "-" : "";
  if (plain.empty() && !cell.starts_with("+-")) take_prefix(cell, "+");
  const Text other_mark = decimal_mark == '.' ? "," : ".";
  for (const Text mark : {other_mark, Text(" "), Text("'"), Text("\u00A0"), Text("\u202F")}) {
    Text rest = cell;
    std::string digits(rest.substr(0, rest.find_first_not_of("0123456789")));
    if (digits.empty() || digits.size() > 3 || digits[0] == '0') break;
    rest.remove_prefix(digits.size());
    int groups = 0;
    for (; take_prefix(rest, mark); ++groups) {
      if (std::min(rest.find_first_not_of("0123456789"), rest.size()) != 3) return plain += cell;
      digits += rest.substr(0, 3);
      rest.remove_prefix(3);
    }
    if (groups > (mark == other_mark && rest.empty() ? 1 : 0)) return (plain += digits) += rest;
  }
  return plain += cell;
}

std::optional<Nanos> take_date(Text& text, DateOrder order) {
  const int first = take_digits(text, 4);
  const Text mark = text.substr(0, 1);
  if (mark != "-" && mark != "/" && mark != ".") return std::nullopt;
  text.remove_prefix(1);
  int month = take_digits(text, 2);
  if (!take_prefix(text, mark)) return std::nullopt;
  int year = first;
  int day = take_digits(text, 4);
  if (first < 1000) {
    year = std::exchange(day, first);
    if (order == DateOrder::unknown && mark != "." && day != month) {
      if (day <= 12 && month <= 12) return std::nullopt;
      if (month > 12) order = DateOrder::month_first;
    }
    if (order == DateOrder::month_first) std::swap(day, month);
  }
  if (year < 1900 || year > 2110 || month < 1 || day < 1 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::nanoseconds(std::chrono::sys_days(date).time_since_epoch()).count();
}

/// "h:mm:ss.f" with an optional AM or PM, or "mm:ss.f".
std::optional<Nanos> take_clock(Text& text, bool after_date) {
  const bool has_hours = std::ranges::count(text.substr(0, 8), ':') > 1;
  int hours = 0;
  if (has_hours || after_date) {
    hours = take_digits(text, 3);
    if (!take_prefix(text, ":")) return std::nullopt;
  }
  const int minutes = take_digits(text, 2);
  std::optional<Nanos> seconds = 0;
  if (take_prefix(text, ":")) {
    seconds = take_scaled(text, text.find(',') == Text::npos ? '.' : ',', 9);
  } else if (!after_date) {
    return std::nullopt;
  }
  if (hours < 0 || minutes < 0 || minutes > 59 || !seconds) return std::nullopt;
  if (*seconds < 0 || *seconds >= 61 * nanos_per_second) return std::nullopt;
  text = trimmed(text);
  if (take_prefix(text, "AM") || take_prefix(text, "am")) hours %= 12;
  if (take_prefix(text, "PM") || take_prefix(text, "pm")) hours = hours % 12 + 12;
  return (hours * 60 + minutes) * 60 * nanos_per_second + *seconds;
}

std::optional<Nanos> parse_zone(Text text) {
  for (const Text utc : {"Z", "z", "UTC", "GMT"}) take_prefix(text, utc);
  if (text.empty()) return 0;
  const int sign = take_prefix(text, "+") ? 1 : take_prefix(text, "-") ? -1 : 0;
  const int hours = take_digits(text, 2);
  take_prefix(text, ":");
  const int minutes = std::max(take_digits(text, 2), 0);
  if (sign == 0 || hours < 0 || !text.empty()) return std::nullopt;
  return sign * (hours * 60 + minutes) * 60 * nanos_per_second;
}

}  // namespace

Text trimmed(Text text) {
  while (take_prefix(text, " ") || take_prefix(text, "\t") || take_prefix(text, "\u00A0")) {
  }
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with("\u00A0")) {
    text.remove_suffix(text.ends_with("\u00A0") ? 2 : 1);
  }
  return text;
}

void split_cells(Text line, char separator, Cells& cells) {
  cells.clear();
  const bool blanks = separator == ' ';
  while (true) {
    if (blanks) line = trimmed(line);
    const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
    std::size_t quoted_end = 0;
    for (std::size_t at = start; line.substr(at).starts_with('"'); at = quoted_end) {
      const std::size_t close = line.find('"', at + 1);  // A doubled quote goes round again.
      if (close == Text::npos) break;
      quoted_end = close + 1;
    }
    const std::size_t end =
        blanks ? line.find_first_of(" \t", quoted_end) : line.find(separator, quoted_end);
    Text cell = trimmed(line.substr(0, end));
    if (quoted_end > 0 && cell.ends_with('"')) cell = trimmed(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    if (end == Text::npos) return;
    line.remove_prefix(end + 1);
  }
}

std::optional<double> parse_number(Text cell, char decimal_mark) {
  if (cell.empty()) return NAN;
  const auto parse = [&](Text text) -> std::optional<double> {
    double number = 0;
    const auto [end, error] = fast_float::from_chars_advanced(
        text.data(), text.data() + text.size(), number,
        fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return number;
  };
  if (const auto number = parse(cell)) return number;
  if (const auto number = parse(plain_number(cell, decimal_mark))) return number;
  if (cell.size() <= 4 && is_listed(join(words(cell), ""), " na null none ")) return NAN;
  return std::nullopt;
}

std::optional<Nanos> take_scaled(Text& text, char decimal_mark, int exponent) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const bool negative = at != end && *at == '-';
  at += negative ? 1 : 0;
  std::uint64_t digits = 0;
  bool any = false;
  const auto take_run = [&](int shift_if_kept) {
    for (; at != end && is_digit(*at); ++at, any = true) {
      const bool kept = digits < 1'000'000'000'000'000'000;
      if (kept) digits = digits * 10 + (*at - '0');
      exponent += shift_if_kept + (kept ? 0 : 1);
    }
  };
  take_run(0);
  if (at != end && *at == decimal_mark) {
    ++at;
    take_run(-1);
  }
  text = {at, end};
  if (take_prefix(text, "e") || take_prefix(text, "E")) {
    const int sign = take_prefix(text, "+") || !take_prefix(text, "-") ? 1 : -1;
    const int power = take_digits(text, 3);
    any = any && power >= 0;
    exponent += sign * power;
  }
  constexpr auto latest = static_cast<std::uint64_t>(latest_stamp);
  for (; exponent > 0 && digits != 0; --exponent) {
    if (digits > latest / 10) return std::nullopt;
    digits *= 10;
  }
  for (; exponent < 0 && digits != 0; ++exponent) digits = (digits + (exponent == -1 ? 5 : 0)) / 10;
  if (!any || digits > latest) return std::nullopt;
  return negative ? -static_cast<Nanos>(digits) : static_cast<Nanos>(digits);
}

std::optional<Nanos> parse_scaled(Text cell, char decimal_mark, int exponent) {
  const std::string plain = plain_number(cell, decimal_mark);
  Text rest = plain;
  const auto scaled = take_scaled(rest, decimal_mark, exponent);
  return rest.empty() ? scaled : std::nullopt;
}

std::optional<Nanos> parse_date_time(Text cell, DateOrder order) {
  Text rest = cell;
  const std::optional<Nanos> date = take_date(rest, order);
  if (date && rest.empty()) return date;
  if (date && !take_prefix(rest, "T") && !take_prefix(rest, "t")) take_prefix(rest, ",");
  rest = date ? trimmed(rest) : cell;
  const std::optional<Nanos> clock = take_clock(rest, date.has_value());
  const std::optional<Nanos> zone = parse_zone(trimmed(rest));
  if (!clock || !zone) return std::nullopt;
  return date.value_or(0) + *clock - *zone;
}

std::string quoted_cell(Text cell) { return "'" + printable(cell, 60) + "'"; }

}  // namespace truekeel::logs::text
