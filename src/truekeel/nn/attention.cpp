#include "truekeel/nn/attention.hpp"

namespace truekeel::nn {

Attention::Attention(Layout& layout, const Groups& values, const BatchShape& encoder,
                     int decoder_steps)
    : rows_(encoder.rows) {
  const Groups units{values.size};
  key_ = layout.add("attention.key", {.inputs = values, .outputs = units, .quantisable = true});
  query_ = layout.add("attention.query", {.inputs = units, .outputs = units, .quantisable = true});
  score_ = layout.add_row("attention.score.weight", units.size);
  keys_ = Matrix(encoder.steps * rows_, units.width());
  queries_ = Matrix(decoder_steps * rows_, units.width());
  weights_ = Matrix(decoder_steps * rows_, padded(encoder.steps));
  if (!encoder.training) return;
  d_keys_ = keys_;
  d_queries_ = Matrix(rows_, units.width());
  d_weights_ = Matrix(rows_, padded(encoder.steps));
}

Attending Attention::attending(int time, const View& values, const View& context) {
  return {keys_.view(), values, queries_.view().block(time, rows_),
          weights_.view().block(time, rows_), context};
}

void Attention::look_at(const Weights& weights, const View& values) {
  weights.apply(key_, values, keys_.view());
}

void Attention::step(const Weights& weights, int time, const View& values, const View& h,
                     const View& context) {
  const Attending at = attending(time, values, context);
  weights.apply(query_, h, at.queries);
  weights.kernels().attend(at, weights.bias(score_).data, weights.is_quantised());
}

void Attention::clear_gradient() { d_keys_.zeroed(); }

void Attention::step_back(const Weights& weights, int time, const View& values, const View& h,
                          const View& d_context, const Gradients& gradients) {
  const Attending d{d_keys_.view(), gradients.values, d_queries_.zeroed(), d_weights_.view(),
                    d_context};
  weights.kernels().attention_gradient(attending(time, values, {}), weights.bias(score_).data, d,
                                       score_.bias(gradients.weights.data()).data);
  weights.add_gradient(query_, h, d.queries, gradients.weights);
  weights.add_input_gradient(query_, d.queries, gradients.h);
}

void Attention::look_back(const Weights& weights, const View& values, const View& d_values,
                          Floats& gradient) {
  weights.add_gradient(key_, values, d_keys_.view(), gradient);
  weights.add_input_gradient(key_, d_keys_.view(), d_values);
}

}  // namespace truekeel::nn
