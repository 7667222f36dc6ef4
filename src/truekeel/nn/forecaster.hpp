#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "truekeel/nn/model.hpp"

// Both classes keep what they need of the model, and a copy carries on exactly as the original
// would. After construction they do not allocate, lock or throw. Samples have one value for each
// channel, in the units of the training data.
namespace truekeel::nn {

enum class Precision : std::uint8_t { float32, int8 };

/// "float" and "int8".
const std::vector<std::string>& precision_names();

/// Forecasts from a stream of evenly spaced samples.
class Forecaster {
 public:
  explicit Forecaster(const Model& model, Precision precision = Precision::float32);
  Forecaster(const Forecaster& other);
  Forecaster& operator=(const Forecaster& other);
  ~Forecaster();

  /// Whether `forecast()` is ready, as it is from the `window`th sample on. A sample that is not
  /// finite resets the stream.
  bool push(std::span<const float> sample) noexcept;
  /// The `horizon` samples that should follow the last one pushed, one after another.
  std::span<const float> forecast() const noexcept;
  /// Forgets all samples, as after a gap.
  void reset() noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// How far a stream strays from its forecasts. A forecast is scored when the last sample that it
/// covers arrives.
class Residual {
 public:
  explicit Residual(const Model& model, Precision precision = Precision::float32);

  /// Whether the results below are ready, as they are from sample `window + horizon` on.
  bool push(std::span<const float> sample) noexcept;
  /// For each channel, the mean absolute error over the last `horizon` samples.
  std::span<const float> error() const noexcept { return error_; }
  /// The same for a forecast that repeats the window's last sample.
  std::span<const float> hold_last_error() const noexcept { return hold_last_error_; }
  /// What was forecast for the latest sample, `horizon` samples ago.
  std::span<const float> expected() const noexcept { return expected_; }
  void reset() noexcept;

 private:
  Forecaster forecaster_;
  std::size_t horizon_;
  std::size_t made_ = 0;          ///< Forecasts since the last reset.
  std::vector<float> forecasts_;  ///< A ring of the last `horizon + 1`.
  std::vector<float> samples_;    ///< The last sample of each one's window.
  std::vector<float> error_;
  std::vector<float> hold_last_error_;
  std::vector<float> expected_;
};

}  // namespace truekeel::nn
