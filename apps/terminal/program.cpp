#include "terminal/program.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>

#include "truekeel/core/error.hpp"
#include "truekeel/core/time.hpp"

namespace truekeel::terminal {
namespace {

std::atomic<bool> signalled = false;

void note_signal(int number) {
  signalled = true;
  std::signal(number, SIG_DFL);
}

}  // namespace

int run_program(std::string_view name, const std::function<void()>& body) {
  std::signal(SIGINT, note_signal);
  std::signal(SIGTERM, note_signal);
  // Past a file size limit the write must fail, so that the draft is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    body();
    if (!std::cout.flush()) throw std::runtime_error("the output cannot be written");
    return 0;
  } catch (const std::exception& error) {
    clear_progress();
    std::cerr << name << ": " << error.what() << '\n';
    return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
  }
}

bool interrupted() { return signalled; }

void show_progress(std::string_view what, double share_done) {
  constexpr int width = 30;
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  static Nanos last_shown = 0;
  if (!is_terminal || steady_now() - last_shown < nanos_per_second / 10) return;
  last_shown = steady_now();
  share_done = share_done > 0 ? std::min(share_done, 1.0) : 0;
  const int filled = static_cast<int>(share_done * width);
  std::cerr << "\r\033[K[" << std::string(filled, '#') << std::string(width - filled, ' ') << "] "
            << static_cast<int>(100 * share_done) << "% " << what << std::flush;
}

void clear_progress() {
  if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\033[K" << std::flush;
}

void show_warning(const std::string& message) {
  clear_progress();
  std::cerr << "warning: " << message << '\n';
}

}  // namespace truekeel::terminal
