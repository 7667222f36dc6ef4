#include <algorithm>
#include <cmath>

#include "networks.hpp"
#include "support/support.hpp"
#include "truekeel/nn/encoder_decoder.hpp"
#include "truekeel/nn/forecaster.hpp"
#include "truekeel/nn/learner.hpp"

namespace truekeel::nn {
namespace {

constexpr std::size_t channels = 3;

std::span<const float> sample(const std::vector<float>& samples, std::size_t i) {
  return std::span(samples).subspan(i * channels, channels);
}

std::vector<float> copy_of(std::span<const float> values) { return {values.begin(), values.end()}; }

/// The forecast for one window, run on its own as in training.
std::vector<float> forecast_alone(const Model& model, Precision precision, const float* window) {
  EncoderDecoder network(model.settings(), channels, 1, false);
  Weights weights(network.layout(), network.layout().pack(model.tensors()));
  if (precision == Precision::int8) weights.quantise();
  for (int t = 0; t < model.settings().window; ++t) {
    std::copy_n(window + t * channels, channels, network.inputs()[t]);
  }
  network.forward(weights);
  std::vector<float> forecast;
  for (int t = 0; t < model.settings().horizon; ++t) {
    forecast.insert(forecast.end(), network.outputs()[t], network.outputs()[t] + channels);
  }
  return forecast;
}

void expect_near(std::span<const float> a, std::span<const float> b, double tolerance) {
  ASSERT_EQ(a.size(), b.size());
  for (std::size_t i = 0; i < a.size(); ++i) ASSERT_NEAR(a[i], b[i], tolerance) << i;
}

using Streaming = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(On, Streaming, testing::ValuesIn(instruction_sets()), Streaming::name);

TEST_P(Streaming, GivesWhatEachWindowGivesAlone) {
  std::vector<NetworkSettings> networks = awkward_networks();
  networks.push_back({Architecture::gru_attention, 1, 1, 1});
  networks.push_back({Architecture::conv_bi_lstm, 5, 1, 16, 1, 5});
  networks.push_back({Architecture::bi_lstm_attention, 27, 1, 48});
  for (const NetworkSettings& settings : networks) {
    for (const Precision precision : {Precision::float32, Precision::int8}) {
      SCOPED_TRACE(label(settings));
      const Model model = Model::random(settings, channels, 1);
      const int length = settings.window + 5;
      const std::vector<float> samples = noise(length * channels, 2);
      Forecaster forecaster(model, precision);
      for (int i = 0; i < length; ++i) {
        const int first = i + 1 - settings.window;
        ASSERT_EQ(forecaster.push(sample(samples, i)), first >= 0);
        if (first < 0) continue;
        expect_near(forecaster.forecast(),
                    forecast_alone(model, precision, &samples[first * channels]), 1e-6);
      }
    }
  }
}

TEST_P(Streaming, InInt8StaysCloseToFloat) {
  std::vector<NetworkSettings> networks = awkward_networks();
  networks.push_back({});
  networks.push_back({Architecture::bi_lstm_attention, 3, 2, 256});
  for (const NetworkSettings& settings : networks) {
    SCOPED_TRACE(label(settings));
    const Model model = Model::random(settings, channels, 1);
    const std::vector<float> samples = noise(settings.window * channels, 2);
    const std::vector<float> exact = forecast_alone(model, Precision::float32, samples.data());
    const std::vector<float> rounded = forecast_alone(model, Precision::int8, samples.data());
    expect_near(exact, rounded, 0.004);
    EXPECT_NE(exact, rounded);
  }
}

TEST(Forecaster, ForgetsEverythingAtASampleThatIsNotFinite) {
  const std::vector<float> samples = noise(40 * channels, 3);
  for (const NetworkSettings& settings : awkward_networks()) {
    Forecaster used(Model::random(settings, channels, 1));
    Forecaster fresh = used;
    for (int i = 20; i < 33; ++i) used.push(sample(samples, i));
    EXPECT_FALSE(used.push(std::vector<float>{1, NAN, 1}));
    for (int i = 0; i < settings.window; ++i) {
      ASSERT_EQ(used.push(sample(samples, i)), fresh.push(sample(samples, i)));
    }
    EXPECT_EQ(copy_of(used.forecast()), copy_of(fresh.forecast())) << label(settings);
  }
}

TEST(Forecaster, StaysFiniteOnTheLargestFloats) {
  for (const NetworkSettings& settings : awkward_networks()) {
    Forecaster forecaster(Model::random(settings, channels, 1));
    while (!forecaster.push(std::vector<float>{3e38F, -3e38F, 3e38F})) continue;
    for (const float value : forecaster.forecast()) EXPECT_TRUE(std::isfinite(value));
  }
}

TEST(Residual, ScoresEachForecastWhenItsLastSampleArrives) {
  Tensors tensors = Model::random({Architecture::gru, 4, 3, 8}, channels, 1).tensors();
  for (Tensor& tensor : tensors) {
    if (tensor.name == "head.weight") std::ranges::fill(tensor.values, 0.0F);
    if (tensor.name == "head.bias") tensor.values = {1, 0, -1};
    if (tensor.name == "mean") tensor.values = {100, 200, 300};
    if (tensor.name == "deviation") tensor.values = {2, 3, 4};
  }
  Residual residual(Model({Architecture::gru, 4, 3, 8}, tensors));
  for (int pass = 0; pass < 2; ++pass, residual.reset()) {
    for (int i = 1; i < 20; ++i) {
      const auto x = static_cast<float>(i);
      ASSERT_EQ(residual.push(std::vector<float>{x, -2 * x, 0}), i >= 7);
      if (i < 7) continue;
      expect_near(residual.expected(), std::vector<float>{102, 200, 296}, 1e-4);
      expect_near(residual.error(), std::vector<float>{103 - x, 198 + 2 * x, 296}, 1e-4);
      expect_near(residual.hold_last_error(), std::vector<float>{2, 4, 0}, 1e-6);
    }
  }
}

TEST(Residual, PairsEachStepOfTheHorizonWithItsSample) {
  const Model model = Model::random({Architecture::lstm, 4, 3, 8}, channels, 1);
  const std::vector<float> samples = noise(12 * channels, 3);
  Residual residual(model);
  for (int i = 0; i < 12; ++i) residual.push(sample(samples, i));
  const auto forecast = forecast_alone(model, Precision::float32, &samples[5 * channels]);
  std::vector<float> error(channels);
  for (std::size_t i = 0; i < forecast.size(); ++i) {
    error[i % channels] += std::abs(forecast[i] - samples[9 * channels + i]) / 3;
  }
  expect_near(residual.error(), error, 1e-5);
}

TEST(Residual, NeverAllocatesAndItsCopyCarriesOn) {
  const std::vector<float> samples = noise(40 * channels, 3);
  for (const NetworkSettings& settings : awkward_networks()) {
    for (const Precision precision : {Precision::float32, Precision::int8}) {
      Residual original(Model::random(settings, channels, 1), precision);
      const auto feed = [&](Residual& residual, int from, int to) {
        for (int i = from; i < to; ++i) residual.push(sample(samples, i));
      };
      EXPECT_EQ(test::allocations_in([&] { feed(original, 0, 20); }), 0);
      Residual copy = original;
      feed(original, 20, 26);
      feed(copy, 20, 26);
      EXPECT_EQ(copy_of(copy.error()), copy_of(original.error()));
    }
  }
}

TEST_P(Streaming, ClassifiesAsInTraining) {
  const ClassifierSettings settings{3, 3, 5, 1, 18};
  const ClassifierModel model = ClassifierModel::random(settings, channels, 1);
  const auto learner = make_learner(settings, channels, 1);
  const Weights weights(learner->layout(), learner->layout().pack(model.tensors()));
  std::vector<float> samples = noise(50 * channels, 2);
  for (std::size_t i = channels; i < settings.window() * channels; ++i) {
    samples[i] = samples[i % channels];
  }

  Classifier classifier(model);
  classifier.push(sample(samples, 40));
  EXPECT_TRUE(std::isnan(classifier.push(std::vector<float>{0, INFINITY, 0})));
  for (int first = 0; first + settings.window() <= 50; ++first) {
    float logit = 0;
    const auto push = [&] {
      logit = classifier.push(sample(samples, first + settings.window() - 1));
    };
    EXPECT_EQ(test::allocations_in(push), 0);
    const Example negative{&samples[first * channels], 0};
    EXPECT_NEAR(learner->loss(weights, {&negative, 1}, nullptr), std::log1p(std::exp(logit)), 1e-6);
  }
}

}  // namespace
}  // namespace truekeel::nn
