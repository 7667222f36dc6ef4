#include "truekeel/nn/classifier.hpp"

#include <limits>

#include "truekeel/nn/stack.hpp"
#include "truekeel/nn/weights.hpp"

namespace truekeel::nn {

void ClassifierSettings::declare(Fields& f) {
  f.integer("convolutions", convolutions, "", {0, 6},
            "Causal convolutions, each dilated twice as far as the last");
  f.integer("kernel", kernel, "samples", {1, 15}, "Taps of each convolution");
  f.integer("filters", filters, "", {1, 128}, "Outputs of each convolution");
  f.integer("layers", layers, "", {0, 4}, "Dense layers before the output");
  f.integer("units", units, "", {1, 256}, "Width of each dense layer");
}

Stack::Stack(const ClassifierSettings& settings, int channels) {
  Groups width{channels};
  const auto add = [&](const std::string& name, int outputs, int taps, int dilation) {
    layers.push_back({layout.add(name, {width, {outputs}, taps}), dilation});
    width = {outputs};
  };
  for (int i = 0; i < settings.convolutions; ++i) {
    add("convolutions." + std::to_string(i), settings.filters, settings.kernel, 1 << i);
  }
  for (int i = 0; i < settings.layers; ++i) add("dense." + std::to_string(i), settings.units, 0, 1);
  add("head", 1, 0, 1);
}

ClassifierModel::ClassifierModel(const ClassifierSettings& settings, const Tensors& tensors,
                                 const std::string& place)
    : settings_(settings) {
  validate(settings);
  const std::string first = settings.convolutions > 0 ? "convolutions.0"
                            : settings.layers > 0     ? "dense.0"
                                                      : "head";
  const int channels = checked_channels(extent(tensors, first + ".weight", 1, place), place);
  tensors_ = Stack(settings, channels).layout.checked(tensors, channels, place);
}

ClassifierModel ClassifierModel::random(const ClassifierSettings& settings, int channels,
                                        std::uint64_t seed) {
  validate(settings);
  return {settings, Stack(settings, checked_channels(channels, "classifier")).layout.random(seed)};
}

struct Classifier::State {
  State(const ClassifierModel& model, const Stack& stack)
      : scaling(model.tensors()),
        layers(stack.layers),
        weights(std::make_shared<Weights>(stack.layout, stack.layout.pack(model.tensors()))) {
    for (const Stack::Layer& layer : layers) {
      inputs.emplace_back(layer.span(), padded(layer.linear.inputs));
    }
    inputs.emplace_back(1, widest_vector);
  }

  Scaling scaling;
  std::vector<Stack::Layer> layers;
  std::shared_ptr<const Weights> weights;
  std::vector<History> inputs;  ///< Of each layer, and then the output.
  bool started = false;
};

Classifier::Classifier(const ClassifierModel& model)
    : state_(std::make_unique<State>(model, Stack(model.settings(), model.channels()))) {}

Classifier::Classifier(const Classifier& other) : state_(std::make_unique<State>(*other.state_)) {}

Classifier& Classifier::operator=(const Classifier& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}

Classifier::~Classifier() = default;

float Classifier::push(std::span<const float> sample) noexcept {
  State& s = *state_;
  if (!s.scaling.standardise(sample, s.inputs.front().next().data)) {
    reset();
    return std::numeric_limits<float>::quiet_NaN();
  }
  for (std::size_t i = 0; i < s.layers.size(); ++i) {
    History& input = s.inputs[i];
    if (i > 0) s.weights->kernels().relu(input.next());
    s.started ? input.push() : input.fill();
    s.weights->apply(s.layers[i].linear, input.view(), s.inputs[i + 1].next(),
                     s.layers[i].dilation);
  }
  s.started = true;
  return *s.inputs.back().next().data;
}

void Classifier::reset() noexcept { state_->started = false; }

}  // namespace truekeel::nn
