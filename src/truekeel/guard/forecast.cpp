#include "truekeel/guard/forecast.hpp"

#include <algorithm>
#include <numeric>

#include "truekeel/guard/model.hpp"

namespace truekeel::guard {

// Channels differ in unit, so each counts in its own deviations, on the scale of the first.
Forecast::Forecast(const Model& model)
    : residual_(*model.forecaster, model.precision), weights_(imu_channel_names().size()) {
  const std::vector<float>& deviation = model.forecaster->deviation();
  const float scale = deviation[imu_channel(model.scored_channels.front())] /
                      static_cast<float>(model.scored_channels.size());
  for (const std::string& name : model.scored_channels) {
    weights_[imu_channel(name)] += scale / deviation[imu_channel(name)];
  }
}

Score Forecast::update(const Observation& now) {
  std::array<float, 6> sample{};
  std::ranges::copy(now.imu.row(), sample.begin());
  if (!residual_.push(sample)) return {};
  return {std::inner_product(weights_.begin(), weights_.end(), residual_.error().begin(), 0.0),
          Reason::surprise};
}

std::unique_ptr<Detector> make_forecast(const Model& model) {
  return model.forecaster ? std::make_unique<Forecast>(model) : nullptr;
}

}  // namespace truekeel::guard
