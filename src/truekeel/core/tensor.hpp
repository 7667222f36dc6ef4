#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truekeel {

/// A named array of a network, in row-major order.
struct Tensor {
  std::string name;
  std::vector<int> shape;
  std::vector<float> values;

  bool operator==(const Tensor&) const = default;
};

using Tensors = std::vector<Tensor>;

/// Adds `tensors` to `all` with `prefix` before each name, so that one file holds many networks.
inline void append_with_prefix(Tensors& all, std::string_view prefix, const Tensors& tensors) {
  for (const Tensor& tensor : tensors) all.emplace_back(tensor).name.insert(0, prefix);
}

/// Those of `all` whose names start with `prefix`, without it.
inline Tensors under_prefix(const Tensors& all, std::string_view prefix) {
  Tensors found;
  for (const Tensor& tensor : all) {
    if (tensor.name.starts_with(prefix)) found.emplace_back(tensor).name.erase(0, prefix.size());
  }
  return found;
}

}  // namespace truekeel
