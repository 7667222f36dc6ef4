#include <cmath>
#include <numeric>

#include "networks.hpp"
#include "truekeel/nn/learner.hpp"

namespace truekeel::nn {
namespace {

constexpr int channels = 3;
constexpr int rows = 7;

/// Compares each tensor's gradient with central differences, along itself and a random direction.
void expect_finite_differences_agree(Learner& learner, const Tensors& tensors,
                                     const std::vector<Example>& examples, double step) {
  const Layout& layout = learner.layout();
  const auto loss = [&](const Weights& weights) {
    Random dropout(5);
    return learner.loss(weights, examples, &dropout);
  };
  Weights weights(layout, layout.pack(tensors));
  weights.transpose();
  Floats flat(layout.size());
  loss(weights);
  learner.add_gradient(weights, flat);
  const Tensors gradients = layout.unpack(flat);
  EXPECT_EQ(layout.pack(gradients), flat) << "padding must get no gradient";

  for (std::size_t t = 0; t < gradients.size(); ++t) {
    const std::vector<float>& gradient = gradients[t].values;
    const auto dot = [](const std::vector<float>& a, const std::vector<float>& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    const double norm = std::sqrt(dot(gradient, gradient));
    ASSERT_GT(norm, 0) << gradients[t].name;
    for (const std::vector<float>& direction : {gradient, noise(gradient.size(), t)}) {
      const double length = std::sqrt(dot(direction, direction));
      const auto loss_at = [&](double distance) {
        Tensors moved = tensors;
        for (std::size_t i = 0; i < direction.size(); ++i) {
          moved[t].values[i] += static_cast<float>(distance * direction[i] / length);
        }
        return loss({layout, layout.pack(moved)});
      };
      EXPECT_NEAR((loss_at(step) - loss_at(-step)) / (2 * step), dot(gradient, direction) / length,
                  0.01 * norm + 5e-7 / step)
          << gradients[t].name;
    }
  }
}

using Gradient = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(On, Gradient, testing::ValuesIn(instruction_sets()), Gradient::name);

TEST_P(Gradient, OfEveryForecasterAgreesWithFiniteDifferences) {
  for (NetworkSettings settings : awkward_networks()) {
    SCOPED_TRACE(label(settings));
    settings.dropout = settings.layers > 1 ? 0.25 : 0;
    Tensors tensors = Model::random(settings, channels, 1).tensors();
    for (Tensor& tensor : tensors) {
      for (float& value : tensor.values) value *= tensor.name.starts_with("attention") ? 6 : 1.5F;
    }
    const int length = (settings.window + settings.horizon) * channels;
    std::vector<float> samples = noise(length * rows, 2);
    std::vector<Example> examples;
    for (int row = 0; row + 1 < rows; ++row) {
      examples.push_back({&samples[row * length]});
      // Targets keep clear of the forecasts, where the absolute error has a corner.
      for (int i = settings.window * channels; i < length; ++i) {
        samples[row * length + i] = std::copysign(3.0F, samples[row * length + i]);
      }
    }
    const bool has_corners = settings.architecture == Architecture::conv_bi_lstm;
    expect_finite_differences_agree(*make_learner(settings, channels, rows), tensors, examples,
                                    has_corners ? 2e-3 : 2e-2);
  }
}

TEST_P(Gradient, OfTheClassifierAgreesWithFiniteDifferences) {
  for (const ClassifierSettings settings : {ClassifierSettings{}, {3, 3, 5, 1, 18}}) {
    const std::vector<float> samples = noise((settings.window() + rows) * channels, 3);
    std::vector<Example> examples(rows - 1);
    for (int row = 0; row + 1 < rows; ++row) {
      examples[row] = {&samples[row * channels], static_cast<float>(row % 3) / 2};
    }
    Tensors tensors = ClassifierModel::random(settings, channels, 4).tensors();
    for (Tensor& tensor : tensors) {
      for (float& value : tensor.values) value *= 2;
    }
    expect_finite_differences_agree(*make_learner(settings, channels, rows), tensors, examples,
                                    5e-4);
  }
}

}  // namespace
}  // namespace truekeel::nn
