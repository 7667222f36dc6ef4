#pragma once

#include "truekeel/commands/command.hpp"
#include "truekeel/logs/log.hpp"

// What `inspect` and `convert` share.
namespace truekeel::commands {

/// Every stream that has a meaning of its own, the IMU first.
logs::Wanted any_stream();

Table stream_table(const logs::Summary& summary);
void add_warnings(const logs::Summary& summary, const Context& context, Result& result);

}  // namespace truekeel::commands
