#pragma once

#include "truekeel/commands/command.hpp"
#include "truekeel/study/guard_training.hpp"

namespace truekeel::commands {

/// Fills in what `train` prints and its report.
void report_training(const study::TrainedGuard& trained, const study::GuardRecipe& recipe,
                     Result& result, report::Page& page);

}  // namespace truekeel::commands
