#include "truekeel/study/baselines.hpp"

#include <algorithm>
#include <bit>

#include "truekeel/core/error.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/guard/forecast.hpp"
#include "truekeel/guard/model.hpp"
#include "truekeel/study/driving.hpp"

namespace truekeel::study {
namespace {

using guard::Copyable;
using guard::Observation;
using guard::Reason;
using guard::Score;

constexpr int channels = 6;
constexpr int gyro_z = 2;
constexpr int window = 25;
constexpr int horizon = 5;
constexpr int inputs = window * channels;

/// The error of a forecast that is linear in the window, with one column of weights per step.
class LinearResidual : public Copyable<LinearResidual> {
 public:
  explicit LinearResidual(MatX weights) : weights_(std::move(weights)) {}

  Score update(const Observation& now) override {
    std::shift_left(recent_.begin(), recent_.end(), channels);
    std::ranges::copy(now.imu.row(), recent_.end() - channels);
    if (++seen_ < window + horizon) return {guard::no_concern};
    double error = 0;
    for (int step = 0; step < horizon; ++step) {
      const double forecast = weights_.col(step).dot(VecX::Map(recent_.data(), inputs));
      error += std::abs(recent_[inputs + step * channels + gyro_z] - forecast);
    }
    return {error / horizon, Reason::surprise};
  }

  void restart() override { seen_ = 0; }

 private:
  MatX weights_;
  std::array<double, inputs + horizon * channels> recent_{};
  std::int64_t seen_ = 0;
};

/// Seeded by the sample's own noise, so that runs differ and each repeats.
struct Dice : Copyable<Dice> {
  Score update(const Observation& now) override {
    return {Random(std::bit_cast<std::uint64_t>(now.imu.gyro.x()) + now.imu.stamp).normal()};
  }
};

class Sequel : public Copyable<Sequel> {
 public:
  Sequel(const guard::Model& model, const nn::ClassifierModel& network)
      : forecast_(model), threshold_(model.threshold("forecast").base), classifier_(network) {}

  Score update(const Observation& now) override {
    std::array<float, channels> sample{};
    std::ranges::copy(now.imu.row(), sample.begin());
    const double chance = 1 / (1 + std::exp(-static_cast<double>(classifier_.push(sample))));
    const double error = forecast_.update(now).value;
    if (std::isnan(error)) return {guard::no_concern};
    std::shift_left(fused_.begin(), fused_.end(), 1);
    fused_.back() = 0.85 * chance + 0.15 * std::min(error / threshold_, 1.0);
    return {std::ranges::min(fused_), Reason::tip_predicted};
  }

  void restart() override {
    forecast_.restart();
    classifier_.reset();
    fused_ = {};
  }

 private:
  guard::Forecast forecast_;
  double threshold_;
  nn::Classifier classifier_;
  std::array<double, 3> fused_{};
};

}  // namespace

std::unique_ptr<guard::Detector> hold_last_detector() {
  MatX weights = MatX::Zero(inputs, horizon);
  weights.row(inputs - channels + gyro_z).setOnes();
  return std::make_unique<LinearResidual>(weights);
}

std::unique_ptr<guard::Detector> linear_detector(const guard::Model& model,
                                                 std::span<const Trace> driving) {
  constexpr std::size_t windows_wanted = 50'000;
  constexpr int span = inputs + horizon * channels;
  std::size_t samples = 0;
  for (const Trace& run : driving) samples += run.at("imu").size();
  const std::size_t stride = channels * (1 + samples / windows_wanted);
  std::vector<double> windows;
  for (const Trace& run : driving) {
    const std::vector<float> values = conditioned(run, model).values;
    for (std::size_t i = 0; i + span <= values.size(); i += stride) {
      windows.insert(windows.end(), &values[i], &values[i] + span);
    }
  }
  const auto columns = MatX::Map(windows.data(), span, std::ssize(windows) / span);
  MatX moments(span, span);
  multiply_abt(columns, columns, moments);
  MatX normal = moments.topLeftCorner(inputs, inputs);
  normal.diagonal() *= 1 + 1e-9;
  MatX weights(inputs, horizon);
  for (int step = 0; step < horizon; ++step) {
    weights.col(step) = moments.col(inputs + step * channels + gyro_z).head(inputs);
  }
  if (!cholesky(normal)) throw InputError("too little driving to fit a linear forecast");
  cholesky_solve(normal, weights);
  return std::make_unique<LinearResidual>(weights);
}

std::unique_ptr<guard::Detector> random_detector() { return std::make_unique<Dice>(); }

std::unique_ptr<guard::Detector> sequel_detector(const guard::Model& model,
                                                 const nn::ClassifierModel& network) {
  return std::make_unique<Sequel>(model, network);
}

}  // namespace truekeel::study
