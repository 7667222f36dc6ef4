#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "truekeel/nn/learner.hpp"
#include "truekeel/study/crew.hpp"

namespace truekeel::study {

using MakeLearner = std::function<std::unique_ptr<nn::Learner>(int rows)>;

/// Adam on a network's weights. A batch is cut into shards by its size alone, and their gradients
/// are summed in order, so the threads make no difference to the result.
class Descent {
 public:
  /// `start` is in the order of the learner's layout.
  Descent(const MakeLearner& make, const Tensors& start, int batch, int threads);

  struct Step {
    int number;  ///< From 1.
    double rate;
    double average_gain;  ///< How far the moving average moves towards the new weights.
    std::uint64_t dropout_seed;
  };
  /// Gives the batch's mean loss before the step.
  double step(std::span<const nn::Example> batch, const Step& step);

  /// The mean loss of the averaged weights, without dropout.
  double loss(std::span<const nn::Example> examples);
  Tensors average() const { return layout().unpack(moments_.average); }

  /// The weights and all that Adam keeps.
  Tensors state() const;
  void restore(const Tensors& state, int channels);

 private:
  const nn::Layout& layout() const { return learners_.front()->layout(); }
  /// Calls `work` with each shard, and gives the mean over the examples of what it returns.
  double over_shards(
      std::span<const nn::Example> examples,
      const std::function<double(int, std::span<const nn::Example>, nn::Learner&)>& work);

  int rows_;
  std::vector<std::unique_ptr<nn::Learner>> learners_;
  nn::Weights weights_;
  nn::Moments moments_;
  std::vector<nn::Floats> gradients_;  ///< One for each pile of shards.
  Crew crew_;
};

}  // namespace truekeel::study
