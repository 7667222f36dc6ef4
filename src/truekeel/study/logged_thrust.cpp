#include "truekeel/study/logged_thrust.hpp"

#include <fmt/format.h>

#include "truekeel/core/error.hpp"
#include "truekeel/pilot/ardusub_mixer.hpp"

namespace truekeel::study {
namespace {

std::vector<std::size_t> numbered_columns(const Stream& stream, std::string_view stem, int count) {
  std::vector<std::size_t> columns;
  for (int i = 1; i <= count; ++i) columns.push_back(stream.index(fmt::format("{}{}", stem, i)));
  return columns;
}

}  // namespace

std::optional<Stream> logged_demands(const logs::Loaded& log, const marine::Vehicle& vehicle) {
  const int count = static_cast<int>(vehicle.thrusters.size());
  const Stream* table = log.trace.find("table");
  const bool is_in_newtons = table != nullptr && table->has("demand_1");
  const Stream* source = is_in_newtons ? table : log.trace.find("pwm");
  if (source == nullptr) return std::nullopt;
  if (is_in_newtons && table->has(fmt::format("demand_{}", count + 1)))
    throw InputError(fmt::format("the log has more thrusters than the vehicle's {}", count));

  Stream demands{"demand"};
  marine::Thrusts directions(count);
  for (int i = 0; i < count; ++i) {
    demands.channels.push_back({fmt::format("demand_{}", i + 1), "N"});
    const Value* direction = log.summary.parameters.find(fmt::format("MOT_{}_DIRECTION", i + 1));
    directions[i] = direction != nullptr ? direction->as_number() : 1;
  }
  std::optional<pilot::ArduSubMixer> mixer;
  if (!is_in_newtons) mixer.emplace(vehicle);

  const auto columns = numbered_columns(*source, is_in_newtons ? "demand_" : "pwm", count);
  marine::Thrusts row(count);
  for (std::size_t k = 0; k < source->size(); ++k) {
    for (int i = 0; i < count; ++i) row[i] = source->at(k, columns[i]);
    if (!row.allFinite()) continue;
    if (mixer) row = mixer->thrusts_of(row.binaryExpr(directions, &pilot::motor_output));
    demands.append(source->stamps[k], std::span<const double>(row.data(), count));
  }
  return demands;
}

}  // namespace truekeel::study
