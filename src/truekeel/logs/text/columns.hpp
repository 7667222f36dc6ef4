#pragma once

#include "truekeel/core/trace.hpp"
#include "truekeel/logs/options.hpp"
#include "truekeel/logs/text/layout.hpp"

// What the columns of a delimited file mean.
namespace truekeel::logs::text {

struct Column {
  std::size_t index = 0;
  std::string
      topic;  ///< The words before its name, as in "imu data" for /imu/data/linear_acceleration/x.
  std::string unit;  ///< As written; empty if it has none.
};

/// The columns that make up one stream, or one half ("gyro", "accel") of the IMU's.
struct Group {
  std::string name;
  std::vector<Channel> channels;
  std::vector<std::optional<Column>> columns;  ///< One for each channel.
  std::size_t required = 0;                    ///< The first so many must be present.
};

class Header {
 public:
  /// Applies --columns.
  Header(const Layout& layout, const Options& options);

  /// The columns that bear one of these names, which are listed as `is_listed` takes them. A name
  /// may follow a topic, and may be followed by a unit of the quantity `si`. If --columns gives
  /// `role` a column, that one alone.
  std::vector<Column> find(std::string_view role, std::string_view names,
                           std::string_view si) const;

  /// Nothing if the file has none of the group's columns, or they belong to another --topic.
  std::optional<Group> group(std::string_view name) const;
  /// Every column that holds numbers, but for `time`.
  Group table(std::size_t time) const;

  /// The factor to SI, from --units or else from the header.
  double scale(const Column& column, std::string_view si) const;
  /// For messages.
  std::string label(std::size_t column) const;
  bool assigned(std::string_view role) const;

 private:
  struct Name {
    std::vector<std::string> words;
    std::string unit;
  };

  void assign(const std::string& role, const std::string& column);
  std::optional<Column> match(std::size_t index, std::string_view names, std::string_view si) const;
  std::optional<std::string> choose_topic(std::string_view stream,
                                          const std::vector<Column>& candidates) const;

  const Layout& layout_;
  const Options& options_;
  std::vector<Name> names_;
  std::vector<std::pair<std::string, std::optional<std::size_t>>> assigned_;
};

/// "gyro", "accel", "dvl" and so on: every group that `Header::group` knows.
std::vector<std::string> group_names();
/// The stream that a group feeds.
std::string stream_of(std::string_view group);

/// A file's name taken apart: "run3_Gyroscope" is the sensor "gyro" of the run "run3".
struct SensorFile {
  std::string sensor;
  std::string run;
};
std::optional<SensorFile> sensor_file(const Path& path);

}  // namespace truekeel::logs::text
