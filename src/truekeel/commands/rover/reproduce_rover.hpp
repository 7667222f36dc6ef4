#pragma once

#include "truekeel/commands/command.hpp"

namespace truekeel::commands {

/// The tip-over paper's experiments and the closed-loop trials, as `out`/report.html.
Result reproduce_rover(const Value& set, const files::Path& out, const Context& context);

std::vector<FieldInfo> reproduce_rover_settings();

}  // namespace truekeel::commands
