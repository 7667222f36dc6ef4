#pragma once

#include "truekeel/logs/text/columns.hpp"

namespace truekeel::logs::text {

/// Gives each row of a delimited file its stamp.
class Clock {
 public:
  static constexpr std::size_t none = -1;

  /// `imu` holds the columns of an IMU, whose topic may have a stamp of its own, and whose rate
  /// reveals time in the wrong unit. Throws InputError where the time or its unit cannot be known.
  Clock(const Layout& layout, const Header& header, const Options& options, const Column* imu);

  /// Nothing for a cell that is not a time.
  std::optional<Nanos> stamp(const Cells& cells);

  /// The column that says most about the time, or `none`.
  std::size_t column() const { return column_; }
  /// If the stamp is that column's number and no more: the power of ten that makes it nanoseconds.
  std::optional<int> plain_exponent() const;
  /// The median over the first rows; zero if time stands still there.
  Nanos usual_step() const { return usual_step_; }
  const std::string& description() const { return description_; }

 private:
  enum class Kind : char { number, date_time, counter, row_count };

  bool use_time_column(const Header& header, const Options& options, const Column* imu);
  void use_rate(const Header& header, const Options& options);
  void choose_unit(const Header& header, const Options& options, const Column& column);
  void find_date_order(const Options& options);
  void find_second_column(const Header& header, const std::string& topic);
  void check_step(const Header& header, const Options& options, bool has_imu) const;
  std::vector<double> sampled(std::size_t column) const;
  std::optional<Nanos> counted(std::string_view cell);

  const Layout& layout_;
  Kind kind_ = Kind::number;
  std::size_t column_ = none;
  int exponent_ = 9;
  bool unit_known_ = true;
  DateOrder order_ = DateOrder::unknown;
  std::size_t added_column_ = none;  ///< A date, or a fraction of a second.
  std::optional<int> added_exponent_;
  Nanos usual_step_ = 0;
  std::string description_;

  double rate_ = 0;  ///< Counts a second.
  Nanos modulus_ = 0;
  Nanos count_ = 0;
  std::optional<Nanos> last_;
};

}  // namespace truekeel::logs::text
