#pragma once

#include <string>

#include "truekeel/nn/weights.hpp"

namespace truekeel::nn {

/// How much a layer's buffers hold.
struct BatchShape {
  int steps = 0;
  int rows = 0;  ///< Sequences.
  bool training = false;
};

struct RecurrentShape {
  Cell cell = Cell::gru;
  Groups inputs;
  bool bounded_inputs = false;
  int units = 0;
  int layer = 0;
  bool reverse = false;
};

/// One direction of one layer of torch.nn.GRU or LSTM, with the buffers for one batch.
class Recurrent {
 public:
  Recurrent(Layout& layout, const std::string& name, const RecurrentShape& shape,
            const BatchShape& batch);

  Cell cell() const { return cell_; }
  const Linear& input() const { return input_; }
  const Linear& hidden() const { return hidden_; }

  /// Room for W_ih x + b_ih, by time. The gradient pass leaves its gradient there.
  View projected() { return gates_.view().strip(0, input_.outputs); }
  /// h after each step, by time.
  View outputs() { return h_.view().slice(reverse_ ? 0 : batch_.rows, batch_.steps * batch_.rows); }
  CellState before(int time) { return state(reverse_ ? time + 1 : time); }
  CellState after(int time) { return state(reverse_ ? time : time + 1); }
  CellState last() { return after(time_of(batch_.steps - 1)); }

  /// Starts from `state` in place of zeros.
  void start_from(const Weights& weights, const CellState& state);
  void step(const Weights& weights, int time, const ConstView& from_input);
  /// Every step, given all of W_ih x + b_ih.
  void run(const Weights& weights, const ConstView& from_inputs);

  /// The gradient of the state that the gradient pass has come back to.
  CellState gradient() { return {dh_.view(), dc_.view()}; }
  void clear_gradient();
  /// `d_output` is the gradient that reaches this step's h from outside; it may be empty.
  void step_back(const Weights& weights, int time, const ConstView& d_output);
  void run_back(const Weights& weights, const ConstView& d_outputs);
  /// Of W_hh and b_hh, once every step has been taken back.
  void add_hidden_gradient(const Weights& weights, Floats& gradient);

 private:
  int time_of(int step) const { return reverse_ ? batch_.steps - 1 - step : step; }
  bool is_zero_before(int time) const { return starts_from_zero_ && time == time_of(0); }
  CellState state(int block) {
    return {h_.view().block(block, batch_.rows), c_.view().block(block, batch_.rows)};
  }
  View hidden_gates();

  Cell cell_;
  bool reverse_;
  bool starts_from_zero_ = true;
  BatchShape batch_;
  Linear input_;
  Linear hidden_;
  Matrix gates_;
  Matrix from_hidden_;
  Matrix h_;
  Matrix c_;
  Matrix dh_;
  Matrix dc_;
};

}  // namespace truekeel::nn
