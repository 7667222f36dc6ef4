#pragma once

#include <cstdint>

#include "truekeel/core/value.hpp"

namespace truekeel::pilot {

/// Where a controller that is only named gets its gains.
enum class Gains : std::uint8_t {
  tuned,    ///< From the preset tuned for the vehicle or its base, if there is one.
  derived,  ///< From the vehicle's model.
};

/// The gains that `with`, a controller's name, a preset or a file, stands for on a vehicle that is
/// given as a preset, a file or a table. They read as ControllerSettings.
Value gains_for(const Value& with, const Value& vehicle, Gains gains = Gains::tuned);

}  // namespace truekeel::pilot
