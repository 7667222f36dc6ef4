#include "truekeel/nn/recurrent.hpp"

namespace truekeel::nn {

Recurrent::Recurrent(Layout& layout, const std::string& name, const RecurrentShape& shape,
                     const BatchShape& batch)
    : cell_(shape.cell), reverse_(shape.reverse), batch_(batch) {
  const std::string suffix = "_l" + std::to_string(shape.layer) + (reverse_ ? "_reverse" : "");
  const auto add = [&](const std::string& part, const LinearShape& linear) {
    return layout.add(name + ".weight_" + part + suffix, name + ".bias_" + part + suffix, linear,
                      shape.units);
  };
  const bool is_gru = cell_ == Cell::gru;
  const int gates = is_gru ? 3 : 4;
  input_ = add("ih", {.inputs = shape.inputs,
                      .outputs = {shape.units, gates, is_gru ? 1 : 0},
                      .quantisable = shape.bounded_inputs});
  hidden_ =
      add("hh", {.inputs = {shape.units}, .outputs = {shape.units, gates}, .quantisable = true});

  const int width = padded(shape.units);
  gates_ = Matrix(batch.steps * batch.rows, 4 * width);
  from_hidden_ = Matrix(batch.rows, hidden_.outputs);
  h_ = c_ = Matrix((batch.steps + 1) * batch.rows, width);
  dh_ = dc_ = Matrix(batch.rows, width);
}

void Recurrent::start_from(const Weights& weights, const CellState& state) {
  starts_from_zero_ = false;
  const CellState first = before(time_of(0));
  weights.kernels().copy(state.h, first.h);
  if (cell_ == Cell::lstm) weights.kernels().copy(state.c, first.c);
}

void Recurrent::step(const Weights& weights, int time, const ConstView& from_input) {
  CellStep step{from_input, from_hidden_.view(), before(time), after(time)};
  if (is_zero_before(time)) {
    step.from_hidden = weights.bias(hidden_).repeated(batch_.rows);
  } else {
    weights.apply(hidden_, step.before.h, from_hidden_.view(), 0,
                  time % 2 == 0 ? Sweep::down : Sweep::up);
  }
  if (batch_.training) step.gates = gates_.view().block(time, batch_.rows);
  weights.kernels().step_cell(cell_, weights.is_quantised(), step);
}

void Recurrent::run(const Weights& weights, const ConstView& from_inputs) {
  for (int i = 0; i < batch_.steps; ++i) {
    step(weights, time_of(i), from_inputs.block(time_of(i), batch_.rows));
  }
}

View Recurrent::hidden_gates() {
  const View gates = gates_.view();
  return gates.strip(gates.columns - hidden_.outputs, hidden_.outputs);
}

void Recurrent::clear_gradient() {
  dh_.zeroed();
  dc_.zeroed();
}

void Recurrent::step_back(const Weights& weights, int time, const ConstView& d_output) {
  if (d_output.data) weights.kernels().add(d_output, dh_.view());
  weights.kernels().cell_gradient(
      cell_, {gates_.view().block(time, batch_.rows), before(time), after(time), gradient()});
  if (is_zero_before(time)) return;
  weights.add_input_gradient(hidden_, hidden_gates().block(time, batch_.rows), dh_.view());
}

void Recurrent::run_back(const Weights& weights, const ConstView& d_outputs) {
  for (int i = batch_.steps - 1; i >= 0; --i) {
    step_back(weights, time_of(i), d_outputs.block(time_of(i), batch_.rows));
  }
}

void Recurrent::add_hidden_gradient(const Weights& weights, Floats& gradient) {
  const View inputs = h_.view().slice(reverse_ ? batch_.rows : 0, batch_.steps * batch_.rows);
  weights.add_gradient(hidden_, inputs, hidden_gates(), gradient);
}

}  // namespace truekeel::nn
