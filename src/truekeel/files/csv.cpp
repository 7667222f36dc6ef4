#include "truekeel/files/csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <set>

#include "truekeel/core/text.hpp"

namespace truekeel::files {
namespace {

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
std::string text_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

void append_cells(std::span<const double> row, std::string& line) {
  std::array<char, 32> buffer{','};
  for (const double number : row) {
    line.append(buffer.data(), std::isnan(number)
                                   ? buffer.data() + 1
                                   : std::to_chars(buffer.begin() + 1, buffer.end(), number).ptr);
  }
}

}  // namespace

std::string seconds_text(Nanos stamp) {
  const auto [whole, fraction] = std::div(stamp, nanos_per_second);
  std::string text = (stamp < 0 ? "-" : "") + std::to_string(std::abs(whole));
  if (fraction == 0) return text;
  text += std::to_string(nanos_per_second + std::abs(fraction)).replace(0, 1, 1, '.');
  text.erase(text.find_last_not_of('0') + 1);
  return text;
}

CsvWriter::CsvWriter(Path path, std::span<const Channel> channels) : file_(std::move(path)) {
  std::string header = "time";
  for (const Channel& channel : channels) header += "," + text_cell(channel.name);
  file_.write(header + "\n");
}

void CsvWriter::write(const Stream& block) {
  std::string line;
  for (std::size_t i = 0; i < block.size(); ++i) {
    line.clear();
    line += seconds_text(block.stamps[i]);
    append_cells(block.row(i), line);
    file_.write(line += '\n');
  }
}

void write_csv(const Path& path, const Stream& stream) {
  CsvWriter writer(path, stream.channels);
  writer.write(stream);
  writer.commit();
}

void write_csv(const Path& path, std::span<const Stream* const> streams) {
  Stream merged;
  std::set<std::string> taken{"time"};
  for (const Stream* stream : streams) {
    for (Channel channel : stream->channels) {
      if (!taken.insert(channel.name).second) channel.name.insert(0, stream->name + ".");
      merged.channels.push_back(std::move(channel));
    }
  }
  CsvWriter writer(path, merged.channels);
  std::vector<std::size_t> next(streams.size());
  const auto earliest = [&] {
    std::optional<Nanos> stamp;
    for (std::size_t s = 0; s < streams.size(); ++s) {
      if (next[s] == streams[s]->size()) continue;
      if (!stamp || streams[s]->stamps[next[s]] < *stamp) stamp = streams[s]->stamps[next[s]];
    }
    return stamp;
  };
  while (const auto stamp = earliest()) {
    merged.clear();
    merged.stamps.push_back(*stamp);
    for (std::size_t s = 0; s < streams.size(); ++s) {
      if (next[s] < streams[s]->size() && streams[s]->stamps[next[s]] == *stamp) {
        const auto row = streams[s]->row(next[s]++);
        merged.values.insert(merged.values.end(), row.begin(), row.end());
      } else {
        merged.values.insert(merged.values.end(), streams[s]->width(), NAN);
      }
    }
    writer.write(merged);
  }
  writer.commit();
}

std::string csv_line(std::span<const Value> row) {
  std::vector<std::string> cells;
  for (const Value& cell : row) {
    if (cell.is(Value::Kind::number)) {
      cells.push_back(std::isnan(cell.as_number()) ? "" : exact_text(cell.as_number()));
    } else if (cell.is(Value::Kind::none)) {
      cells.emplace_back();
    } else {
      cells.push_back(cell.is_numeric() ? cell_text(cell) : text_cell(cell_text(cell)));
    }
  }
  return join(cells, ",") + "\n";
}

void write_csv(const Path& path, const Table& table) {
  WholeFile file(path);
  file.write(csv_line(Value::list(table.columns).items()));
  for (const auto& row : table.rows) file.write(csv_line(row));
  file.commit();
}

}  // namespace truekeel::files
