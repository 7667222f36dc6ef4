#pragma once

#include "truekeel/commands/plug_ins.hpp"
#include "truekeel/commands/rov/pilot_setup.hpp"

// What the commands that fly the ROV share.
namespace truekeel::commands {

Simulator rov_simulator();

/// Headline figures, the replay, and plots of path, errors, thrust and loads.
void draw_flight(const Value& settings, const Run& run, report::Page& page);

/// Parts of that page, from a traced run.
report::Series track(const Run& run, const std::string& prefix, std::string name, bool in_space);
report::Series distance(const Run& run, const std::string& from, const std::string& to,
                        std::string name);
report::Plot loads(const Run& run, const std::string& source, bool moments);

}  // namespace truekeel::commands
