#include <algorithm>
#include <list>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/logs/formats.hpp"
#include "truekeel/logs/text/pairing.hpp"
#include "truekeel/logs/text/rows.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs {
namespace text {
namespace {

/// A group's cells of the current row, in SI.
class Feed {
 public:
  Feed(Group columns, const Header& header) : group(std::move(columns)), header_(header) {
    for (std::size_t i = 0; i < group.columns.size(); ++i) {
      if (!group.columns[i]) continue;
      cells_.push_back(
          {i, group.columns[i]->index, header.scale(*group.columns[i], group.channels[i].unit)});
    }
    values.assign(group.columns.size(), NAN);
  }

  /// False if its cells are all empty. Refuses a row with only some of those that it requires.
  bool read(const Rows& rows) {
    std::size_t present = 0;
    std::size_t finite = 0;
    for (const Cell& cell : cells_) {
      const double value = values[cell.channel] = rows.number(cell.column) * cell.scale;
      present += std::isnan(value) ? 0 : 1;
      finite += cell.channel < group.required && std::isfinite(value) ? 1 : 0;
    }
    if (present == 0 || finite == group.required) return present > 0;
    const auto required = std::span(values).first(group.required);
    if (std::ranges::all_of(required, [](double x) { return std::isnan(x); })) {
      return group.name == "dvl";  // No lock, but perhaps an altitude.
    }
    const auto bad = std::ranges::find_if_not(required, [](double x) { return std::isfinite(x); });
    rows.refuse(header_.label(group.columns[bad - required.begin()]->index) +
                " must be a finite number, but is " +
                (std::isnan(*bad) ? "empty or NaN" : "infinite"));
  }

  void mark(std::vector<bool>& used) const {
    for (const Cell& cell : cells_) used[cell.column] = true;
  }

  std::string description(const Layout& layout) const {
    if (group.name == "table") return "every column of numbers";
    std::vector<std::string> names;
    for (const Cell& cell : cells_) {
      const std::string& name = layout.names[cell.column];
      names.push_back(name.empty() ? "column " + std::to_string(cell.column + 1) : name);
      if (cell.scale != 1) names.back() += " x " + rounded_text(cell.scale, 6);
    }
    return join(names);
  }

  Group group;
  std::vector<double> values;
  Outlet* outlet = nullptr;

 private:
  struct Cell {
    std::size_t channel, column;
    double scale;
  };

  const Header& header_;
  std::vector<Cell> cells_;
};

/// The first channel that a group needs and lacks.
const Channel* missing_channel(const Group& group) {
  for (std::size_t i = 0; i < group.required; ++i) {
    if (!group.columns[i]) return &group.channels[i];
  }
  return nullptr;
}

struct File {
  File(const Path& path, Collector& collector)
      : layout(find_layout(path)), header(layout, collector.options()) {
    find_feeds(collector);
    if (feeds.empty() && !collector.wants("table")) return;
    const Feed* imu = gyro != nullptr ? gyro : accel;
    Clock clock(layout, header, collector.options(),
                imu != nullptr ? &*imu->group.columns[0] : nullptr);
    if (collector.wants("table")) {
      Group table = header.table(clock.column());
      if (!table.columns.empty()) feeds.emplace_back(std::move(table), header);
    }
    std::vector<bool> used(layout.names.size());
    for (const Feed& feed : feeds) feed.mark(used);
    rows.emplace(layout, header, std::move(clock), used);
  }

  void find_feeds(Collector& collector) {
    if (layout.header_line == 0 && collector.options().columns.empty()) {
      throw InputError(layout.place() +
                       ": has no header; name its columns in order, as in --columns "
                       "time,wx,wy,wz,ax,ay,az");
    }
    for (const std::string& name : group_names()) {
      const std::string stream = stream_of(name);
      const bool essential = stream == "imu" || collector.needs(stream);
      try {
        if (collector.wants(stream)) add_feed(name, essential);
      } catch (const InputError& doubt) {
        if (essential) throw;
        collector.warn(doubt.what() + (". The stream '" + stream + "' is left out"));
      }
    }
  }

  void add_feed(const std::string& name, bool essential) {
    auto group = header.group(name);
    if (!group) return;
    if (const Channel* missing = missing_channel(*group)) {
      if (!essential) return;
      const std::string role = (name == "fix" || name == "water" ? name + "_" : "") + missing->name;
      throw InputError(layout.place() + ": has no column for " + missing->name +
                       "; name it with --columns " + role + "=COLUMN");
    }
    Feed& feed = feeds.emplace_back(std::move(*group), header);
    if (name == "gyro") gyro = &feed;
    if (name == "accel") accel = &feed;
  }

  Layout layout;
  Header header;
  std::list<Feed> feeds;
  Feed* gyro = nullptr;
  Feed* accel = nullptr;
  std::optional<Rows> rows;
};

/// Reads the files of one run side by side, in the order of their stamps.
class Reader {
 public:
  Reader(const Log& log, Collector& collector) : log_(log), collector_(collector) {
    for (const Path& path : log.files) {
      File& file = files_.emplace_back(path, collector);
      for (const std::string& name : file.layout.names) {
        if (!name.empty()) collector.summary.contents.push_back(printable(name));
      }
      for (Feed& feed : file.feeds) {
        if (&feed == file.gyro || &feed == file.accel) continue;
        feed.outlet = collector.open(feed.group.name, source(file, feed), feed.group.channels);
      }
    }
    open_imu();
  }

  void read() {
    std::vector<File*> live;
    for (File& file : files_) {
      if (file.rows && advance(file)) live.push_back(&file);
    }
    while (!live.empty()) {
      const auto next =
          std::ranges::min_element(live, {}, [](File* f) { return f->rows->stamp(); });
      deliver(**next);
      if (!advance(**next)) live.erase(next);
    }
    if (pairing_ && pairing_->unpaired() > 0) {
      collector_.warn(log_.name +
                      ": imu: rows left out where only one of its two sensors was logged: " +
                      std::to_string(pairing_->unpaired()));
    }
  }

 private:
  std::string source(const File& file, const Feed& feed) const {
    return (files_.size() > 1 ? file.layout.path.filename().string() + ": " : "") +
           feed.description(file.layout) + "; " + file.rows->clock().description();
  }

  void open_imu() {
    const auto gyro = std::ranges::find_if(files_, [](File& f) { return f.gyro != nullptr; });
    const auto accel = std::ranges::find_if(files_, [](File& f) { return f.accel != nullptr; });
    if (gyro == files_.end() && accel == files_.end()) return;
    if (gyro == files_.end() || accel == files_.end()) {
      const std::string text =
          log_.name +
          (gyro == files_.end() ? ": has an accelerometer but no gyro (wx, wy, wz)"
                                : ": has a gyro but no accelerometer (ax, ay, az)") +
          "; name the folder that holds both files, or the columns with --columns";
      if (collector_.needs("imu")) throw InputError(text);
      return collector_.warn(text);
    }
    imu_ = collector_.open("imu", (gyro == accel ? gyro->gyro->description(gyro->layout) + ", "
                                                 : source(*gyro, *gyro->gyro) + "; ") +
                                      source(*accel, *accel->accel));
    // Interpolating the faster sensor would alias it.
    const Nanos gyro_step = gyro->rows->clock().usual_step();
    const Nanos accel_step = accel->rows->clock().usual_step();
    pairing_.emplace(*imu_, gyro_step / 3 <= accel_step / 2, std::max(gyro_step, accel_step));
  }

  bool advance(File& file) {
    if (file.rows->next()) return true;
    if (!file.rows->warning().empty()) collector_.warn(file.rows->warning());
    return false;
  }

  void deliver(File& file) {
    const Rows& rows = *file.rows;
    for (Feed& feed : file.feeds) {
      if (feed.outlet != nullptr && feed.read(rows)) feed.outlet->push(rows.stamp(), feed.values);
    }
    if (imu_ == nullptr) return;
    const bool has_gyro = file.gyro != nullptr && file.gyro->read(rows);
    const bool has_accel = file.accel != nullptr && file.accel->read(rows);
    if (has_gyro && has_accel && !interleaved_) {
      const std::vector<double>& w = file.gyro->values;
      const std::vector<double>& a = file.accel->values;
      return imu_->push(rows.stamp(), {w[0], w[1], w[2], a[0], a[1], a[2]});
    }
    interleaved_ = interleaved_ || has_gyro || has_accel;
    if (has_gyro) pairing_->push(true, rows.stamp(), Vec3(file.gyro->values.data()));
    if (has_accel) pairing_->push(false, rows.stamp(), Vec3(file.accel->values.data()));
  }

  const Log& log_;
  Collector& collector_;
  std::list<File> files_;
  Outlet* imu_ = nullptr;
  std::optional<Pairing> pairing_;
  bool interleaved_ = false;
};

}  // namespace
}  // namespace text

void read_text(const Log& log, Collector& collector) { text::Reader(log, collector).read(); }

std::vector<std::string> text_offers(const Path& path, const Options& options) {
  std::optional<text::Layout> layout;
  std::optional<text::Header> header;
  try {
    header.emplace(layout.emplace(text::find_layout(path)), options);
  } catch (const InputError&) {
    return {};  // Notes, or a table without the columns that --columns names.
  }
  std::vector<std::string> offers{"table"};
  for (const std::string& name : text::group_names()) {
    std::optional<text::Group> group;
    try {
      group = header->group(name);
    } catch (const InputError&) {
      offers.push_back(name);  // Reading it says what must be chosen.
    }
    // An IMU that lacks a column is a broken log, to be refused rather than passed over.
    if (group && (text::missing_channel(*group) == nullptr || text::stream_of(name) == "imu")) {
      offers.push_back(name);
    }
  }
  return offers;
}

Stream read_table(const Path& path, std::span<const Channel> channels) {
  using namespace text;
  const Options options;
  const Layout layout = find_layout(path);
  const Header header(layout, options);
  const std::string expected = "its header must name time, " + join(names_of(channels));
  Group group{"table", {channels.begin(), channels.end()}, {}, channels.size()};
  for (const Channel& channel : channels) {
    auto found = header.find("", " " + join(words(channel.name), "") + " ", channel.unit);
    std::erase_if(found, [](const Column& column) { return !column.topic.empty(); });
    if (found.size() != 1) {
      throw InputError(layout.place() + ": has " + (found.empty() ? "no" : "more than one") +
                       " column '" + channel.name + "'; " + expected);
    }
    group.columns.emplace_back(found[0]);
  }
  Feed feed(std::move(group), header);
  std::vector<bool> used(layout.names.size());
  feed.mark(used);
  Rows rows(layout, header, Clock(layout, header, options, nullptr), used);
  Stream table{"table", feed.group.channels};
  while (rows.next()) {
    if (!feed.read(rows)) rows.refuse("the row has a time but no values");
    if (table.size() > 0 && rows.stamp() <= table.stamps.back()) {
      rows.refuse("time must rise from row to row");
    }
    table.append(rows.stamp(), feed.values);
  }
  if (!rows.warning().empty()) rows.refuse("the file ends inside a row");
  return table;
}

}  // namespace truekeel::logs
