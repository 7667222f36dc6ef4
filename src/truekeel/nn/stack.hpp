#pragma once

#include <vector>

#include "truekeel/nn/classifier.hpp"
#include "truekeel/nn/layout.hpp"

namespace truekeel::nn {

/// A classifier's layers in order. All but the last end in ReLU.
struct Stack {
  struct Layer {
    Linear linear;
    int dilation = 1;

    /// How many steps of its input one output spans.
    int span() const { return 1 + (linear.taps - 1) * dilation; }
  };

  Stack(const ClassifierSettings& settings, int channels);

  Layout layout;
  std::vector<Layer> layers;
};

}  // namespace truekeel::nn
