#include "truekeel/nn/learner.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/nn/encoder_decoder.hpp"
#include "truekeel/nn/stack.hpp"

namespace truekeel::nn {
namespace {

/// Spare rows repeat the last example.
void gather(std::span<const Example> examples, int channels, int rows, const View& by_time) {
  for (int row = 0; row < rows; ++row) {
    const float* sample = examples[std::min<std::size_t>(row, examples.size() - 1)].samples;
    for (int at = row; at < by_time.rows; at += rows, sample += channels) {
      std::copy_n(sample, channels, by_time[at]);
    }
  }
}

class ForecastLearner : public Learner {
 public:
  ForecastLearner(const NetworkSettings& settings, int channels, int rows)
      : settings_(settings),
        channels_(channels),
        rows_(rows),
        network_(settings, channels, rows, true) {}

  const Layout& layout() const override { return network_.layout(); }

  double loss(const Weights& weights, std::span<const Example> examples, Random* random) override {
    gather(examples, channels_, rows_, network_.inputs());
    network_.forward(weights, random);
    const View outputs = network_.outputs();
    const float share = 1 / static_cast<float>(settings_.horizon * channels_);
    double sum = 0;
    for (int at = 0; at < outputs.rows; ++at) {
      const std::size_t row = at % rows_;
      if (row >= examples.size()) {
        std::fill_n(outputs[at], channels_, 0.0F);
        continue;
      }
      const float* target = examples[row].samples + (settings_.window + at / rows_) * channels_;
      for (int channel = 0; channel < channels_; ++channel) {
        const float error = outputs[at][channel] - target[channel];
        sum += std::abs(error);
        outputs[at][channel] = std::copysign(share, error);
      }
    }
    return sum * share;
  }

  void add_gradient(const Weights& weights, Floats& gradient) override {
    network_.backward(weights, gradient);
  }

 private:
  NetworkSettings settings_;
  int channels_;
  int rows_;
  EncoderDecoder network_;
};

class ClassLearner : public Learner {
 public:
  ClassLearner(const ClassifierSettings& settings, int channels, int rows)
      : channels_(channels), rows_(rows), stack_(settings, channels) {
    int steps = settings.window();
    values_.emplace_back(steps * rows, padded(channels));
    for (const Stack::Layer& layer : stack_.layers) {
      steps -= layer.span() - 1;
      values_.emplace_back(steps * rows, layer.linear.outputs);
    }
    gradients_ = values_;
  }

  const Layout& layout() const override { return stack_.layout; }

  double loss(const Weights& weights, std::span<const Example> examples, Random*) override {
    gather(examples, channels_, rows_, values_.front().view());
    for (std::size_t i = 0; i < stack_.layers.size(); ++i) {
      const Stack::Layer& layer = stack_.layers[i];
      if (i > 0) weights.kernels().relu(values_[i].view());
      weights.apply(layer.linear, values_[i].view(), values_[i + 1].view(), layer.dilation * rows_);
    }
    const View d_logits = gradients_.back().zeroed();
    double sum = 0;
    for (int row = 0; row < std::ssize(examples); ++row) {
      const double logit = *values_.back().view()[row];
      const double label = examples[row].label;
      sum += std::max(logit, 0.0) - logit * label + std::log1p(std::exp(-std::abs(logit)));
      *d_logits[row] = static_cast<float>(1 / (1 + std::exp(-logit)) - label);
    }
    return sum;
  }

  void add_gradient(const Weights& weights, Floats& gradient) override {
    for (std::size_t i = stack_.layers.size(); i-- > 0;) {
      const Stack::Layer& layer = stack_.layers[i];
      const int tap_rows = layer.dilation * rows_;
      const View dy = gradients_[i + 1].view();
      weights.add_gradient(layer.linear, values_[i].view(), dy, gradient, tap_rows);
      if (i == 0) return;
      weights.add_input_gradient(layer.linear, dy, gradients_[i].zeroed(), tap_rows);
      weights.kernels().relu_gradient(values_[i].view(), gradients_[i].view());
    }
  }

 private:
  int channels_;
  int rows_;
  Stack stack_;
  std::vector<Matrix> values_;  ///< Each layer's input, and then the logits.
  std::vector<Matrix> gradients_;
};

}  // namespace

std::unique_ptr<Learner> make_learner(const NetworkSettings& settings, int channels, int rows) {
  return std::make_unique<ForecastLearner>(settings, channels, rows);
}

std::unique_ptr<Learner> make_learner(const ClassifierSettings& settings, int channels, int rows) {
  return std::make_unique<ClassLearner>(settings, channels, rows);
}

}  // namespace truekeel::nn
