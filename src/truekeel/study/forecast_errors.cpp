#include "truekeel/study/forecast_errors.hpp"

#include <cmath>

namespace truekeel::study {

const nn::Residual* ForecastErrors::add(const guard::Guard& guard, std::size_t watch) {
  if (std::isnan(guard.watches()[watch].score.value)) return nullptr;
  const nn::Residual& residual =
      dynamic_cast<const guard::Forecast&>(guard.detector(watch)).residual();
  for (std::size_t i = 0; i < network_.size(); ++i) {
    network_[i] += residual.error()[i];
    hold_last_[i] += residual.hold_last_error()[i];
  }
  ++count_;
  return &residual;
}

double ForecastErrors::ratio(std::string_view channel) const {
  return network_[guard::imu_channel(channel)] / hold_last_[guard::imu_channel(channel)];
}

Value ForecastErrors::json() const {
  Value errors = Value::table();
  for (const std::string& name : guard::imu_channel_names()) {
    errors.set("network." + name, network_[guard::imu_channel(name)] / count_);
    errors.set("hold_last." + name, hold_last_[guard::imu_channel(name)] / count_);
  }
  return errors;
}

Table ForecastErrors::table(std::string title) const {
  Table table{std::move(title), {"Channel", "Network", "Hold last", "Ratio"}};
  for (const std::string& name : guard::imu_channel_names()) {
    const std::size_t i = guard::imu_channel(name);
    table.rows.push_back({name + (i < 3 ? " (rad/s)" : " (m/s²)"), network_[i] / count_,
                          hold_last_[i] / count_, ratio(name)});
  }
  return table;
}

}  // namespace truekeel::study
