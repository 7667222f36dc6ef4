#include "truekeel/study/search.hpp"

#include <algorithm>

#include "support/support.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/files/json.hpp"
#include "truekeel/study/tpe.hpp"
#include "waves.hpp"

namespace truekeel::study {
namespace {

const nn::NetworkSettings poor{.window = 4, .horizon = 1, .units = 2};
const TrainingSettings brief{16, 32, 0.001, 4};

Searched search(int trials, const Context& context) {
  return search_networks(waves(3, 0), poor, brief, {trials, {"conv-bi-lstm"}, 2}, 1, context);
}

TEST(Tpe, FindsTheRightChoiceAndPlace) {
  const std::vector<int> choices{0, 5, 0};
  int found = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    std::vector<Observation> seen;
    for (int i = 0; i < 60; ++i) {
      const Point p = propose_tpe(choices, seen, random);
      seen.push_back({p, std::hypot(p[0] - 0.8, p[2] - 0.1) + (p[1] == 3 ? 0 : 1)});
    }
    found += std::ranges::min(seen, {}, &Observation::cost).cost < 0.05;
  }
  EXPECT_GE(found, 7) << "random points come so close in 1 run of 11";
}

TEST(Search, ImprovesOnItsStartAndPrunes) {
  SKIP_WHEN_SANITIZED();
  const Searched searched = search(12, {1});
  ASSERT_EQ(searched.trials.size(), 12);
  EXPECT_EQ(searched.trials[0].network, poor);
  const Trial& best = searched.trials[searched.best];
  EXPECT_LT(best.loss, 0.5 * searched.trials[0].loss);
  EXPECT_EQ(searched.trained.model.settings(), best.network);
  EXPECT_EQ(searched.trained.best.validation, best.loss);
  EXPECT_TRUE(std::ranges::any_of(searched.trials, [](const Trial& trial) {
    return trial.pruned && trial.steps < trial.training.steps;
  }));
  EXPECT_EQ(trial_table(searched).rows[searched.best].back(), Value("best"));
}

TEST(Search, IsTheSameOnThreadsAndThroughAnExecutor) {
  Context remote;
  remote.executor = [](std::size_t count, const MakeJob& make, const TakeOutcome& take) {
    for (std::size_t i = count; i-- > 0;) {
      Job job = make(i);
      job.settings = files::parse_json(files::json_text(job.settings), "job");
      take(i, run_job(job));
    }
  };
  const Searched alone = search(3, {1});
  for (const Searched& other : {search(3, {4}), search(3, remote)}) {
    EXPECT_EQ(trial_table(other).rows, trial_table(alone).rows);
    EXPECT_EQ(other.trained.model.tensors(), alone.trained.model.tensors());
  }
}

TEST(Search, KeepsFinishedTrialsWhenCancelled) {
  double done = 0;
  const Searched searched = search(100, {.jobs = 1,
                                         .on_progress = [&](auto, double share) { done = share; },
                                         .is_cancelled = [&] { return done >= 0.02; }});
  EXPECT_EQ(searched.trials.size(), 2);
  const Context cancelled{.is_cancelled = [] { return true; }};
  EXPECT_THROW(search_networks(waves(3, 0), poor, {1000000, 32, 0.01, 1}, {}, 1, cancelled),
               Cancelled);
}

TEST(Search, RefusesAnUnknownArchitecture) {
  EXPECT_TRUE(test::refuses([] { search_networks(waves(3, 0), poor, brief, {2, {"rnn"}}, 0); },
                            {"architectures", "gru-attention"}));
}

}  // namespace
}  // namespace truekeel::study
