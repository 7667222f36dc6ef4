#pragma once

#include "truekeel/commands/command.hpp"

namespace truekeel::commands {

/// The SARWNN paper's case studies, then baselines and ablations, as `out`/report.html.
Result reproduce_rov(const Value& set, const files::Path& out, const Context& context);

std::vector<FieldInfo> reproduce_rov_settings();

}  // namespace truekeel::commands
