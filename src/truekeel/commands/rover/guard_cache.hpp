#pragma once

#include "truekeel/study/rover_lessons.hpp"

namespace truekeel::commands {

/// The file of the guard that `recipe` makes for the scenario's rover, gravity and sensors. It is
/// trained on first use, and kept under $XDG_CACHE_HOME/truekeel, or ~/.cache/truekeel.
files::Path cached_guard(const sim::rover::Scenario& scenario, const study::RoverRecipe& recipe,
                         const study::Context& context);

}  // namespace truekeel::commands
