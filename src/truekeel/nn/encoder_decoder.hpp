#pragma once

#include <optional>
#include <vector>

#include "truekeel/core/random.hpp"
#include "truekeel/nn/attention.hpp"
#include "truekeel/nn/model.hpp"

namespace truekeel::nn {

/// What sets one of the architectures apart.
struct Design {
  const char* name;
  Cell cell;
  int directions;
  bool attention;
  bool convolution;
};

/// In the order of `Architecture`.
inline constexpr Design designs[] = {
    {"gru", Cell::gru, 1, false, false},
    {"gru-attention", Cell::gru, 1, true, false},
    {"lstm", Cell::lstm, 1, false, false},
    {"bi-lstm", Cell::lstm, 2, false, false},
    {"bi-lstm-attention", Cell::lstm, 2, true, false},
    {"conv-bi-lstm", Cell::lstm, 2, false, true},
};

inline const Design& design_of(Architecture architecture) {
  return designs[static_cast<std::size_t>(architecture)];
}

/// Every forecasting network, with the buffers for a batch of `rows` standardised windows.
class EncoderDecoder {
 public:
  EncoderDecoder(const NetworkSettings& settings, int channels, int rows, bool training);

  const Layout& layout() const { return layout_; }

  /// Both are stored by time.
  View inputs() { return inputs_.view(); }
  View outputs() { return outputs_.view(); }

  /// Dropout applies only if there is a `random` to draw it from.
  void forward(const Weights& weights, Random* random = nullptr);
  /// After `forward`, and after the outputs have been replaced by their gradient.
  void backward(const Weights& weights, Floats& gradient);

  // The parts of `forward`, for a stream, which runs the first layer itself.
  int steps() const { return batch_.steps; }
  int directions() const { return merged_.count; }
  const std::optional<Linear>& convolution() const { return convolution_; }
  Recurrent& encoder(int layer, int direction) {
    return encoders_[layer * directions() + direction];
  }
  /// Whether more than its last state is needed of a layer.
  bool reads_outputs_of(int layer) const { return attention_ || layer + 1 < settings_.layers; }
  void forward_from_first_layer(const Weights& weights, Random* random = nullptr);

 private:
  /// Values that pass between two layers, and their gradient.
  struct Link {
    Matrix values;
    Matrix gradient;
    Matrix dropout;

    Link() = default;
    Link(int rows, int columns, bool training, bool has_dropout);
    void drop(const Weights& weights, double share, Random* random);
    View gradient_before_dropout(const Weights& weights);
  };

  View direction_of(const View& merged, int direction) const;
  View input_of(int layer);
  void encode(const Weights& weights, int layer);
  void merge(const Weights& weights, int layer, Random* random);
  void decode(const Weights& weights);
  void decode_back(const Weights& weights, Floats& gradient);
  void seed_encoder_gradient(const Weights& weights);
  void encode_back(const Weights& weights, int layer, Floats& gradient);

  NetworkSettings settings_;
  BatchShape batch_;  ///< The encoder's.
  Groups merged_;
  Layout layout_;
  std::optional<Linear> convolution_;
  std::vector<Recurrent> encoders_;
  std::optional<Attention> attention_;
  std::optional<Recurrent> decoder_;
  Linear head_;

  Matrix inputs_;
  Link convolved_;
  std::vector<Link> encoded_;  ///< Each layer's directions side by side.
  Link context_;               ///< With attention, one for each step.
  Link decoded_;
  Matrix outputs_;
};

}  // namespace truekeel::nn
