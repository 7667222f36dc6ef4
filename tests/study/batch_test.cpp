#include "truekeel/study/batch.hpp"

#include <atomic>
#include <thread>

#include "support/support.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/random.hpp"

namespace truekeel::study {
namespace {

Run draw(const Value& /*settings*/, std::uint64_t seed, bool /*traced*/) {
  if (seed == 7) throw Diverged("unlucky");
  return {{{"draw", Random(seed).uniform()}}};
}

TEST(Batch, OutcomesKeepTheirOrderOnAnyNumberOfThreads) {
  std::vector<Job> jobs(50, Job{{"draw", draw}});
  for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i].seed = i;
  for (const int threads : {1, 4}) {
    const std::vector<Outcome> outcomes = run_jobs(jobs, {.jobs = threads});
    EXPECT_EQ(outcomes[7].error, "unlucky");
    EXPECT_EQ(metric(outcomes[49].metrics, "draw"), Random(49).uniform());
  }
}

TEST(Batch, AnExceptionReachesTheCaller) {
  const auto work = [](std::size_t i) {
    if (i == 3) throw InputError("third");
  };
  EXPECT_TRUE(test::refuses([&] { parallel_for(100, work, {.jobs = 3}); }, {"third"}));
}

TEST(Batch, CancellingStartsNoMoreWork) {
  std::atomic<int> started = 0;
  const auto work = [&](std::size_t) {
    ++started;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  };
  EXPECT_THROW(parallel_for(100000, work, {.jobs = 2, .is_cancelled = [] { return true; }}),
               Cancelled);
  EXPECT_LT(started, 100000);
}

}  // namespace
}  // namespace truekeel::study
