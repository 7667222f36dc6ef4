#pragma once

#include "truekeel/logs/text/clock.hpp"

namespace truekeel::logs::text {

/// The rows of a delimited file, as numbers.
class Rows {
 public:
  /// Only the columns marked `used` must hold numbers.
  Rows(const Layout& layout, const Header& header, Clock clock, const std::vector<bool>& used);

  /// False at the end. Throws InputError for a malformed row.
  bool next();
  Nanos stamp() const { return stamp_; }
  /// NaN for an empty cell.
  double number(std::size_t column) const { return numbers_[column]; }

  const Clock& clock() const { return clock_; }
  /// Set if the file ends inside a row.
  const std::string& warning() const { return warning_; }
  [[noreturn]] void refuse(const std::string& rule) const;

 private:
  enum class Use : char { skip, number, time };

  bool parse_plain(std::string_view line);
  /// False for a line that is not meant as a row.
  bool parse_carefully(std::string_view line);
  bool fits_header() const;

  const Layout& layout_;
  const Header& header_;
  Clock clock_;
  std::optional<int> plain_exponent_;
  std::vector<Use> uses_;
  Lines lines_;
  Cells cells_;
  std::vector<double> numbers_;
  Nanos stamp_ = 0;
  std::string warning_;
};

}  // namespace truekeel::logs::text
