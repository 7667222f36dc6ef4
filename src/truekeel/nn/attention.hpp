#pragma once

#include "truekeel/nn/recurrent.hpp"

namespace truekeel::nn {

/// Additive attention of each decoder step over the encoder's outputs (the values), with the
/// buffers for one batch.
class Attention {
 public:
  Attention(Layout& layout, const Groups& values, const BatchShape& encoder, int decoder_steps);

  /// Comes before the steps of a batch.
  void look_at(const Weights& weights, const View& values);
  /// Writes the context for a decoder whose state is `h`.
  void step(const Weights& weights, int time, const View& values, const View& h,
            const View& context);

  /// Where the gradients of a step's inputs are added.
  struct Gradients {
    View values;
    View h;
    Floats& weights;
  };
  void clear_gradient();
  void step_back(const Weights& weights, int time, const View& values, const View& h,
                 const View& d_context, const Gradients& gradients);
  /// Back through `look_at`, once every step has been taken back.
  void look_back(const Weights& weights, const View& values, const View& d_values,
                 Floats& gradient);

 private:
  Attending attending(int time, const View& values, const View& context);

  int rows_;
  Linear key_;
  Linear query_;
  Linear score_;
  Matrix keys_;
  Matrix queries_;
  Matrix weights_;
  Matrix d_keys_;
  Matrix d_queries_;
  Matrix d_weights_;
};

}  // namespace truekeel::nn
