// nn_probe: lists the instruction sets.
// nn_probe INSTRUCTION_SET IN OUT: runs the network "network.*" of IN over its "samples", as a
// stream and as one training batch, and writes the outputs, the gradients and the network again.

#include <iostream>

#include "truekeel/files/json.hpp"
#include "truekeel/files/safetensors.hpp"
#include "truekeel/nn/forecaster.hpp"
#include "truekeel/nn/learner.hpp"

namespace {

using namespace truekeel;

template <class Model>
void add_gradients(const Model& model, const Tensor& samples, int span, Tensors& results) {
  const std::size_t channels = model.channels();
  const nn::Scaling scaling(model.tensors());
  std::vector<float> standard = samples.values;
  for (std::size_t i = 0; i < standard.size(); i += channels) {
    scaling.standardise({&samples.values[i], channels}, &standard[i]);
  }
  const int count = samples.shape[0] - span + 1;
  std::vector<nn::Example> examples(count);
  for (int i = 0; i < count; ++i)
    examples[i] = {&standard[i * channels], static_cast<float>(i % 2)};

  const auto learner = nn::make_learner(model.settings(), model.channels(), count);
  const nn::Layout& layout = learner->layout();
  nn::Weights weights(layout, layout.pack(model.tensors()));
  weights.transpose();
  nn::Floats gradient(layout.size());
  results.push_back({"loss", {}, {static_cast<float>(learner->loss(weights, examples, nullptr))}});
  learner->add_gradient(weights, gradient);
  append_with_prefix(results, "gradient.", layout.unpack(gradient));
  append_with_prefix(results, "network.", model.tensors());
}

Tensors probe(const files::TensorFile& file) {
  const Tensors network = under_prefix(file.tensors, "network.");
  const Tensor samples = under_prefix(file.tensors, "samples").at(0);
  const Value typed = files::parse_json(file.metadata.at("settings"), "settings");
  const auto sample = [&](std::size_t i) {
    return std::span(samples.values).subspan(i * samples.shape[1], samples.shape[1]);
  };
  Tensors results;
  std::vector<float> outputs;
  if (file.metadata.at("kind") == "classifier") {
    nn::ClassifierSettings settings;
    from_value(typed, settings);
    const nn::ClassifierModel model(settings, network);
    nn::Classifier classifier(model);
    for (int i = 0; i < samples.shape[0]; ++i) outputs.push_back(classifier.push(sample(i)));
    add_gradients(model, samples, settings.window(), results);
  } else {
    nn::NetworkSettings settings;
    from_value(typed, settings);
    const nn::Model model = nn::Model::imported(settings, network, "network");
    const auto forecasts = [&](nn::Precision precision) {
      nn::Forecaster forecaster(model, precision);
      std::vector<float> all;
      for (int i = 0; i < samples.shape[0]; ++i) {
        if (!forecaster.push(sample(i))) continue;
        all.insert(all.end(), forecaster.forecast().begin(), forecaster.forecast().end());
      }
      return all;
    };
    outputs = forecasts(nn::Precision::float32);
    results.push_back({"int8", {static_cast<int>(outputs.size())}, forecasts(nn::Precision::int8)});
    add_gradients(model, samples, settings.window + settings.horizon, results);
  }
  results.push_back({"outputs", {static_cast<int>(outputs.size())}, outputs});
  return results;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) {
    for (const std::string& name : nn::instruction_sets()) std::cout << name << '\n';
    return 0;
  }
  nn::use_instruction_set(arguments[1]);
  files::write_safetensors(arguments[3], {probe(files::read_safetensors(arguments[2]))});
}
