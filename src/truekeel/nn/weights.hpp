#pragma once

#include <vector>

#include "truekeel/nn/kernels.hpp"
#include "truekeel/nn/layout.hpp"

namespace truekeel::nn {

/// A network's weights as the kernels want them. Tap j of a convolution reads the rows of its input
/// from j * `tap_rows` on.
class Weights {
 public:
  Weights(const Layout& layout, Floats values);

  /// Turns the quantisable products to int8 for good.
  void quantise();
  /// Must follow every change of `values()` before gradients are taken.
  void transpose();

  const Kernels& kernels() const { return *kernels_; }
  bool is_quantised() const { return !quantised_.empty(); }
  Floats& values() { return values_; }
  const Floats& values() const { return values_; }
  ConstView bias(const Linear& linear) const { return linear.bias(values_.data()); }

  void apply(const Linear& linear, const ConstView& x, const View& y, int tap_rows = 0,
             Sweep sweep = Sweep::down) const;
  /// Adds to the gradient of x, given that of y.
  void add_input_gradient(const Linear& linear, const ConstView& dy, const View& dx,
                          int tap_rows = 0) const;
  /// Adds to `gradient`, which is laid out like the weights.
  void add_gradient(const Linear& linear, const ConstView& x, const ConstView& dy, Floats& gradient,
                    int tap_rows = 0) const;

 private:
  const Kernels* kernels_ = &nn::kernels();
  std::vector<Linear> linears_;
  Floats values_;
  std::vector<Quantised> quantised_;
  std::vector<Matrix> transposed_;  ///< One block of rows for each tap.
};

}  // namespace truekeel::nn
