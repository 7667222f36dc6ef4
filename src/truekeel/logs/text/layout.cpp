#include "truekeel/logs/text/layout.hpp"

#include <algorithm>
#include <map>

#include "truekeel/core/error.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs::text {
namespace {

using Text = std::string_view;

constexpr std::size_t sample_lines = 400;
constexpr std::size_t lines_to_judge = 24;
constexpr std::size_t most_columns = 16384;

struct Shape {
  bool comment = false;
  std::size_t width = 0, numbers = 0, labels = 0, points = 0, commas = 0;

  bool is_row() const { return !comment && numbers >= 2 && 3 * numbers >= labels; }
};

Text without_comment_mark(Text line) {
  return line.substr(std::min(line.find_first_not_of("#%"), line.size()));
}

Shape shape_of(Text line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  Shape shape{is_comment(line), cells.size()};
  for (const Text cell : cells) {
    if (cell.empty() || cell == "-") continue;
    const bool point = parse_number(cell, '.').has_value();
    const bool comma = point && cell.find_first_of(".,") == Text::npos
                           ? true
                           : parse_number(cell, ',').has_value();
    const bool number = point || comma || parse_date_time(cell, DateOrder::day_first) ||
                        parse_date_time(cell, DateOrder::month_first);
    ++(number ? shape.numbers : shape.labels);
    shape.points += point && !comma ? 1 : 0;
    shape.commas += comma && !point ? 1 : 0;
  }

  return shape;
}

std::vector<std::string> first_lines(const Path& path) {
  Lines lines(path);
  std::vector<std::string> result;
  std::size_t bytes = 0;
  for (Text line; result.size() < sample_lines && bytes < longest_line && lines.next(line);) {
    if (line.find('\0') != Text::npos) {
      if (result.size() > lines_to_judge) break;
      throw InputError(path.string() +
                       ": is neither delimited text nor a log of a known kind (MCAP, db3, ROS 1 "
                       "bag, ArduPilot .bin or .tlog, DVL JSON)");
    }
    bytes += result.emplace_back(line).size();
  }
  return result;
}

/// The one that yields the most numbers in the sample's last lines, which lie below any titles.
char find_separator(const std::vector<std::string>& lines) {
  char best = ',';
  std::size_t most = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    std::size_t numbers = 0;
    std::size_t judged = 0;
    for (auto line = lines.rbegin(); line != lines.rend() && judged < lines_to_judge; ++line) {
      const Shape shape = shape_of(*line, separator);
      numbers += shape.width > 1 && !shape.comment ? shape.numbers : 0;
      judged += line->find_first_of("0123456789") != Text::npos && !shape.comment ? 1 : 0;
    }
    // Blanks also stand inside dates and after other separators, so they must win clearly.
    if (numbers > most * (separator == ' ' ? 2 : 1))
      std::tie(best, most) = std::pair(separator, numbers);
  }
  return best;
}

std::vector<std::string> header_cells(Text line, char separator) {
  Cells cells;
  split_cells(line.starts_with("# ") ? without_comment_mark(line) : line, separator, cells);
  std::vector<std::string> names;
  for (const Text cell : cells) {
    const bool is_unit = separator == ' ' && (cell.starts_with('(') || cell.starts_with('['));
    if (is_unit && cell.data() != cells[0].data() && !line.starts_with(cell[0])) {
      names.back() += cell;
    } else {
      names.emplace_back(cell);
    }
  }
  return names;
}

bool is_unit_row(const std::vector<std::string>& cells) {
  const auto units = std::ranges::count_if(cells, [](Text c) { return find_unit(c) != nullptr; });
  const auto dashes = std::ranges::count(cells, "-");
  return units + dashes > 0 &&
         2 * units >= std::ssize(cells) - std::ranges::count(cells, "") - dashes;
}

/// The header is the fullest line of labels above the first row, or the last of several.
void find_header(const std::vector<std::string>& lines, std::span<const Shape> above_rows,
                 std::size_t width, Layout& layout) {
  std::size_t most = std::max<std::size_t>(2, (width + 1) / 2);
  for (std::size_t i = 0; i < above_rows.size(); ++i) {
    const Shape& shape = above_rows[i];
    if (shape.labels < most || shape.numbers * 4 > shape.labels) continue;
    std::vector<std::string> cells = header_cells(lines[i], layout.separator);
    if (shape.comment && (cells.size() > width || cells.size() + 1 < width)) continue;
    if (is_unit_row(cells) && layout.header_line > 0) continue;
    most = std::min(shape.labels, width);
    layout.names = std::move(cells);
    layout.header_line = i + 1;
  }
  layout.lines_before_rows = layout.header_line > 0 ? layout.header_line : above_rows.size();
  for (std::size_t i = 0; i < above_rows.size(); ++i) {
    std::vector<std::string> cells = header_cells(lines[i], layout.separator);
    if (i >= layout.lines_before_rows && above_rows[i].numbers == 0 && is_unit_row(cells)) {
      layout.units = std::move(cells);
      layout.lines_before_rows = i + 1;
    } else if (i + 1 != layout.header_line) {
      layout.preamble += lines[i] + "\n";
    }
  }
}

}  // namespace

std::string Layout::place() const {
  return path.string() + (header_line > 0 ? ":" + std::to_string(header_line) : "");
}

bool is_comment(Text line) {
  if (line.starts_with('#')) {  // Unless a spreadsheet has put its error in the first cell.
    const Text first = line.substr(1, line.find_first_of(",;\t") - 1);
    return !is_listed(first, " DIV/0! N/A VALUE! REF! NAME? NUM! NULL! ");
  }
  return line.starts_with("//") || line.starts_with('%');
}

Layout find_layout(const Path& path) {
  const std::vector<std::string> lines = first_lines(path);
  Layout layout{path, find_separator(lines)};
  std::vector<Shape> shapes;
  std::map<std::size_t, std::size_t> rows_of_width;
  std::ptrdiff_t commas_over_points = 0;
  for (const std::string& line : lines) {
    const Shape& shape = shapes.emplace_back(shape_of(line, layout.separator));
    if (shape.width > most_columns) {
      throw InputError(path.string() + ":" + std::to_string(shapes.size()) +
                       ": a line may hold at most " + std::to_string(most_columns) + " cells");
    }
    if (!shape.is_row()) continue;
    ++rows_of_width[shape.width];
    commas_over_points += std::ptrdiff_t(shape.commas) - std::ptrdiff_t(shape.points);
  }
  if (rows_of_width.empty()) throw InputError(path.string() + ": has no rows of numbers");
  layout.decimal_mark = commas_over_points > 0 ? ',' : '.';

  const std::size_t width = std::ranges::max_element(rows_of_width, {}, [](const auto& entry) {
                              return std::pair(entry.second, entry.first);
                            })->first;
  // A title such as "Run,3,Day,2" is no row, unless the rows have as many labels.
  const std::size_t usual_labels =
      std::find_if(shapes.rbegin(), shapes.rend(), [&](const Shape& shape) {
        return shape.is_row() && shape.width == width;
      })->labels;
  const auto first_row = std::ranges::find_if(shapes, [&](const Shape& shape) {
    return shape.is_row() && shape.width == width &&
           (shape.labels <= usual_labels || shape.numbers > shape.labels);
  });
  find_header(lines, {shapes.begin(), first_row}, width, layout);
  if (layout.header_line == 0) layout.names.resize(width);
  while (layout.header_line > 0 && layout.names.back().empty()) layout.names.pop_back();
  layout.units.resize(layout.names.size());

  Cells cells;
  for (std::size_t i = layout.lines_before_rows; i < lines.size(); ++i) {
    if (!shapes[i].is_row() || shapes[i].width < layout.names.size()) continue;
    split_cells(lines[i], layout.separator, cells);
    layout.sample.emplace_back(cells.begin(), cells.end());
  }
  return layout;
}

}  // namespace truekeel::logs::text
