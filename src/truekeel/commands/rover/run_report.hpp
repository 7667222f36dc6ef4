#pragma once

#include "truekeel/core/run.hpp"
#include "truekeel/report/page.hpp"
#include "truekeel/sim/rover/scenario.hpp"

namespace truekeel::commands {

/// The outcome, the 3-D replays and the plots of a traced run. `paper` is how the paper's detector
/// fared on the same course.
void draw_rover_run(const sim::rover::Scenario& scenario, const Run& run,
                    const std::optional<Metrics>& paper, report::Page& page);

}  // namespace truekeel::commands
