#pragma once

#include "truekeel/commands/simulator.hpp"
#include "truekeel/sim/rov/scenario.hpp"

namespace truekeel::commands {

/// Where a controller that is only named gets its gains.
enum class Gains : std::uint8_t {
  tuned,    ///< From the preset tuned for the vehicle or its base, if there is one.
  derived,  ///< From the vehicle's model.
};

/// The checked scenario, with its controller chosen and its arm's URDF read.
sim::rov::Scenario rov_scenario(const Choice& choice, const Context& context = {},
                                Gains gains = Gains::tuned);

/// The gains that `with`, a controller's name, a preset or a file, stands for on this vehicle.
Value gains_for(const Value& with, const Value& vehicle, Gains gains = Gains::tuned);

/// The pilot that `simulate` flies, with its dead reckoning at the scenario's start.
pilot::Pilot make_pilot(const Choice& choice);

}  // namespace truekeel::commands
