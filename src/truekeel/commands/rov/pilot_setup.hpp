#pragma once

#include "truekeel/commands/simulator.hpp"
#include "truekeel/pilot/gains.hpp"
#include "truekeel/sim/rov/scenario.hpp"

namespace truekeel::commands {

/// The checked scenario, with its controller chosen and its arm's URDF read.
sim::rov::Scenario rov_scenario(const Choice& choice, const Context& context = {},
                                pilot::Gains gains = pilot::Gains::tuned);

/// The pilot that `simulate` flies, with its dead reckoning at the scenario's start.
pilot::Pilot make_pilot(const Choice& choice);

}  // namespace truekeel::commands
