#include "truekeel/nn/layout.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/core/error.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/core/text.hpp"

namespace truekeel::nn {
namespace {

// With standardised inputs as large, no layer's sums overflow.
constexpr float largest_value = 1e6F;

const Tensor* find(const Tensors& tensors, const std::string& name) {
  const auto found = std::ranges::find(tensors, name, &Tensor::name);
  return found == tensors.end() ? nullptr : &*found;
}

[[noreturn]] void refuse(const std::string& place, const std::string& name,
                         const std::string& rule) {
  throw InputError(place + ": tensor '" + name + "' " + rule);
}

std::string shape_text(const std::vector<int>& shape) {
  std::vector<std::string> extents;
  extents.reserve(shape.size());
  for (const int each : shape) extents.push_back(std::to_string(each));
  return "[" + join(extents) + "]";
}

std::size_t volume(const std::vector<int>& shape) {
  std::size_t count = 1;
  for (const int each : shape) count *= each;
  return count;
}

const Tensor& shaped(const Tensors& tensors, const std::string& name, const std::vector<int>& shape,
                     const std::string& place) {
  const Tensor* tensor = find(tensors, name);
  if (!tensor) refuse(place, name, "is missing");
  if (tensor->shape != shape || tensor->values.size() != volume(shape)) {
    refuse(place, name,
           "must have shape " + shape_text(shape) + ", not " + shape_text(tensor->shape));
  }
  if (!std::ranges::all_of(tensor->values, [](float x) { return std::isfinite(x); })) {
    refuse(place, name, "must be finite");
  }
  return *tensor;
}

void append_scaling(Tensors& result, const Tensors& given, int channels, const std::string& place) {
  if (!find(given, "mean") && !find(given, "deviation")) {
    result.push_back({"mean", {channels}, std::vector<float>(channels, 0)});
    result.push_back({"deviation", {channels}, std::vector<float>(channels, 1)});
    return;
  }
  result.push_back(shaped(given, "mean", {channels}, place));
  result.push_back(shaped(given, "deviation", {channels}, place));
  if (std::ranges::min(result.back().values) <= 0) refuse(place, "deviation", "must be positive");
}

}  // namespace

std::size_t Layout::Slot::size() const { return volume(shape); }

// PyTorch's order is output, input, tap.
std::size_t Layout::Slot::position(std::size_t value) const {
  const int i = static_cast<int>(value);
  const int per_output = is_bias ? 1 : groups.inputs.values() * linear.taps;
  const int row = is_bias ? linear.taps * linear.inputs
                          : i % linear.taps * linear.inputs +
                                groups.inputs.column(i % per_output / linear.taps);
  return linear.offset + static_cast<std::size_t>(row) * stride_for(linear.outputs) +
         groups.outputs.column(i / per_output);
}

Linear Layout::place(const LinearShape& shape) {
  const Groups& in = shape.inputs;
  const Linear linear{.offset = size_,
                      .index = static_cast<int>(linears_.size()),
                      .inputs = in.width() - padded(in.size) + in.size,
                      .outputs = shape.outputs.width(),
                      .taps = std::max(1, shape.taps),
                      .quantisable = shape.quantisable};
  size_ += static_cast<std::size_t>(linear.taps * linear.inputs + 1) * stride_for(linear.outputs);
  return linears_.emplace_back(linear);
}

Linear Layout::add(const std::string& name, const LinearShape& shape) {
  const int fan = shape.inputs.values() * std::max(1, shape.taps);
  return add(name + ".weight", name + ".bias", shape, fan);
}

Linear Layout::add(const std::string& weight, const std::string& bias, const LinearShape& shape,
                   int fan) {
  const Linear linear = place(shape);
  std::vector<int> extents{shape.outputs.values(), shape.inputs.values()};
  if (shape.taps > 0) extents.push_back(shape.taps);
  slots_.push_back({weight, extents, fan, linear, shape, false});
  slots_.push_back({bias, {shape.outputs.values()}, fan, linear, shape, true});
  return linear;
}

Linear Layout::add_row(const std::string& name, int size) {
  const LinearShape shape{.outputs = {size}};
  return slots_.emplace_back(Slot{name, {1, size}, size, place(shape), shape, true}).linear;
}

Tensors Layout::checked(const Tensors& tensors, int channels, const std::string& place) const {
  Tensors result;
  for (const Slot& slot : slots_) {
    const Tensor& tensor = result.emplace_back(shaped(tensors, slot.name, slot.shape, place));
    if (std::ranges::any_of(tensor.values, [](float x) { return std::abs(x) > largest_value; })) {
      refuse(place, slot.name, "must have no value beyond a million");
    }
  }
  append_scaling(result, tensors, channels, place);
  for (const Tensor& tensor : tensors) {
    if (!find(result, tensor.name)) refuse(place, tensor.name, "is no part of this network");
  }
  return result;
}

Tensors Layout::random(std::uint64_t seed) const {
  Tensors tensors;
  for (const Slot& slot : slots_) {
    Random random(seed, slot.name);
    const double bound = 1 / std::sqrt(slot.fan);
    std::vector<float> values(slot.size());
    for (float& value : values) value = static_cast<float>(random.uniform(-bound, bound));
    tensors.push_back({slot.name, slot.shape, std::move(values)});
  }
  return tensors;
}

Floats Layout::pack(const Tensors& tensors) const {
  Floats flat(size_);
  for (std::size_t s = 0; s < slots_.size(); ++s) {
    const std::vector<float>& values = tensors[s].values;
    for (std::size_t i = 0; i < values.size(); ++i) flat[slots_[s].position(i)] = values[i];
  }
  return flat;
}

Tensors Layout::unpack(const Floats& flat) const {
  Tensors tensors;
  for (const Slot& slot : slots_) {
    std::vector<float> values(slot.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = flat[slot.position(i)];
    tensors.push_back({slot.name, slot.shape, std::move(values)});
  }
  return tensors;
}

int extent(const Tensors& tensors, const std::string& name, std::size_t axis,
           const std::string& place) {
  const Tensor* tensor = find(tensors, name);
  if (!tensor) refuse(place, name, "is missing");
  if (axis >= tensor->shape.size()) {
    refuse(place, name, "has too few axes: " + shape_text(tensor->shape));
  }
  return tensor->shape[axis];
}

int checked_channels(int channels, const std::string& place) {
  if (channels >= 1 && channels <= most_channels) return channels;
  throw InputError(place + ": a network has 1 to " + std::to_string(most_channels) +
                   " channels, not " + std::to_string(channels));
}

Scaling::Scaling(const Tensors& tensors)
    : mean_(tensors.end()[-2].values), deviation_(tensors.back().values) {}

bool Scaling::standardise(std::span<const float> sample, float* result) const noexcept {
  if (sample.size() != mean_.size()) return false;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (!std::isfinite(sample[i])) return false;
    result[i] = std::clamp((sample[i] - mean_[i]) / deviation_[i], -largest_value, largest_value);
  }
  return true;
}

void Scaling::restore(const float* standard, float* result) const noexcept {
  for (std::size_t i = 0; i < mean_.size(); ++i) result[i] = mean_[i] + deviation_[i] * standard[i];
}

}  // namespace truekeel::nn
