#pragma once

#include "truekeel/commands/command.hpp"
#include "truekeel/study/guard_training.hpp"

namespace truekeel::commands {

/// Fills in what `train` prints and its report. `log_names` are those of the runs, in order.
void report_training(const study::TrainedGuard& trained, const study::GuardRecipe& recipe,
                     const std::vector<std::string>& log_names, Result& result, report::Page& page);

}  // namespace truekeel::commands
