#pragma once

#include <string>

#include "truekeel/report/page.hpp"

namespace truekeel::report {

/// Thinned JSON for the page's scripts, safe inside a script element.
std::string drawing_data(const Plot& plot);
std::string drawing_data(const Replay& replay);

}  // namespace truekeel::report
