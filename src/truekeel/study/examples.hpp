#pragma once

#include <span>
#include <vector>

#include "truekeel/nn/learner.hpp"
#include "truekeel/study/training.hpp"

namespace truekeel::study {

/// What one example takes from a run.
struct ExampleShape {
  int samples = 0;
  /// A labelled example ends at its sample, and a run's first sample stands in for earlier ones.
  bool labelled = false;
};

/// Throws InputError, naming the run, for a value that is out of range or a wrong length.
void check_data(const TrainingData& data, bool labelled);

/// "mean" and "deviation" over the training runs. A constant channel gets a deviation of 1.
Tensors scaling_of(const TrainingData& data);

/// Standardised examples, split into those to train on and those to validate on.
class Examples {
 public:
  /// Throws InputError if there are too few for both.
  Examples(const TrainingData& data, const ExampleShape& shape, const nn::Scaling& scaling);
  Examples(const Examples&) = delete;
  Examples& operator=(const Examples&) = delete;

  nn::Example draw(Random& random) const;
  /// At most a few thousand, evenly spread by weight.
  const std::vector<nn::Example>& validation() const { return validation_; }

 private:
  struct Weighted {
    nn::Example example;
    double weight;
  };
  using List = std::vector<Weighted>;

  std::vector<List> lists_of(const std::vector<SampleRun>& runs, const nn::Scaling& scaling);
  List set_aside(std::vector<List>& runs) const;

  int channels_;
  ExampleShape shape_;
  std::vector<std::vector<float>> standardised_;
  List training_;  ///< With running totals for weights.
  std::vector<nn::Example> validation_;
};

}  // namespace truekeel::study
