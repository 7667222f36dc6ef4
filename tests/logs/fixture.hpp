#pragma once

#include <fstream>

#include "samples.hpp"
#include "support/support.hpp"

namespace truekeel::logs {

class Logs : public testing::Test {
 protected:
  Loaded read(std::string_view bytes, const Options& options = {},
              const Wanted& wanted = {{"imu"}}) {
    return read_log(log_of(bytes), options, wanted);
  }
  Log log_of(std::string_view bytes) const {
    const std::string path = scratch.path("log.dat");
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
    return {path, {path}};
  }
  testing::AssertionResult refuses(std::string_view bytes,
                                   std::initializer_list<std::string_view> words,
                                   const Options& options = {}) {
    return test::refuses([&] { read(bytes, options); }, words);
  }

  /// Whether each row of the IMU is the sample of its stamp, bit for bit.
  static bool is_true(const Loaded& loaded) {
    const Stream& imu = loaded.trace.at("imu");
    for (std::size_t i = 0; i < imu.size(); ++i) {
      const auto [index, rest] = std::div(imu.stamps[i] - samples::start, samples::period);
      if (rest != 0 || !std::ranges::equal(imu.row(i), samples::imu_row(static_cast<int>(index))))
        return false;
    }
    return true;
  }
  static std::vector<double> row(const Loaded& loaded, std::string_view stream, std::size_t i) {
    const auto values = loaded.trace.at(stream).row(i);
    return {values.begin(), values.end()};
  }

  test::Scratch scratch;
};

}  // namespace truekeel::logs
