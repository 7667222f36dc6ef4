#pragma once

#include <memory>
#include <span>

#include "truekeel/core/random.hpp"
#include "truekeel/nn/classifier.hpp"
#include "truekeel/nn/model.hpp"
#include "truekeel/nn/weights.hpp"

namespace truekeel::nn {

struct Example {
  /// Standardised, one after another: a forecaster's window and horizon, or a classifier's window.
  const float* samples = nullptr;
  float label = 0;
};

/// A network's loss and gradient over a few examples at a time. Each thread needs its own.
class Learner {
 public:
  virtual ~Learner() = default;

  virtual const Layout& layout() const = 0;
  /// The sum of the examples' losses. Dropout applies if there is a `random` to draw it from.
  virtual double loss(const Weights& weights, std::span<const Example> examples,
                      Random* random) = 0;
  /// Adds the gradient of the last loss; at most once for each.
  virtual void add_gradient(const Weights& weights, Floats& gradient) = 0;
};

/// Mean absolute error, for up to `rows` examples at a time.
std::unique_ptr<Learner> make_learner(const NetworkSettings& settings, int channels, int rows);
/// Binary cross-entropy, for up to `rows` examples at a time.
std::unique_ptr<Learner> make_learner(const ClassifierSettings& settings, int channels, int rows);

}  // namespace truekeel::nn
