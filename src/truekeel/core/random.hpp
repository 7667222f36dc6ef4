#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace truekeel {

/// Seeded random numbers that are the same with every standard library. Small and copyable, so a
/// snapshot can hold one.
class Random {
 public:
  /// Each `purpose` has its own sequence, so a new consumer does not disturb the others' draws.
  explicit Random(std::uint64_t seed = 0, std::string_view purpose = {});

  std::uint64_t bits();
  /// In [low, high).
  double uniform(double low = 0, double high = 1);
  /// In [0, count).
  std::size_t index(std::size_t count);
  double normal(double mean = 0, double deviation = 1);
  bool chance(double probability) { return uniform() < probability; }
  double sign() { return chance(0.5) ? -1 : 1; }

 private:
  std::uint64_t state_;
};

}  // namespace truekeel
