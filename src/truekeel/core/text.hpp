#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace truekeel {

std::string join(std::span<const std::string> words, std::string_view separator = ", ");
std::vector<std::string> split(std::string_view text, char separator);

/// The `name` of each row of a table.
template <class Rows>
std::vector<std::string> names_of(const Rows& rows) {
  std::vector<std::string> names;
  names.reserve(std::size(rows));
  for (const auto& row : rows) names.emplace_back(row.name);
  return names;
}

/// The candidate that the fewest edits turn `word` into; empty if there are none.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

/// The shortest text that reads back as exactly `number`.
std::string exact_text(double number);
/// `number` to `digits` significant digits, for people.
std::string rounded_text(double number, int digits = 4);

}  // namespace truekeel
