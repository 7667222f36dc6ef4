#pragma once

#include "truekeel/marine/vehicle.hpp"

namespace truekeel::urdf {

/// If the vehicle's arm names a URDF file, reads its chain into `links` and forgets the name, so
/// that the vehicle stands alone. Call it once after loading a vehicle. Throws InputError.
void resolve(marine::Vehicle& vehicle);

}  // namespace truekeel::urdf
