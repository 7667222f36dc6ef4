#include "truekeel/nn/forecaster.hpp"

#include <algorithm>
#include <cmath>

#include "truekeel/nn/encoder_decoder.hpp"

namespace truekeel::nn {
namespace {

/// The first forward layer of every window that has begun. They share their inputs, so one matrix
/// product advances them all. Row n of a generation is the window that has seen n samples.
class WindowsInFlight {
 public:
  WindowsInFlight(const Weights& weights, const Recurrent& layer, int steps, bool keeps_outputs)
      : steps_(steps),
        keeps_outputs_(keeps_outputs),
        generations_(keeps_outputs ? std::max(2, steps) : 2),
        from_hidden_(steps, layer.hidden().outputs),
        h_(generations_ * (steps + 1), padded(layer.hidden().inputs)),
        c_(2 * (steps + 1), padded(layer.hidden().inputs)) {
    weights.kernels().copy(weights.bias(layer.hidden()), from_hidden_.view().slice(0, 1));
  }

  void advance(const Weights& weights, const Recurrent& layer, const ConstView& from_input) {
    const CellState before = newest();
    if (++newest_h_ == generations_) newest_h_ = 0;
    newest_c_ = 1 - newest_c_;
    weights.apply(layer.hidden(), before.h.slice(1, steps_ - 1),
                  from_hidden_.view().slice(1, steps_ - 1));
    weights.kernels().step_cell(layer.cell(), weights.is_quantised(),
                                {from_input.repeated(steps_), from_hidden_.view(),
                                 before.slice(0, steps_), newest().slice(1, steps_)});
  }

  /// Leaves `layer` as if it had run over the window that has just ended.
  void hand_over(const Weights& weights, Recurrent& layer) {
    const CellState last = newest().slice(steps_, 1);
    weights.kernels().copy(last.h, layer.last().h);
    if (layer.cell() == Cell::lstm) weights.kernels().copy(last.c, layer.last().c);
    if (!keeps_outputs_) return;
    const View outputs = layer.outputs();
    for (int seen = steps_ - 1, generation = newest_h_; seen > 0; --seen) {
      generation = (generation == 0 ? generations_ : generation) - 1;
      weights.kernels().copy(h_.view().block(generation, steps_ + 1).slice(seen, 1),
                             outputs.slice(seen - 1, 1));
    }
  }

 private:
  CellState newest() {
    return {h_.view().block(newest_h_, steps_ + 1), c_.view().block(newest_c_, steps_ + 1)};
  }

  int steps_;
  bool keeps_outputs_;
  int generations_;
  int newest_h_ = 0;
  int newest_c_ = 0;
  Matrix from_hidden_;
  Matrix h_;
  Matrix c_;
};

std::shared_ptr<const Weights> weights_for(const Layout& layout, const Model& model,
                                           Precision precision) {
  const auto weights = std::make_shared<Weights>(layout, layout.pack(model.tensors()));
  if (precision == Precision::int8) weights->quantise();
  return weights;
}

}  // namespace

const std::vector<std::string>& precision_names() {
  static const std::vector<std::string> names{"float", "int8"};
  return names;
}

struct Forecaster::State {
  State(const Model& model, Precision precision)
      : window(model.settings().window),
        channels(model.channels()),
        scaling(model.tensors()),
        network(model.settings(), channels, 1, false),
        weights(weights_for(network.layout(), model, precision)),
        samples(window - network.steps() + 1, padded(channels)),
        convolved(1, padded(model.settings().units)),
        forward_input(1, network.encoder(0, 0).input().outputs),
        reverse_inputs(network.steps(), network.encoder(0, 0).input().outputs),
        in_flight(*weights, network.encoder(0, 0), network.steps(), network.reads_outputs_of(0)),
        forecast(static_cast<std::size_t>(model.settings().horizon) * channels) {}

  /// The encoder's newest input.
  ConstView features() {
    if (!network.convolution()) return samples.view();
    weights->apply(*network.convolution(), samples.view(), convolved.view(), 1);
    weights->kernels().relu(convolved.view());
    return convolved.view();
  }

  void advance() {
    const ConstView x = features();
    weights->apply(network.encoder(0, 0).input(), x, forward_input.view());
    in_flight.advance(*weights, network.encoder(0, 0), forward_input.view());
    if (network.directions() == 1) return;
    weights->apply(network.encoder(0, 1).input(), x, reverse_inputs.next());
    reverse_inputs.push();
  }

  void finish_window() {
    in_flight.hand_over(*weights, network.encoder(0, 0));
    if (network.directions() == 2) network.encoder(0, 1).run(*weights, reverse_inputs.view());
    network.forward_from_first_layer(*weights);
    const View outputs = network.outputs();
    for (int time = 0; time < outputs.rows; ++time) {
      scaling.restore(outputs[time], &forecast[static_cast<std::size_t>(time) * channels]);
    }
  }

  int window;
  int channels;
  int seen = 0;  ///< Up to `window`. Nothing older than that reaches a forecast.
  Scaling scaling;
  EncoderDecoder network;
  std::shared_ptr<const Weights> weights;
  History samples;
  Matrix convolved;
  Matrix forward_input;
  History reverse_inputs;
  WindowsInFlight in_flight;
  std::vector<float> forecast;
};

Forecaster::Forecaster(const Model& model, Precision precision)
    : state_(std::make_unique<State>(model, precision)) {}

Forecaster::Forecaster(const Forecaster& other) : state_(std::make_unique<State>(*other.state_)) {}

Forecaster& Forecaster::operator=(const Forecaster& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}

Forecaster::~Forecaster() = default;

bool Forecaster::push(std::span<const float> sample) noexcept {
  State& s = *state_;
  if (!s.scaling.standardise(sample, s.samples.next().data)) {
    reset();
    return false;
  }
  s.samples.push();
  s.advance();
  s.seen = std::min(s.seen + 1, s.window);
  if (s.seen < s.window) return false;
  s.finish_window();
  return true;
}

std::span<const float> Forecaster::forecast() const noexcept { return state_->forecast; }

void Forecaster::reset() noexcept { state_->seen = 0; }

Residual::Residual(const Model& model, Precision precision)
    : forecaster_(model, precision),
      horizon_(model.settings().horizon),
      forecasts_((horizon_ + 1) * horizon_ * model.channels()),
      samples_((horizon_ + 1) * model.channels()),
      error_(model.channels()),
      hold_last_error_(model.channels()),
      expected_(model.channels()) {}

bool Residual::push(std::span<const float> sample) noexcept {
  if (!forecaster_.push(sample)) {
    made_ = 0;
    return false;
  }
  const std::size_t channels = error_.size();
  const std::size_t slots = horizon_ + 1;
  const std::size_t newest = made_++ % slots;
  std::ranges::copy(sample, &samples_[newest * channels]);
  std::ranges::copy(forecaster_.forecast(), &forecasts_[newest * horizon_ * channels]);
  if (made_ < slots) return false;

  const auto next = [&](std::size_t slot) { return slot == horizon_ ? 0 : slot + 1; };
  const float* const held = &samples_[next(newest) * channels];
  const float* const forecast = &forecasts_[next(newest) * horizon_ * channels];
  const float share = 1 / static_cast<float>(horizon_);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    float error = 0;
    float hold_last_error = 0;
    for (std::size_t time = 0, slot = next(newest); time < horizon_; ++time) {
      slot = next(slot);
      const float measured = samples_[slot * channels + channel];
      error += share * std::abs(measured - forecast[time * channels + channel]);
      hold_last_error += share * std::abs(measured - held[channel]);
    }
    error_[channel] = error;
    hold_last_error_[channel] = hold_last_error;
    expected_[channel] = forecast[(horizon_ - 1) * channels + channel];
  }
  return true;
}

void Residual::reset() noexcept {
  forecaster_.reset();
  made_ = 0;
}

}  // namespace truekeel::nn
