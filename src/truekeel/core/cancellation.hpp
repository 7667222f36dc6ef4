#pragma once

#include <functional>

namespace truekeel {

/// While it lives, `check_cancelled` on this thread asks `is_cancelled`. This lets a request to
/// stop reach the loop of a simulator, whose result depends on its settings and seed alone.
class CancellationScope {
 public:
  explicit CancellationScope(std::function<bool()> is_cancelled);
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;
  ~CancellationScope();

 private:
  friend void check_cancelled();

  std::function<bool()> is_cancelled_;
  const CancellationScope* outer_;
};

/// Throws Cancelled if this thread's innermost scope says so.
void check_cancelled();

}  // namespace truekeel
