#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace truekeel::study {

/// Threads that stay, for work that comes a millisecond at a time, where `parallel_for` would spend
/// too long starting them. The caller works too, and never waits for a member that has no work.
class Crew {
 public:
  /// Must not throw. `member` counts from 0, the caller, to one less than the crew's size.
  using Work = std::function<void(int item, int member)>;

  explicit Crew(int size);

  void run(int items, const Work& work);

 private:
  void take_items(std::unique_lock<std::mutex>& lock, int member);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::condition_variable finished_;
  const Work* work_ = nullptr;
  int items_ = 0;
  int taken_ = 0;
  int done_ = 0;
  std::vector<std::jthread> members_;
};

}  // namespace truekeel::study
