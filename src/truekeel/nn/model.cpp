#include "truekeel/nn/model.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/nn/encoder_decoder.hpp"

namespace truekeel::nn {
namespace {

Layout layout_of(const NetworkSettings& settings, int channels, const std::string& place) {
  try {
    validate(settings);
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
  return EncoderDecoder(settings, checked_channels(channels, place), 0, false).layout();
}

bool has(const Tensors& tensors, const std::string& name) {
  return std::ranges::find(tensors, name, &Tensor::name) != tensors.end();
}

}  // namespace

const std::vector<std::string>& architecture_names() {
  static const std::vector<std::string> names = names_of(designs);
  return names;
}

void NetworkSettings::declare(Fields& f) {
  f.choice("architecture", architecture, architecture_names(), "The kind of encoder and decoder");
  f.integer("window", window, "samples", {1, 200}, "How much of the past a forecast sees");
  f.integer("horizon", horizon, "samples", {1, 50}, "How far ahead it reaches");
  f.integer("units", units, "", {1, most_quantised_inputs / 2.0},
            "Width of each recurrent layer, and of the convolution");
  f.integer("layers", layers, "", {1, 4}, "Recurrent layers in the encoder");
  f.integer("kernel", kernel, "samples", {1, 15}, "Length of conv-bi-lstm's convolution");
  f.number("dropout", dropout, "", {0, 0.9},
           "Share of values dropped in training, between encoder layers and before the head");
  if (design_of(architecture).convolution) {
    f.require(kernel <= window, "kernel", "must not be longer than the window");
  } else {
    f.require(kernel == NetworkSettings{}.kernel, "kernel", "applies to conv-bi-lstm only");
  }
}

Model::Model(const NetworkSettings& settings, const Tensors& tensors, const std::string& place)
    : settings_(settings) {
  const int channels = extent(tensors, "head.bias", 0, place);
  tensors_ = layout_of(settings, channels, place).checked(tensors, channels, place);
}

Model Model::random(const NetworkSettings& settings, int channels, std::uint64_t seed) {
  return {settings, layout_of(settings, channels, "network").random(seed)};
}

Model Model::imported(NetworkSettings settings, const Tensors& tensors, const std::string& place) {
  const std::string recurrent = "encoder.weight_hh_l";
  settings.units = extent(tensors, recurrent + "0", 1, place);
  const bool is_gru =
      extent(tensors, recurrent + "0", 0, place) == std::int64_t{3} * settings.units;
  const bool convolves = has(tensors, "convolution.weight");
  const auto* design = std::ranges::find_if(designs, [&](const Design& each) {
    return (each.cell == Cell::gru) == is_gru && each.convolution == convolves &&
           (each.directions == 2) == has(tensors, recurrent + "0_reverse") &&
           each.attention == has(tensors, "attention.score.weight");
  });
  if (design == std::end(designs)) {
    throw InputError(place + ": the tensors are those of none of " + join(architecture_names()));
  }
  settings.architecture = static_cast<Architecture>(design - designs);
  settings.kernel =
      convolves ? extent(tensors, "convolution.weight", 2, place) : NetworkSettings{}.kernel;
  settings.layers = 1;
  while (has(tensors, recurrent + std::to_string(settings.layers))) ++settings.layers;
  return {settings, tensors, place};
}

std::size_t Model::parameter_count() const {
  std::size_t count = 0;
  for (const Tensor& tensor : tensors_) count += tensor.values.size();
  return count - mean().size() - deviation().size();
}

}  // namespace truekeel::nn
