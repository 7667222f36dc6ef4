#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "truekeel/core/fields.hpp"
#include "truekeel/core/tensor.hpp"

namespace truekeel::nn {

/// Causal convolutions with dilations 1, 2, 4 and so on, then dense layers, all with ReLU, then one
/// logit for each sample. Three convolutions of kernel 8 see 50 samples.
struct ClassifierSettings {
  int convolutions = 0;
  int kernel = 8;
  int filters = 16;
  int layers = 2;
  int units = 32;

  /// How many samples one output depends on.
  int window() const { return 1 + (kernel - 1) * ((1 << convolutions) - 1); }
  void declare(Fields& f);
};

/// A classifier's constants, under the same rules as `Model`.
class ClassifierModel {
 public:
  ClassifierModel(const ClassifierSettings& settings, const Tensors& tensors,
                  const std::string& place = "classifier");
  static ClassifierModel random(const ClassifierSettings& settings, int channels,
                                std::uint64_t seed);

  const ClassifierSettings& settings() const { return settings_; }
  int channels() const { return static_cast<int>(tensors_.back().values.size()); }
  const Tensors& tensors() const { return tensors_; }

 private:
  ClassifierSettings settings_;
  Tensors tensors_;
};

/// Classifies a stream, sample by sample. A copy carries on exactly as the original would. After
/// construction it does not allocate, lock or throw.
class Classifier {
 public:
  explicit Classifier(const ClassifierModel& model);
  Classifier(const Classifier& other);
  Classifier& operator=(const Classifier& other);
  ~Classifier();

  /// The logit: the chance is 1 / (1 + exp(-logit)). The first sample stands in for all earlier
  /// ones, as in training. A sample that is not finite gives NaN and resets the stream.
  float push(std::span<const float> sample) noexcept;
  void reset() noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace truekeel::nn
