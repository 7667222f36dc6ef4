#include "truekeel/nn/encoder_decoder.hpp"

namespace truekeel::nn {

EncoderDecoder::Link::Link(int rows, int columns, bool training, bool has_dropout)
    : values(rows, columns),
      gradient(training ? rows : 0, columns),
      dropout(training && has_dropout ? rows : 0, columns) {}

void EncoderDecoder::Link::drop(const Weights& weights, double share, Random* random) {
  const View mask = dropout.view();
  if (mask.rows == 0) return;
  const auto threshold = static_cast<std::uint16_t>(random ? share * 0x10000 : 0);
  const float kept = 0x10000 / static_cast<float>(0x10000 - threshold);
  std::uint64_t bits = 0;
  for (int row = 0; row < mask.rows; ++row) {
    for (int j = 0; j < mask.columns; ++j, bits >>= 16) {
      if (j % 4 == 0 && random) bits = random->bits();
      mask[row][j] = kept * static_cast<float>(static_cast<std::uint16_t>(bits) >= threshold);
    }
  }
  weights.kernels().scale(mask, values.view());
}

View EncoderDecoder::Link::gradient_before_dropout(const Weights& weights) {
  if (dropout.view().rows > 0) weights.kernels().scale(dropout.view(), gradient.view());
  return gradient.view();
}

EncoderDecoder::EncoderDecoder(const NetworkSettings& settings, int channels, int rows,
                               bool training)
    : settings_(settings), batch_{settings.window, rows, training} {
  const Design& design = design_of(settings.architecture);
  const Groups units{settings.units};
  const bool drops = settings.dropout > 0;
  merged_ = {settings.units, design.directions};
  inputs_ = Matrix(settings.window * rows, padded(channels));

  Groups first_inputs{channels};
  if (design.convolution) {
    convolution_ = layout_.add("convolution", {first_inputs, units, settings.kernel});
    batch_.steps -= settings.kernel - 1;
    convolved_ = Link(batch_.steps * rows, units.width(), training, false);
    first_inputs = units;
  }
  for (int layer = 0; layer < settings.layers; ++layer) {
    for (int direction = 0; direction < design.directions; ++direction) {
      const RecurrentShape shape{design.cell, layer == 0 ? first_inputs : merged_,
                                 layer > 0,   units.size,
                                 layer,       direction == 1};
      encoders_.emplace_back(layout_, "encoder", shape, batch_);
    }
  }
  if (design.attention) attention_.emplace(layout_, merged_, batch_, settings.horizon);
  for (int layer = 0; layer < settings.layers && reads_outputs_of(layer); ++layer) {
    encoded_.emplace_back(batch_.steps * rows, merged_.width(), training,
                          drops && layer + 1 < settings.layers);
  }
  context_ = Link((attention_ ? settings.horizon : 1) * rows, merged_.width(), training, false);
  decoder_.emplace(layout_, "decoder", RecurrentShape{design.cell, merged_, true, units.size},
                   BatchShape{settings.horizon, rows, training});
  decoded_ = Link(settings.horizon * rows, units.width(), training, drops);
  head_ = layout_.add("head", {units, {channels}});
  outputs_ = Matrix(settings.horizon * rows, padded(channels));
}

View EncoderDecoder::direction_of(const View& merged, int direction) const {
  return merged.strip(direction * padded(settings_.units), padded(settings_.units));
}

View EncoderDecoder::input_of(int layer) {
  if (layer > 0) return encoded_[layer - 1].values.view();
  return convolution_ ? convolved_.values.view() : inputs();
}

void EncoderDecoder::forward(const Weights& weights, Random* random) {
  if (convolution_) {
    weights.apply(*convolution_, inputs(), convolved_.values.view(), batch_.rows);
    weights.kernels().relu(convolved_.values.view());
  }
  encode(weights, 0);
  forward_from_first_layer(weights, random);
}

void EncoderDecoder::forward_from_first_layer(const Weights& weights, Random* random) {
  for (int layer = 0; layer < settings_.layers; ++layer) {
    if (layer > 0) encode(weights, layer);
    if (reads_outputs_of(layer)) merge(weights, layer, random);
  }
  decode(weights);
  weights.kernels().copy(decoder_->outputs(), decoded_.values.view());
  decoded_.drop(weights, settings_.dropout, random);
  weights.apply(head_, decoded_.values.view(), outputs());
}

void EncoderDecoder::encode(const Weights& weights, int layer) {
  for (int direction = 0; direction < directions(); ++direction) {
    Recurrent& each = encoder(layer, direction);
    weights.apply(each.input(), input_of(layer), each.projected());
    each.run(weights, each.projected());
  }
}

void EncoderDecoder::merge(const Weights& weights, int layer, Random* random) {
  for (int direction = 0; direction < directions(); ++direction) {
    weights.kernels().copy(encoder(layer, direction).outputs(),
                           direction_of(encoded_[layer].values.view(), direction));
  }
  encoded_[layer].drop(weights, settings_.dropout, random);
}

void EncoderDecoder::decode(const Weights& weights) {
  const int top = settings_.layers - 1;
  const int rows = batch_.rows;
  Recurrent& decoder = *decoder_;
  decoder.start_from(weights, encoder(top, 0).last());
  if (attention_) {
    const View values = encoded_.back().values.view();
    attention_->look_at(weights, values);
    for (int time = 0; time < settings_.horizon; ++time) {
      const View context = context_.values.view().block(time, rows);
      const View projected = decoder.projected().block(time, rows);
      attention_->step(weights, time, values, decoder.before(time).h, context);
      weights.apply(decoder.input(), context, projected);
      decoder.step(weights, time, projected);
    }
    return;
  }
  const View context = context_.values.view();
  for (int direction = 0; direction < directions(); ++direction) {
    weights.kernels().copy(encoder(top, direction).last().h, direction_of(context, direction));
  }
  // Every step has the same input. It waits in the last one's room, which is overwritten last.
  const View projected = decoder.projected().block(settings_.horizon - 1, rows);
  weights.apply(decoder.input(), context, projected);
  for (int time = 0; time < settings_.horizon; ++time) decoder.step(weights, time, projected);
}

void EncoderDecoder::backward(const Weights& weights, Floats& gradient) {
  for (Link& link : encoded_) link.gradient.zeroed();
  convolved_.gradient.zeroed();
  weights.add_gradient(head_, decoded_.values.view(), outputs(), gradient);
  weights.add_input_gradient(head_, outputs(), decoded_.gradient.zeroed());
  decode_back(weights, gradient);
  seed_encoder_gradient(weights);
  for (int layer = settings_.layers - 1; layer >= 0; --layer) encode_back(weights, layer, gradient);
  if (convolution_) {
    weights.kernels().relu_gradient(convolved_.values.view(), convolved_.gradient.view());
    weights.add_gradient(*convolution_, inputs(), convolved_.gradient.view(), gradient,
                         batch_.rows);
  }
}

void EncoderDecoder::decode_back(const Weights& weights, Floats& gradient) {
  const int rows = batch_.rows;
  Recurrent& decoder = *decoder_;
  const View d_decoded = decoded_.gradient_before_dropout(weights);
  const View d_projected = decoder.projected();
  const View d_context = context_.gradient.zeroed();
  decoder.clear_gradient();
  if (attention_) attention_->clear_gradient();
  for (int time = settings_.horizon - 1; time >= 0; --time) {
    decoder.step_back(weights, time, d_decoded.block(time, rows));
    if (!attention_) continue;
    weights.add_input_gradient(decoder.input(), d_projected.block(time, rows),
                               d_context.block(time, rows));
    attention_->step_back(weights, time, encoded_.back().values.view(), decoder.before(time).h,
                          d_context.block(time, rows),
                          {encoded_.back().gradient.view(), decoder.gradient().h, gradient});
  }
  decoder.add_hidden_gradient(weights, gradient);
  if (attention_) {
    attention_->look_back(weights, encoded_.back().values.view(), encoded_.back().gradient.view(),
                          gradient);
  } else {
    for (int time = 1; time < settings_.horizon; ++time) {
      weights.kernels().add(d_projected.block(time, rows), d_projected.block(0, rows));
    }
    weights.add_input_gradient(decoder.input(), d_projected.block(0, rows), d_context);
  }
  weights.add_gradient(decoder.input(), context_.values.view(),
                       d_projected.slice(0, d_context.rows), gradient);
}

void EncoderDecoder::seed_encoder_gradient(const Weights& weights) {
  const int top = settings_.layers - 1;
  for (Recurrent& each : encoders_) each.clear_gradient();
  weights.kernels().copy(decoder_->gradient().h, encoder(top, 0).gradient().h);
  weights.kernels().copy(decoder_->gradient().c, encoder(top, 0).gradient().c);
  if (attention_) return;
  for (int direction = 0; direction < directions(); ++direction) {
    weights.kernels().add(direction_of(context_.gradient.view(), direction),
                          encoder(top, direction).gradient().h);
  }
}

void EncoderDecoder::encode_back(const Weights& weights, int layer, Floats& gradient) {
  const bool is_read = reads_outputs_of(layer);
  const View d_outputs = is_read ? encoded_[layer].gradient_before_dropout(weights) : View{};
  Link& below = layer > 0 ? encoded_[layer - 1] : convolved_;
  for (int direction = 0; direction < directions(); ++direction) {
    Recurrent& each = encoder(layer, direction);
    each.run_back(weights, is_read ? direction_of(d_outputs, direction) : View{});
    each.add_hidden_gradient(weights, gradient);
    weights.add_gradient(each.input(), input_of(layer), each.projected(), gradient);
    if (layer > 0 || convolution_) {
      weights.add_input_gradient(each.input(), each.projected(), below.gradient.view());
    }
  }
}

}  // namespace truekeel::nn
