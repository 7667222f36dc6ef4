#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/core/tensor.hpp"

namespace truekeel::nn {

enum class Architecture : std::uint8_t {
  gru,
  gru_attention,
  lstm,
  bi_lstm,
  bi_lstm_attention,
  conv_bi_lstm
};

/// As users type them, in the order of the enum: "gru", "gru-attention" and so on.
const std::vector<std::string>& architecture_names();

/// An encoder-decoder that forecasts `horizon` samples from the `window` before them.
struct NetworkSettings {
  Architecture architecture = Architecture::gru;
  int window = 25;
  int horizon = 5;
  int units = 64;
  int layers = 1;
  int kernel = 3;
  double dropout = 0;

  void declare(Fields& f);
  bool operator==(const NetworkSettings&) const = default;
};

/// A forecasting network's constants. The tensors have PyTorch's names and shapes. The last two,
/// "mean" and "deviation", standardise each channel and are not trained.
class Model {
 public:
  /// Takes the tensors in any order. Without "mean" and "deviation" nothing is scaled. Throws
  /// InputError, naming `place`, for one that is missing, unknown, misshapen or not finite.
  Model(const NetworkSettings& settings, const Tensors& tensors,
        const std::string& place = "network");

  /// Untrained and unscaled, drawn as PyTorch draws its initial weights.
  static Model random(const NetworkSettings& settings, int channels, std::uint64_t seed);

  /// From a PyTorch state dict. The architecture, units, layers and kernel are read off the
  /// tensors; the window, horizon and dropout come from `settings`.
  static Model imported(NetworkSettings settings, const Tensors& tensors, const std::string& place);

  const NetworkSettings& settings() const { return settings_; }
  int channels() const { return static_cast<int>(mean().size()); }
  const Tensors& tensors() const { return tensors_; }
  const std::vector<float>& mean() const { return tensors_.end()[-2].values; }
  const std::vector<float>& deviation() const { return tensors_.back().values; }
  /// Trained values only.
  std::size_t parameter_count() const;

 private:
  NetworkSettings settings_;
  Tensors tensors_;
};

}  // namespace truekeel::nn
