#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/logs/log.hpp"
#include "truekeel/logs/text/layout.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs {
namespace {

constexpr std::size_t most_bytes = 1'000'000;

struct Line {
  std::string text;
  std::string place;
};

std::size_t filled(const text::Cells& cells) {
  return cells.size() - std::ranges::count(cells, "");
}

/// The first fullest line under the separator that makes it fullest: titles are shorter.
std::pair<std::size_t, char> find_header(std::span<const Line> lines) {
  std::pair<std::size_t, char> best{0, ';'};  // One column may hold decimal commas.
  std::size_t most = 1;
  text::Cells cells;
  for (std::size_t i = 0; i < std::min<std::size_t>(lines.size(), 20); ++i) {
    for (const char separator : {'\t', ';', '|', ','}) {
      text::split_cells(lines[i].text, separator, cells);
      const bool has_number = std::ranges::any_of(cells, [](std::string_view cell) {
        return !cell.empty() && (text::parse_number(cell, '.') || text::parse_number(cell, ','));
      });
      if (has_number || filled(cells) <= most) continue;
      best = {i, separator};
      most = filled(cells);
    }
  }
  return best;
}

Value cell_value(std::string_view cell) {
  if (cell.empty()) return {};
  const auto number =
      text::parse_number(cell, cell.rfind(',') + 1 > cell.rfind('.') + 1 ? ',' : '.');
  if (!number) return cell;
  return std::isnan(*number) ? Value() : Value(*number);
}

}  // namespace

Table read_sheet(const Path& path) {
  std::vector<Line> lines;
  Lines source(path);
  std::size_t bytes = 0;
  for (std::string_view line; source.next(line);) {
    if (line.find_first_not_of(",;|\t \"") == line.npos || text::is_comment(line)) continue;
    bytes += lines.emplace_back(Line{std::string(line), source.place()}).text.size();
    if (bytes > most_bytes) throw InputError(source.place() + ": a sheet may hold at most 1 MB");
  }
  if (lines.empty()) throw InputError(path.string() + ": has no header");

  const auto [header, separator] = find_header(lines);
  text::Cells cells;
  text::split_cells(lines[header].text, separator, cells);
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
  Table sheet;
  for (const std::string_view name : cells) sheet.columns.push_back(join(words(name), "_"));
  const std::size_t width = sheet.columns.size();
  for (const Line& line : std::span(lines).subspan(header + 1)) {
    text::split_cells(line.text, separator, cells);
    while (cells.size() > width && cells.back().empty()) cells.pop_back();
    if (cells.size() != width) {
      throw InputError(line.place + ": the row has " + std::to_string(cells.size()) +
                       " cells, but the header has " + std::to_string(width));
    }
    std::vector<Value>& row = sheet.rows.emplace_back();
    for (const std::string_view cell : cells)
      row.emplace_back(cell_value(cell)).origin.place = line.place;
  }
  return sheet;
}

}  // namespace truekeel::logs
