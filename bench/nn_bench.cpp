// nn_bench INSTRUCTION_SET WEIGHTS float|int8: CPU microseconds for each sample of a stream.
// nn_bench INSTRUCTION_SET WEIGHTS BATCH: for each window of training, with the optimiser's step.
// The instruction set may be "best".

#include <algorithm>
#include <ctime>
#include <iostream>

#include "truekeel/files/safetensors.hpp"
#include "truekeel/nn/forecaster.hpp"
#include "truekeel/study/descent.hpp"

namespace {

using namespace truekeel;

constexpr std::size_t sample_count = 4096;

/// The least over ten rounds of about 10 ms.
double best_microseconds(const std::function<void()>& call) {
  const auto time_of = [&](int calls) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < calls; ++i) call();
    return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  int calls = 1;
  while (time_of(calls) < 7000) calls *= 2;
  double best = time_of(calls);
  for (int round = 1; round < 10; ++round) best = std::min(best, time_of(calls));
  return best / calls;
}

double streaming(const nn::Model& model, nn::Precision precision, std::span<const float> samples) {
  nn::Forecaster forecaster(model, precision);
  const std::size_t channels = model.channels();
  std::size_t next = 0;
  return best_microseconds(
      [&] { forecaster.push(samples.subspan(next++ % sample_count * channels, channels)); });
}

double training(const nn::Model& model, int batch, std::span<const float> samples) {
  const nn::NetworkSettings& settings = model.settings();
  study::Descent descent(
      [&](int rows) { return nn::make_learner(settings, model.channels(), rows); }, model.tensors(),
      batch, 1);
  Random random;
  std::vector<nn::Example> examples(batch);
  int step = 0;
  const auto take_step = [&] {
    for (nn::Example& example : examples) {
      const std::size_t first = random.index(sample_count - settings.window - settings.horizon);
      example.samples = &samples[first * model.channels()];
    }
    descent.step(examples, {++step, 1e-3, 0.01, 0});
  };
  return best_microseconds(take_step) / batch;
}

}  // namespace

int main(int, char** arguments) {
  const std::string instruction_set = arguments[1];
  const std::string mode = arguments[3];
  if (instruction_set != "best") nn::use_instruction_set(instruction_set);
  const nn::Model model =
      nn::Model::imported({}, files::read_safetensors(arguments[2]).tensors, arguments[2]);
  Random random;
  std::vector<float> samples(sample_count * model.channels());
  for (float& value : samples) value = static_cast<float>(random.normal());

  if (mode == "float" || mode == "int8") {
    std::cout << streaming(model, mode == "int8" ? nn::Precision::int8 : nn::Precision::float32,
                           samples);
  } else {
    std::cout << training(model, std::stoi(mode), samples);
  }
}
