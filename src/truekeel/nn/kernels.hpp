#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "truekeel/nn/matrix.hpp"

// All vector code, compiled once for each instruction set. Every row starts on a multiple of
// `widest_vector` floats, and every result is a multiple of that wide.
namespace truekeel::nn {

enum class Cell : std::uint8_t { gru, lstm };

/// The order in which a product reads its weights. Products that share weights larger than the
/// cache take turns, so that each begins with what the last one left there.
enum class Sweep : std::uint8_t { down, up };

/// One row for each sequence. A GRU leaves `c` alone.
struct CellState {
  View h;
  View c;

  CellState slice(int first, int count) const {
    return {h.slice(first, count), c.slice(first, count)};
  }
};

/// An LSTM's gates are always in the order i, f, g, o. A GRU's are n, r, z in `from_input` and
/// r, z, n in `from_hidden`, so that one row n, r, z, n holds the gradients of both.
struct CellStep {
  ConstView from_input;   ///< W_ih x + b_ih
  ConstView from_hidden;  ///< W_hh h + b_hh
  CellState before;
  CellState after;
  View gates;  ///< If not empty, gets what the gradient needs. It may be `from_input`.
};

struct CellGradient {
  View gates;  ///< As the step left them; replaced by the gradients of its two products.
  CellState before;
  CellState after;
  /// Of the state after the step; replaced by that of the state before it, less the part that
  /// flows through W_hh.
  CellState gradient;
};

/// weight_t = softmax_t(score . tanh(key_t + query)) and context = sum of weight_t value_t.
struct Attending {
  View keys;     ///< By time.
  View values;   ///< By time.
  View queries;  ///< One row for each sequence, like the next two.
  View weights;
  View context;
};

/// Weights in [-127, 127], with as many consecutive inputs to a 32-bit word as the instruction set
/// multiplies at once. An output is `offset + scale * sum`.
struct Quantised {
  std::vector<std::int32_t, VectorAligned<std::int32_t>> words;
  Floats scale;
  Floats offset;
};

/// The widest input of a quantised product.
constexpr int most_quantised_inputs = 512;

struct AdamStep {
  float gradient_scale;
  float first_decay;
  float second_decay;
  float rate;  ///< With the bias corrections, like `epsilon`.
  float epsilon;
  float average_gain;
};

/// What Adam keeps for each weight, and the weights' moving average.
struct Moments {
  Floats first;
  Floats second;
  Floats average;
};

struct Kernels {
  const char* instruction_set;

  /// c = start + a b. `start` may be `c`.
  void (*multiply)(const ConstView& a, const ConstView& b, const ConstView& start, const View& c,
                   Sweep sweep);
  /// c += transpose(a) b.
  void (*add_transposed_product)(const ConstView& a, const ConstView& b, const View& c);
  Quantised (*quantise)(const ConstView& b, const float* bias);
  /// c = bias + a b, for `a` within [-1, 1], which is rounded to 8 bits too.
  void (*multiply_quantised)(const ConstView& a, const Quantised& b, const View& c);

  /// `coarse` allows an error of 0.001 in tanh, a quarter of int8's rounding.
  void (*step_cell)(Cell cell, bool coarse, const CellStep& step);
  void (*cell_gradient)(Cell cell, const CellGradient& step);
  void (*attend)(const Attending& at, const float* score, bool coarse);
  /// Reads `gradient.context`, adds to the gradients of the keys, values, queries and score, and
  /// uses `gradient.weights` as scratch.
  void (*attention_gradient)(const Attending& at, const float* score, const Attending& gradient,
                             float* score_gradient);

  void (*copy)(const ConstView& from, const View& to);
  void (*add)(const ConstView& from, const View& to);
  void (*scale)(const ConstView& factors, const View& to);
  void (*relu)(const View& values);
  void (*relu_gradient)(const ConstView& outputs, const View& gradient);

  float (*squared_norm)(const Floats& values);
  void (*adam)(const AdamStep& step, const Floats& gradient, Moments& moments, Floats& weights);
};

/// The best that this processor runs.
const Kernels& kernels();

/// Those that are both built in and supported here, best first.
std::vector<std::string> instruction_sets();

/// For tests and benchmarks: networks made from now on use this one of `instruction_sets()`.
void use_instruction_set(const std::string& name);

}  // namespace truekeel::nn
