#include "truekeel/core/table.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/core/text.hpp"

namespace truekeel {
namespace {

// UTF-8 continuation bytes take no room.
std::size_t shown_width(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string cell_text(const Value& cell) {
  using Kind = Value::Kind;
  if (cell.is(Kind::text)) return cell.as_text();
  if (cell.is(Kind::flag)) return cell.as_flag() ? "yes" : "no";
  if (cell.is(Kind::integer)) return std::to_string(cell.as_integer());
  if (cell.is(Kind::number) && !std::isnan(cell.as_number())) return rounded_text(cell.as_number());
  std::vector<std::string> items;
  for (const Value& item : cell.items()) items.push_back(cell_text(item));
  return items.empty() ? "-" : join(items);
}

std::string plain_text(const Table& table) {
  std::vector<std::vector<std::string>> lines{table.columns};
  for (const auto& row : table.rows) {
    auto& line = lines.emplace_back();
    for (const Value& cell : row) line.push_back(cell_text(cell));
  }
  std::vector<std::size_t> widths;
  for (const auto& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t j = 0; j < line.size(); ++j) {
      widths[j] = std::max(widths[j], shown_width(line[j]));
    }
  }
  std::string text = table.title.empty() ? "" : table.title + "\n";
  for (const auto& line : lines) {
    for (std::size_t j = 0; j < line.size(); ++j) {
      text += line[j];
      text += j + 1 == line.size() ? "\n" : std::string(widths[j] - shown_width(line[j]) + 2, ' ');
    }
  }
  return text;
}

}  // namespace truekeel
