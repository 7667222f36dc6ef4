#pragma once

#include "truekeel/core/table.hpp"
#include "truekeel/core/trace.hpp"
#include "truekeel/files/io.hpp"

// Clean CSV: commas, `time` first in seconds to the nanosecond, SI numbers that read back exactly,
// and an empty cell where nothing was measured.
namespace truekeel::files {

/// Writes one stream, block by block.
class CsvWriter {
 public:
  CsvWriter(Path path, std::span<const Channel> channels);
  void write(const Stream& block);
  void commit() { file_.commit(); }

 private:
  WholeFile file_;
};

void write_csv(const Path& path, const Stream& stream);

/// Streams side by side, one row per stamp. A channel whose name an earlier stream has used is
/// headed "stream.channel".
void write_csv(const Path& path, std::span<const Stream* const> streams);

void write_csv(const Path& path, const Table& table);

/// One row of a table, with its line end.
std::string csv_line(std::span<const Value> row);

/// Exact, with no trailing zeros: "1432235497.988949113".
std::string seconds_text(Nanos stamp);

}  // namespace truekeel::files
