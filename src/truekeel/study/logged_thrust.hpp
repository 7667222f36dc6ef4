#pragma once

#include <optional>

#include "truekeel/logs/log.hpp"
#include "truekeel/marine/vehicle.hpp"

namespace truekeel::study {

/// What each thruster was asked, in newtons: from the columns demand_1, demand_2... of the stream
/// "table", or else from "pwm" through ArduSub's mixer. Nothing if the log has neither. Throws
/// InputError if they do not suit the vehicle.
std::optional<Stream> logged_demands(const logs::Loaded& log, const marine::Vehicle& vehicle);

}  // namespace truekeel::study
