#include "truekeel/nn/weights.hpp"

#include <utility>

namespace truekeel::nn {
namespace {

// In strips, so that both sides stay in the cache.
void copy_transposed(const ConstView& from, const View& to) {
  for (int first = 0; first < from.columns; first += widest_vector) {
    for (int row = 0; row < from.rows; ++row) {
#pragma GCC unroll 16
      for (int i = 0; i < widest_vector; ++i) to[first + i][row] = from[row][first + i];
    }
  }
}

}  // namespace

Weights::Weights(const Layout& layout, Floats values)
    : linears_(layout.linears()), values_(std::move(values)) {}

void Weights::quantise() {
  quantised_.resize(linears_.size());
  for (const Linear& linear : linears_) {
    if (!linear.quantisable) continue;
    quantised_[linear.index] =
        kernels_->quantise(linear.weights(values_.data()), bias(linear).data);
  }
}

void Weights::transpose() {
  for (const Linear& linear : linears_) {
    if (std::cmp_equal(transposed_.size(), linear.index)) {
      transposed_.emplace_back(linear.taps * linear.outputs, padded(linear.inputs));
    }
    for (int tap = 0; tap < linear.taps; ++tap) {
      copy_transposed(linear.weights(values_.data(), tap),
                      transposed_[linear.index].view().block(tap, linear.outputs));
    }
  }
}

void Weights::apply(const Linear& linear, const ConstView& x, const View& y, int tap_rows,
                    Sweep sweep) const {
  const View outputs = y.strip(0, linear.outputs);
  if (linear.quantisable && is_quantised()) {
    return kernels_->multiply_quantised(x.strip(0, linear.inputs), quantised_[linear.index],
                                        outputs);
  }
  for (int tap = 0; tap < linear.taps; ++tap) {
    kernels_->multiply(x.slice(tap * tap_rows, y.rows), linear.weights(values_.data(), tap),
                       tap == 0 ? bias(linear).repeated(y.rows) : ConstView(outputs), outputs,
                       sweep);
  }
}

void Weights::add_input_gradient(const Linear& linear, const ConstView& dy, const View& dx,
                                 int tap_rows) const {
  for (int tap = 0; tap < linear.taps; ++tap) {
    const View rows = dx.slice(tap * tap_rows, dy.rows);
    kernels_->multiply(dy, transposed_[linear.index].view().block(tap, linear.outputs), rows, rows,
                       Sweep::down);
  }
}

void Weights::add_gradient(const Linear& linear, const ConstView& x, const ConstView& dy,
                           Floats& gradient, int tap_rows) const {
  for (int tap = 0; tap < linear.taps; ++tap) {
    kernels_->add_transposed_product(x.slice(tap * tap_rows, dy.rows), dy,
                                     linear.weights(gradient.data(), tap));
  }
  const float one = 1;
  kernels_->add_transposed_product({&one, dy.rows, 1, 0}, dy, linear.bias(gradient.data()));
}

}  // namespace truekeel::nn
