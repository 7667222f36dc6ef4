// With this pass on, GCC keeps two copies of each integer sum, and products take twice as long.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-pre")
#endif

#include "truekeel/nn/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "truekeel/core/error.hpp"

// Built for AVX-512 with VNNI, AVX2, NEON and the compiler's baseline. The others would add compile
// time and little speed, and scalable vectors cannot be members of a struct.
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS                                                                   \
  ((((HWY_AVX3_DL - 1) | HWY_AVX3 | HWY_SSE4 | HWY_SSSE3) & ~HWY_BASELINE_TARGETS) | HWY_SVE | \
   HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "truekeel/nn/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace truekeel::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, widest_vector>;
using Vector = hn::Vec<FloatTag>;
constexpr FloatTag floats;
constexpr int lanes = static_cast<int>(hn::MaxLanes(floats));

HWY_INLINE Vector load(const float* from) { return hn::Load(floats, from); }
HWY_INLINE void store(Vector value, float* to) { hn::Store(value, floats, to); }
HWY_INLINE Vector all(float value) { return hn::Set(floats, value); }
HWY_INLINE float total(Vector value) { return hn::GetLane(hn::SumOfLanes(floats, value)); }

// clang-format off
#include "truekeel/nn/kernels/products.inc"
#include "truekeel/nn/kernels/cells.inc"
#include "truekeel/nn/kernels/attention.inc"
#include "truekeel/nn/kernels/elements.inc"
// clang-format on

Kernels table() {
  return {hwy::TargetName(HWY_TARGET),
          multiply,
          add_transposed_product,
          quantise,
          multiply_quantised,
          step_cell,
          cell_gradient,
          attend,
          attention_gradient,
          copy,
          add,
          scale,
          relu,
          relu_gradient,
          squared_norm,
          adam};
}

const Kernels* target_kernels() {
  static const Kernels kernels = table();
  return &kernels;
}

}  // namespace
}  // namespace truekeel::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace truekeel::nn {

HWY_EXPORT(target_kernels);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(target_kernels)(); }

namespace {

const std::vector<std::int64_t>& targets() {
  static const std::vector<std::int64_t> found = hwy::SupportedAndGeneratedTargets();
  return found;
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const std::int64_t target : targets()) names.emplace_back(hwy::TargetName(target));
  return names;
}

void use_instruction_set(const std::string& name) {
  for (const std::int64_t target : targets()) {
    if (name == hwy::TargetName(target)) return hwy::SetSupportedTargetsForTest(target);
  }
  throw InputError("this processor has no instruction set called " + name);
}

}  // namespace truekeel::nn
#endif
