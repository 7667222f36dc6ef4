#include "truekeel/logs/text/clock.hpp"

#include <algorithm>
#include <set>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/logs/collector.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs::text {
namespace {

using Text = std::string_view;

// From the most to the least trusted: a sensor's own stamp beats the time of recording.
constexpr std::array<Text, 3> time_names{
    " headerstamp headerstampsec headerstampsecs ",
    " time t timestamp stamp datetime timeus timems timestampus timestampms timestampns timens "
    "timesec timesecs unixtime epoch utc elapsed elapsedtime timeelapsed secondselapsed ts "
    "rosbagtimestamp timebootms timeusec sampletime ",
    " sec secs seconds ms millis milliseconds us micros microseconds ns nanoseconds "};
constexpr Text fraction_names = " nsec nsecs nanosec usec usecs ms millis milliseconds ";

int exponent_of(const Unit& unit) {
  return 9 + static_cast<int>(std::lround(std::log10(unit.scale)));
}

/// A unit that is part of the name's last word, as in "TimeUS" or "Milliseconds".
const Unit* unit_in_name(Text name) {
  const std::vector<std::string> parts = words(name);
  if (parts.empty()) return nullptr;
  Text last = parts.back();
  for (const Text stem : {"timestamp", "timeboot", "time"}) {
    if (last.starts_with(stem)) last.remove_prefix(stem.size());
  }
  return last == "s" ? nullptr : find_unit(last, "s");
}

/// As Xsens writes it: "// Sample rate: 50.0Hz".
std::optional<double> rate_in(std::string preamble) {
  std::ranges::transform(preamble, preamble.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  for (const Text phrase : {"sample rate", "update rate", "sampling rate", "sampling frequency"}) {
    const std::size_t at = preamble.find(phrase);
    if (at == std::string::npos) continue;
    Text rest = Text(preamble).substr(at + phrase.size());
    rest.remove_prefix(std::min(rest.find_first_not_of(":=,; \t\""), rest.size()));
    const auto microhertz = take_scaled(rest, rest.find(',') < rest.find("hz") ? ',' : '.', 6);
    if (microhertz > 0 && trimmed(rest).starts_with("hz")) return double(*microhertz) / 1e6;
  }
  return std::nullopt;
}

}  // namespace

Clock::Clock(const Layout& layout, const Header& header, const Options& options, const Column* imu)
    : layout_(layout) {
  const bool timed = use_time_column(header, options, imu);
  if (!timed) use_rate(header, options);

  Clock trial = *this;
  std::vector<Nanos> steps;
  std::optional<Nanos> last;
  Text last_reading;
  std::size_t falls = 0;
  std::size_t hidden = 0;  // New readings under an old stamp.
  for (const auto& row : layout.sample) {
    const auto now = trial.stamp(Cells(row.begin(), row.end()));
    if (now && last && *now > *last) steps.push_back(*now - *last);
    falls += now && last && *now < *last ? 1 : 0;
    if (imu != nullptr && now && !row[imu->index].empty()) {
      hidden +=
          std::exchange(last_reading, row[imu->index]) != row[imu->index] && now == last ? 1 : 0;
    }
    if (now) last = now;
  }
  if (timed && falls > 2 * steps.size() + 2) {
    throw InputError(layout.place() + ": " + header.label(column_) +
                     " runs backwards; put the oldest row first");
  }
  if (timed && hidden >= 10 && hidden > 3 * steps.size() / 4) {
    throw InputError(layout.place() + ": " + header.label(column_) +
                     " is too coarse: rows with different readings share a stamp. Save it with "
                     "more digits, or give --columns time=_ and the sample rate with --rate");
  }
  std::ranges::sort(steps);
  if (!steps.empty()) usual_step_ = steps[(steps.size() - 1) / 2];
  if (timed) check_step(header, options, imu != nullptr);
}

std::vector<double> Clock::sampled(std::size_t column) const {
  std::vector<double> numbers;
  for (const auto& row : layout_.sample) {
    const auto number = parse_number(row[column], layout_.decimal_mark);
    if (number && std::isfinite(*number)) numbers.push_back(*number);
  }
  return numbers;
}

bool Clock::use_time_column(const Header& header, const Options& options, const Column* imu) {
  std::vector<Column> candidates;
  for (const Text names : time_names) {
    for (const Column& column : header.find("time", names, "s")) {
      if (column.topic.empty() || (imu != nullptr && column.topic == imu->topic) ||
          is_listed(column.topic, " unix epoch gps system log field ")) {
        candidates.push_back(column);
      }
    }
  }
  if (candidates.empty()) return false;
  // A column of whole seconds loses to a finer one, unless that is only its fraction.
  const auto distinct = [&](const Column& column) {
    std::set<Text> cells;
    for (const auto& row : layout_.sample) cells.insert(row[column.index]);
    return cells.size();
  };
  Column chosen = candidates[0];
  for (const Column& other : candidates) {
    const bool whole_part =
        is_listed(words(" x " + layout_.names[chosen.index]).back(), " sec secs ");
    const bool sparse = !chosen.topic.empty() && distinct(chosen) > 1;
    if (!whole_part && !sparse && distinct(other) > 2 * distinct(chosen) &&
        std::ranges::is_sorted(sampled(other.index))) {
      chosen = other;
    }
  }
  column_ = chosen.index;
  const auto dates = std::ranges::count_if(layout_.sample, [&](const auto& row) {
    return !parse_number(row[column_], layout_.decimal_mark);
  });
  description_ = "time from " + header.label(column_);
  if (2 * dates > std::ssize(layout_.sample)) {
    kind_ = Kind::date_time;
  } else {
    choose_unit(header, options, chosen);
  }
  find_second_column(header, chosen.topic);
  find_date_order(options);
  return true;
}

void Clock::choose_unit(const Header& header, const Options& options, const Column& column) {
  const Unit* unit = stated_unit(options.units, "s");
  if (unit == nullptr && !words(column.unit).empty()) {
    header.scale(column, "s");  // Refuses what is not a unit of time.
    unit = find_unit(column.unit, "s");
  }
  if (unit == nullptr) unit = unit_in_name(layout_.names[column_]);
  const bool from_rostopic =
      layout_.names[0] == "%time" && layout_.names.back().starts_with("field");
  if (unit == nullptr && from_rostopic) unit = find_unit("ns");
  unit_known_ = unit != nullptr;
  if (unit == nullptr) {
    // Only one unit puts a Unix stamp between the years 2001 and 2096.
    const std::vector<double> numbers = sampled(column_);
    unit = find_unit("s");
    for (const Text name : {"ms", "us", "ns"}) {
      const double seconds = numbers.empty() ? 0 : numbers.back() * find_unit(name)->scale;
      if (seconds >= 1e9 && seconds < 4e9) unit = find_unit(name);
    }
  }
  exponent_ = exponent_of(*unit);
  description_ += " in " + std::string(unit->name);
}

void Clock::find_second_column(const Header& header, const std::string& topic) {
  const std::vector<Column> dates = header.find("", " date ", "s");
  if (kind_ == Kind::date_time && !dates.empty() && !layout_.sample.empty() &&
      layout_.sample[0][column_].find(':') < 3) {
    added_column_ = dates[0].index;
  }
  for (const Column& column : header.find("", fraction_names, "s")) {
    const Unit* unit = unit_in_name(layout_.names[column.index]);
    const std::vector<double> numbers = sampled(column.index);
    if (column.index == column_ || unit == nullptr || exponent_ != 9 || numbers.empty()) continue;
    const std::vector<double> wholes = sampled(column_);
    const bool whole_seconds =
        kind_ == Kind::date_time
            ? layout_.sample[0][column_].find_last_of(".,:") ==
                  layout_.sample[0][column_].rfind(':')
            : std::ranges::all_of(wholes, [](double s) { return s == std::floor(s); });
    if (whole_seconds && column.topic.starts_with(topic) && added_column_ == none &&
        std::ranges::max(numbers) * unit->scale < 1) {
      added_column_ = column.index;
      added_exponent_ = exponent_of(*unit);
    }
  }
  if (added_column_ != none) description_ += " plus " + header.label(added_column_);
}

void Clock::find_date_order(const Options& options) {
  if (const Unit* stated = stated_unit(options.units, "date")) {
    order_ = stated->name == "dmy" ? DateOrder::day_first : DateOrder::month_first;
    return;
  }
  if (kind_ != Kind::date_time || layout_.sample.empty()) return;
  const Text cell =
      layout_.sample[0][added_column_ != none && !added_exponent_ ? added_column_ : column_];
  const auto day_first = parse_date_time(cell, DateOrder::day_first);
  const auto plain = parse_date_time(cell, DateOrder::unknown);
  if (day_first && !plain) {
    throw InputError(layout_.path.string() + ": the date " + quoted_cell(cell) +
                     " can be read two ways; give --units dmy or --units mdy");
  }
  // One date that settles the order settles it for the days that follow.
  if (plain && plain != parse_date_time(cell, DateOrder::month_first))
    order_ = DateOrder::day_first;
  if (plain && plain != day_first) order_ = DateOrder::month_first;
}

void Clock::use_rate(const Header& header, const Options& options) {
  const std::vector<Column> ticks = header.find("time", " sampletimefine ", "s");
  const std::vector<Column> counters = header.find("time", " counter packetcounter ", "s");
  kind_ = Kind::counter;
  if (!ticks.empty() && !sampled(ticks[0].index).empty() && !options.rate) {
    std::tie(column_, rate_, modulus_) = std::tuple(ticks[0].index, 1e4, Nanos{1} << 32);
    description_ = "time from " + header.label(column_);
    return;
  }
  rate_ = options.rate.value_or(rate_in(layout_.preamble).value_or(0));
  if (rate_ == 0) {
    throw InputError(layout_.place() +
                     ": has no time column; name it with --columns time=COLUMN, or give the "
                     "sample rate with --rate");
  }
  description_ =
      "time at " + exact_text(rate_) + " Hz from " + (options.rate ? "--rate" : "the comments");
  if (counters.empty()) {
    kind_ = Kind::row_count;
  } else {
    std::tie(column_, modulus_) = std::tuple(counters[0].index, Nanos{1} << 16);
    description_ += " and " + header.label(column_);
  }
}

void Clock::check_step(const Header& header, const Options& options, bool has_imu) const {
  const std::string subject = layout_.place() + ": " + header.label(column_);
  const double step = to_seconds(usual_step_);
  if (!unit_known_ && step >= (has_imu ? 1 : 1000)) {
    throw InputError(subject + " has no unit, and in seconds its steps of " + rounded_text(step) +
                     " are too long; give --units ms, us, ns or s");
  }
  const std::vector<double> times =
      kind_ == Kind::number ? sampled(column_) : std::vector<double>();
  if (!unit_known_ && !times.empty() && times[0] > 36526 && times[0] < 73050 && step > 0 &&
      step < 2e-4) {
    throw InputError(subject +
                     " looks like a spreadsheet's count of days; save it as dates or seconds, or "
                     "give --units s");
  }
  if (options.rate && step > 0 && std::abs(step * *options.rate - 1) > 0.1) {
    throw InputError(subject + " shows " + rounded_text(1 / step) + " Hz, not the " +
                     rounded_text(*options.rate) +
                     " of --rate; leave --rate out, or pass over the column with --columns time=_");
  }
}

std::optional<int> Clock::plain_exponent() const {
  if (kind_ != Kind::number || added_column_ != none) return std::nullopt;
  return exponent_;
}

std::optional<Nanos> Clock::counted(Text cell) {
  const auto now = kind_ == Kind::row_count ? last_.value_or(0) + 1
                                            : parse_scaled(cell, layout_.decimal_mark, 0);
  if (!now || *now < 0) return std::nullopt;
  const Nanos step = *now - last_.value_or(*now);
  count_ += step < -modulus_ / 2 && *last_ < modulus_ ? step + modulus_ : step;
  last_ = now;
  const double stamp = static_cast<double>(count_) * 1e9 / rate_;
  if (!(std::abs(stamp) < 4e18) || std::abs(count_) > latest_stamp / 2)
    return count_ = 0, std::nullopt;
  return std::llround(stamp);
}

std::optional<Nanos> Clock::stamp(const Cells& cells) {
  if (kind_ == Kind::row_count) return counted("");
  if (kind_ == Kind::counter) return counted(cells[column_]);
  const auto main = kind_ == Kind::number
                        ? parse_scaled(cells[column_], layout_.decimal_mark, exponent_)
                        : parse_date_time(cells[column_], order_);
  if (!main || added_column_ == none) return main;
  const auto added =
      added_exponent_ ? parse_scaled(cells[added_column_], layout_.decimal_mark, *added_exponent_)
                      : parse_date_time(cells[added_column_], order_);
  if (!added || std::abs(*main + *added) > latest_stamp) return std::nullopt;
  return *main + *added;
}

}  // namespace truekeel::logs::text
