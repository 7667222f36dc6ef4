#pragma once

#include <cstdint>

#include "truekeel/core/run.hpp"
#include "truekeel/sim/rov/scenario.hpp"

namespace truekeel::sim::rov {

/// Flies the scenario. The seed picks the sea, the model's errors and the sensors' noise.
/// `make_controller`, if given, takes the place of the scenario's controller. Throws Diverged if
/// the plant or the controller leaves the finite numbers.
Run run(const Scenario& scenario, std::uint64_t seed, bool traced = false,
        const pilot::MakeController& make_controller = {});

}  // namespace truekeel::sim::rov
