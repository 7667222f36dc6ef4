#include "truekeel/study/crew.hpp"

namespace truekeel::study {

Crew::Crew(int size) {
  for (int member = 1; member < size; ++member) {
    members_.emplace_back([this, member](const std::stop_token& stop) {
      std::unique_lock lock(mutex_);
      while (posted_.wait(lock, stop, [this] { return taken_ < items_; })) take_items(lock, member);
    });
  }
}

void Crew::run(int items, const Work& work) {
  std::unique_lock lock(mutex_);
  work_ = &work;
  items_ = items;
  taken_ = done_ = 0;
  posted_.notify_all();
  take_items(lock, 0);
  finished_.wait(lock, [this] { return done_ == items_; });
}

void Crew::take_items(std::unique_lock<std::mutex>& lock, int member) {
  while (taken_ < items_) {
    const int item = taken_++;
    lock.unlock();
    (*work_)(item, member);
    lock.lock();
    if (++done_ == items_) finished_.notify_one();
  }
}

}  // namespace truekeel::study
