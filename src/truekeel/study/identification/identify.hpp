#pragma once

#include "truekeel/study/batch.hpp"
#include "truekeel/study/identification/replay.hpp"

namespace truekeel::study::identification {

struct Finding {
  enum class Verdict : std::uint8_t {
    fitted,        ///< Known to 15%, or to a size that hardly matters.
    rough,         ///< Known to 35%, or the file's value is outside the interval.
    undetermined,  ///< The file's value stays.
  };

  std::string name, key, unit;
  double before = 0;
  double value = 0;
  double low = 0, high = 0;  ///< The 95% interval.
  Verdict verdict = Verdict::undetermined;
};

/// How well one channel of the held-out pieces is forecast.
struct Check {
  Channel channel;
  double error_before = 0;  ///< RMS
  double error = 0;
  double r_squared = 0;  ///< Against each piece's mean.
};

struct Identified {
  marine::Vehicle vehicle;
  std::vector<Finding> findings;
  std::vector<Check> checks;
  std::vector<Miss> sample_before, sample;  ///< Forecasts of the first pieces held out, end to end.
  double fitted_s = 0;
  double held_out_s = 0;
};

/// Fits the first `fitted_dives` and checks on the rest. If that leaves none, every fifth piece is
/// held out. Throws InputError, saying why, if the dives determine nothing.
Identified identify(const marine::Vehicle& vehicle, const std::vector<Dive>& dives,
                    std::size_t fitted_dives, const Context& context);

}  // namespace truekeel::study::identification
