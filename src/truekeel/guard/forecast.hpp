#pragma once

#include <vector>

#include "truekeel/guard/detector.hpp"
#include "truekeel/nn/forecaster.hpp"

namespace truekeel::guard {

/// The paper's detector: the mean absolute error of the network's forecast, on the scored channels.
class Forecast : public Copyable<Forecast> {
 public:
  explicit Forecast(const Model& model);

  Score update(const Observation& now) override;
  void restart() override { residual_.reset(); }

  /// Holds every channel's error, whenever the last score was a number.
  const nn::Residual& residual() const { return residual_; }

 private:
  nn::Residual residual_;
  std::vector<float> weights_;
};

std::unique_ptr<Detector> make_forecast(const Model& model);

}  // namespace truekeel::guard
