#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "truekeel/core/tensor.hpp"
#include "truekeel/nn/matrix.hpp"

namespace truekeel::nn {

/// `count` groups of `size` values side by side, each padded: a cell's gates, or two directions.
struct Groups {
  int size = 0;
  int count = 1;
  int rotation = 0;  ///< How many places each group is stored after PyTorch's order.

  int values() const { return size * count; }
  int width() const { return padded(size) * count; }
  int column(int value) const {
    return (value / size + rotation) % count * padded(size) + value % size;
  }
};

/// y = b + x_0 W_0 + x_1 W_1 + ..., with one term for each tap. Its weights lie in a flat array as
/// one row for each tap and input, and then the bias.
struct Linear {
  std::size_t offset = 0;
  int index = 0;
  int inputs = 0;  ///< Without the last group's padding.
  int outputs = 0;
  int taps = 1;
  bool quantisable = false;  ///< Its inputs never leave [-1, 1], and 8 bits of them are enough.

  template <class T>
  Rows<T> weights(T* flat, int tap = 0) const {
    return Rows<T>{flat + offset, 0, outputs, stride_for(outputs)}.block(tap, inputs);
  }
  template <class T>
  Rows<T> bias(T* flat) const {
    return weights(flat, taps).slice(0, 1);
  }
};

struct LinearShape {
  Groups inputs;
  Groups outputs;
  int taps = 0;  ///< 0 for a matrix, otherwise a convolution's kernel size.
  bool quantisable = false;
};

constexpr int most_channels = 256;

/// Where each value of a network's PyTorch tensors lies in the flat array that the kernels use.
class Layout {
 public:
  /// torch.nn.Linear or Conv1d: `name`.weight and `name`.bias.
  Linear add(const std::string& name, const LinearShape& shape);
  /// Initial values are drawn within 1 / sqrt(fan).
  Linear add(const std::string& weight, const std::string& bias, const LinearShape& shape, int fan);
  /// The weight of a torch.nn.Linear with one output and no bias, kept as a bias.
  Linear add_row(const std::string& name, int size);

  const std::vector<Linear>& linears() const { return linears_; }
  std::size_t size() const { return size_; }

  /// This layout's tensors in its own order, then "mean" and "deviation". Throws InputError.
  Tensors checked(const Tensors& tensors, int channels, const std::string& place) const;
  Tensors random(std::uint64_t seed) const;
  /// `tensors` are in this layout's order.
  Floats pack(const Tensors& tensors) const;
  Tensors unpack(const Floats& flat) const;

 private:
  struct Slot {
    std::string name;
    std::vector<int> shape;
    int fan;
    Linear linear;
    LinearShape groups;
    bool is_bias;

    std::size_t size() const;
    std::size_t position(std::size_t value) const;
  };

  Linear place(const LinearShape& shape);

  std::vector<Slot> slots_;
  std::vector<Linear> linears_;
  std::size_t size_ = 0;
};

/// The length of one axis of a tensor. Throws InputError if there is no such tensor or axis.
int extent(const Tensors& tensors, const std::string& name, std::size_t axis,
           const std::string& place);

/// Throws InputError unless a network can have this many.
int checked_channels(int channels, const std::string& place);

/// Turns samples into standard deviations from the mean, and back.
class Scaling {
 public:
  /// From the last two of a model's tensors.
  explicit Scaling(const Tensors& tensors);

  /// False if the sample has the wrong size or is not finite. Results are limited to a million
  /// deviations, so that no sum can overflow.
  bool standardise(std::span<const float> sample, float* result) const noexcept;
  void restore(const float* standard, float* result) const noexcept;

 private:
  std::vector<float> mean_;
  std::vector<float> deviation_;
};

}  // namespace truekeel::nn
