#pragma once

#include <span>
#include <vector>

#include "truekeel/marine/sea.hpp"
#include "truekeel/marine/tether.hpp"

namespace truekeel::marine {

class Cable {};

}  // namespace truekeel::marine
