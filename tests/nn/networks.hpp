#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "truekeel/core/random.hpp"
#include "truekeel/nn/kernels.hpp"
#include "truekeel/nn/model.hpp"

namespace truekeel::nn {

inline std::vector<float> noise(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.normal());
  return values;
}

/// Each architecture with one and two layers, at sizes that leave padding everywhere.
inline std::vector<NetworkSettings> awkward_networks() {
  std::vector<NetworkSettings> all;
  for (std::size_t i = 0; i < architecture_names().size(); ++i) {
    all.push_back({static_cast<Architecture>(i), 9, 3, 21, 1});
    all.push_back({static_cast<Architecture>(i), 4, 2, 7, 2});
  }
  return all;
}

inline std::string label(const NetworkSettings& settings) {
  return architecture_names()[static_cast<std::size_t>(settings.architecture)] + " of " +
         std::to_string(settings.layers) + " x " + std::to_string(settings.units);
}

class OnEachInstructionSet : public testing::TestWithParam<std::string> {
 public:
  static std::string name(const testing::TestParamInfo<std::string>& each) { return each.param; }

  void SetUp() override { use_instruction_set(GetParam()); }
  void TearDown() override { use_instruction_set(instruction_sets().front()); }
};

}  // namespace truekeel::nn
