#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace truekeel::terminal {

/// Runs `body` and gives the exit status: 0 done, 2 bad input, 1 anything else. A failure is one
/// line on stderr.
int run_program(std::string_view name, const std::function<void()>& body);

/// Whether SIGINT or SIGTERM has come during `run_program`. A second one ends the process.
bool interrupted();

/// A bar on stderr, if that is a terminal.
void show_progress(std::string_view what, double share_done);
void clear_progress();

void show_warning(const std::string& message);

}  // namespace truekeel::terminal
