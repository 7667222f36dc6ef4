#pragma once

#include <map>

#include "truekeel/files/csv.hpp"
#include "truekeel/guard/conditioner.hpp"

namespace truekeel::logs {

/// Writes the streams of a log side by side, under names that read back as the same streams.
/// Give it every block twice: to `survey`, and after `open` to `write`.
class CleanCsv {
 public:
  struct Settings {
    std::vector<std::string> streams;
    std::optional<double> imu_rate;  ///< Hz
    std::optional<Mat3> R_BS;        ///< To write the IMU in the body's axes.
  };

  void survey(const Trace& block);
  void open(const files::Path& path, const Settings& settings);
  void write(const Trace& block);
  void commit() { writer_->commit(); }

  std::size_t rows() const { return rows_; }

 private:
  struct Part {
    std::vector<Channel> channels;
    std::vector<bool> written;  ///< An unknown sigma or altitude gets no column.
    std::size_t first_column = 0;
  };

  const Stream& prepared_imu(const Stream& raw);

  std::map<std::string, Part> parts_;
  std::optional<Mat3> R_BS_;
  std::optional<guard::Conditioner> conditioner_;
  std::optional<files::CsvWriter> writer_;
  Stream imu_;
  Stream merged_;
  std::size_t rows_ = 0;
};

}  // namespace truekeel::logs
