#include "truekeel/study/training.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "support/support.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/nn/forecaster.hpp"
#include "truekeel/study/descent.hpp"
#include "truekeel/study/examples.hpp"
#include "waves.hpp"

namespace truekeel::study {
namespace {

using test::refuses;

const nn::NetworkSettings small{.window = 8, .horizon = 2, .units = 12};

struct Errors {
  std::vector<double> network;
  std::vector<double> hold_last;
};

Errors errors_on(const std::vector<SampleRun>& runs, const nn::Model& model,
                 nn::Precision precision = nn::Precision::float32) {
  const std::size_t channels = model.channels();
  Errors errors{std::vector<double>(channels), std::vector<double>(channels)};
  for (const SampleRun& run : runs) {
    nn::Residual residual(model, precision);
    for (std::size_t i = 0; i < run.values.size(); i += channels) {
      if (!residual.push({&run.values[i], channels})) continue;
      for (std::size_t k = 0; k < channels; ++k) {
        errors.network[k] += residual.error()[k];
        errors.hold_last[k] += residual.hold_last_error()[k];
      }
    }
  }
  return errors;
}

TEST(Training, EveryNetworkLearnsWavesInAnyUnits) {
  for (std::size_t i = 0; i < nn::architecture_names().size(); ++i) {
    nn::NetworkSettings network = small;
    network.architecture = static_cast<nn::Architecture>(i);
    const auto trained = train_forecaster(waves(10, 0), network, {200, 16, 0.03, 4}, {}, {1});
    const Errors errors = errors_on(waves(2, 1).training, trained.model);
    for (const int k : {0, 1}) EXPECT_LT(errors.network[k], 0.3 * errors.hold_last[k]) << i;
    EXPECT_EQ(trained.curve.size(), 4);
  }
}

TEST(Training, TheResultDependsOnTheSeedAndNotOnTheThreads) {
  nn::NetworkSettings network = small;
  network.dropout = 0.2;
  const auto train = [&](std::uint64_t seed, int jobs) {
    return train_forecaster(waves(5, 0), network, {4, 309, 0.01, 2}, {seed}, {jobs})
        .model.tensors();
  };
  EXPECT_EQ(train(1, 1), train(1, 3));
  EXPECT_NE(train(1, 1), train(2, 1));
}

TEST(Training, AStepOverManyShardsIsAdamsFirstStepOnTheWholeBatch) {
  constexpr int batch = 309;
  Random random;
  std::vector<float> samples(2 * (batch + 10));
  for (float& value : samples) value = static_cast<float>(random.normal());
  std::vector<nn::Example> examples(batch);
  for (int i = 0; i < batch; ++i) examples[i].samples = &samples[2 * i];
  const Tensors start = nn::Model::random(small, 2, 0).tensors();
  const MakeLearner make = [](int rows) { return nn::make_learner(small, 2, rows); };

  const auto whole = make(batch);
  nn::Weights weights(whole->layout(), whole->layout().pack(start));
  weights.transpose();
  nn::Floats gradient(whole->layout().size());
  const double loss = whole->loss(weights, examples, nullptr) / batch;
  whole->add_gradient(weights, gradient);

  Descent descent(make, start, batch, 2);
  EXPECT_NEAR(descent.step(examples, {1, 0.01, 1, 0}), loss, 1e-6);
  const nn::Floats first = whole->layout().pack(under_prefix(descent.state(), "first."));
  const nn::Floats moved = whole->layout().pack(descent.average());
  for (std::size_t i = 0; i < gradient.size(); ++i) {
    const double mean = gradient[i] / batch;
    ASSERT_NEAR(first[i], 0.1 * mean, 1e-7);
    ASSERT_NEAR(moved[i], weights.values()[i] - 0.01 * mean / (std::abs(mean) + 1e-8), 1e-4);
  }
}

TEST(Training, ResumesFromACancellationToTheSameResult) {
  const TrainingData data = waves(5, 0);
  const TrainingSettings settings{30, 20, 0.01, 3};
  const auto whole = train_forecaster(data, small, settings);
  for (const int cancelled_after : {0, 10, 17}) {
    std::string saved;
    int asked = 0;
    const TrainingOptions saving{
        .on_checkpoint = [&](const auto& file) { saved = files::safetensors_bytes(file); }};
    const Context cancelling{.is_cancelled = [&] { return asked++ == cancelled_after; }};
    EXPECT_THROW(train_forecaster(data, small, settings, saving, cancelling), Cancelled);

    const TrainingOptions resuming{.resume = files::parse_safetensors(saved, "checkpoint")};
    int steps = 0;
    const auto resumed = train_forecaster(data, small, settings, resuming,
                                          {.on_progress = [&](auto, double) { ++steps; }});
    EXPECT_EQ(steps, settings.steps - cancelled_after);
    EXPECT_EQ(resumed.model.tensors(), whole.model.tensors());
    EXPECT_EQ(resumed.curve[1].training, whole.curve[1].training);
    EXPECT_TRUE(
        refuses([&] { train_forecaster(waves(5, 1), small, settings, resuming); }, {"other data"}));
  }
}

TEST(Training, StopsEarlyOnNoiseAndKeepsTheBestCheck) {
  Random random;
  TrainingData data{1, {{}}, {{}}};
  for (int i = 0; i < 60; ++i) data.training[0].values.push_back(random.normal());
  for (int i = 0; i < 300; ++i) data.validation[0].values.push_back(random.normal());
  const auto trained = train_forecaster(data, small, {2000, 16, 0.03, 100, 3});
  EXPECT_TRUE(trained.stopped_early);
  EXPECT_EQ(trained.curve.back().step, trained.best.step + 3 * 20);
  const double loss = errors_on(data.validation, trained.model).network[0] / (300 - 9);
  EXPECT_NEAR(loss / trained.model.deviation()[0], trained.best.validation, 1e-5);
}

TEST(Training, StartsFromGivenWeightsAndKeepsTheirScaling) {
  const auto first = train_forecaster(waves(5, 0), small, {100, 16, 0.03, 1});
  const auto second =
      train_forecaster(waves(5, 1), small, {1, 16, 1e-6, 1}, {.start = first.model.tensors()});
  EXPECT_EQ(second.model.mean(), first.model.mean());
  EXPECT_NEAR(second.model.tensors()[0].values[0], first.model.tensors()[0].values[0], 1e-5);
}

/// The first values of the examples on each side, for runs that count up from 1000 times their
/// index.
std::pair<std::set<int>, std::set<int>> split(const std::vector<int>& lengths) {
  TrainingData data{1};
  for (const int length : lengths) {
    std::vector<float> values(length);
    for (int i = 0; i < length; ++i) values[i] = 1000 * data.training.size() + i;
    data.training.push_back({values});
  }
  const Examples examples(data, {10}, nn::Scaling({{"mean", {1}, {0}}, {"deviation", {1}, {1}}}));
  std::pair<std::set<int>, std::set<int>> sides;
  Random random;
  for (int i = 0; i < 20000; ++i) sides.first.insert(*examples.draw(random).samples);
  for (const nn::Example& example : examples.validation()) sides.second.insert(*example.samples);
  return sides;
}

TEST(Training, ValidatesOnWholeRuns) {
  const auto [training, validation] = split(std::vector<int>(20, 59));
  EXPECT_EQ(training.size(), 18 * 50);
  EXPECT_EQ(validation.size(), 2 * 50);
  for (const int first : validation) EXPECT_FALSE(training.contains(first / 1000 * 1000));
}

TEST(Training, ValidatesOnTheEndOfALoneRunWithNoSampleShared) {
  const auto [training, validation] = split({209, 3});
  EXPECT_EQ(validation.size(), 20);
  EXPECT_EQ(*training.rbegin() + 10, *validation.begin());
}

TEST(Training, RefusesDataThatCannotServe) {
  const auto on = [](const std::vector<float>& values) {
    return [=] { train_forecaster({2, {{values}}}, small, {}); };
  };
  EXPECT_TRUE(refuses(on({}), {"too little data"}));
  EXPECT_TRUE(refuses(on(std::vector<float>(30)), {"too little data"}));
  EXPECT_TRUE(refuses(on({1, 2, 3}), {"run 1", "each channel"}));
  EXPECT_TRUE(refuses(on({1, NAN}), {"run 1", "finite"}));
  EXPECT_TRUE(refuses([] { train_classifier(waves(2, 0), {}, {}); }, {"label"}));
}

TEST(Training, AConstantChannelIsForecastAsItself) {
  const TrainingData data{1, {{std::vector<float>(200, 9.81F)}}};
  const auto trained = train_forecaster(data, small, {100, 8, 0.01, 2});
  EXPECT_LT(errors_on(data.training, trained.model).network[0] / 191, 0.01);
}

TEST(Training, AConvolutionFindsALabelThatLiesInThePast) {
  Random random;
  TrainingData data{1, std::vector<SampleRun>(6)};
  for (SampleRun& run : data.training) {
    for (int i = 0; i < 200; ++i) {
      run.values.push_back(50 + random.sign());
      run.labels.push_back(i >= 5 && run.values[i - 5] > 50);
      run.weights.push_back(i >= 5);
    }
  }
  const auto trained = train_classifier(data, {2, 3, 8, 1, 8}, {200, 16, 0.03, 1});
  nn::Classifier classifier(trained.model);
  const SampleRun& run = data.training[0];
  for (int i = 0; i < 200; ++i) {
    const float logit = classifier.push({&run.values[i], 1});
    EXPECT_TRUE(i < 5 || (logit > 0) == (run.labels[i] > 0)) << i;
  }
}

TEST(Training, WeightsShiftAClassifiersOdds) {
  const SampleRun run{{0, 0, 0}, {1, 0, 0}, {3, 1, 0}};
  const auto trained = train_classifier({1, {run}, {run}}, {.layers = 0}, {300, 64, 0.05, 1});
  EXPECT_NEAR(nn::Classifier(trained.model).push(std::vector<float>{0}), std::log(3), 0.1);
}

SampleRun read_imu(const std::string& path) {
  std::ifstream file(path);
  SampleRun run;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    for (std::size_t at = line.find(','); at != std::string::npos; at = line.find(',', at + 1)) {
      run.values.push_back(std::strtof(&line[at + 1], nullptr));
    }
  }
  return run;
}

TEST(Training, TheDefaultsBeatHoldLastOnRealDrivingAndInt8CostsLittle) {
  SKIP_WITHOUT_DATA();
  SKIP_WHEN_SANITIZED();
  std::set<std::string> paths;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(test::data_path("borealtc"))) {
    if (file.path().filename().string().starts_with("imu_")) paths.insert(file.path());
  }
  TrainingData data;
  std::vector<SampleRun> left_out;
  for (int i = 0; const std::string& path : paths) {
    (++i % 5 == 0 ? left_out : data.training).push_back(read_imu(path));
  }
  const nn::Model model = train_forecaster(data, {}, {}, {}, {1}).model;
  const Errors exact = errors_on(left_out, model);
  const Errors rounded = errors_on(left_out, model, nn::Precision::int8);
  EXPECT_LT(exact.network[2], 0.87 * exact.hold_last[2]);
  for (int k = 0; k < 6; ++k) EXPECT_LT(rounded.network[k], 1.02 * exact.network[k]) << k;
}

}  // namespace
}  // namespace truekeel::study
