#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "truekeel/core/table.hpp"
#include "truekeel/study/training.hpp"

namespace truekeel::study {

struct SearchSettings {
  int trials = 20;
  std::vector<std::string> architectures;
  int at_once = 4;

  void declare(Fields& f);
};

struct Trial {
  nn::NetworkSettings network;
  TrainingSettings training;
  double loss = 0;  ///< The least on the validation runs; infinite if it diverged.
  int steps = 0;    ///< How many it ran.
  bool pruned = false;
};

struct Searched {
  std::vector<Trial> trials;
  std::size_t best = 0;
  Trained<nn::Model> trained;  ///< The best trial's.
};

/// A TPE search over batch size, dropout, learning rate, units, layers, kernel and architecture.
/// The first trial is `network` under `training`, and each sees as many windows as that one unless
/// it is pruned. Trials run on the context's executor or threads; the result is the same.
/// When cancelled it gives the best finished trial, or throws Cancelled if there is none.
Searched search_networks(const TrainingData& data, const nn::NetworkSettings& network,
                         const TrainingSettings& training, const SearchSettings& search,
                         std::uint64_t seed, const Context& context = {});

/// One row for each trial.
Table trial_table(const Searched& searched);

}  // namespace truekeel::study
