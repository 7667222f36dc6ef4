#pragma once

#include "truekeel/report/page.hpp"
#include "truekeel/sim/rov/holding.hpp"

namespace truekeel::commands {

/// "Can I hold here?": headline figures, polar plots and a table, for a sea whose current is this.
void draw_holding(const sim::rov::Holding& holding, double current, report::Page& page);

}  // namespace truekeel::commands
