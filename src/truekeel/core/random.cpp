#include "truekeel/core/random.hpp"

#include <cmath>

namespace truekeel {

Random::Random(std::uint64_t seed, std::string_view purpose) : state_(seed) {
  state_ = bits();
  for (const char letter : purpose) state_ = bits() ^ static_cast<unsigned char>(letter);
}

// SplitMix64 (Steele, Lea and Flood, 2014).
std::uint64_t Random::bits() {
  std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

double Random::uniform(double low, double high) {
  return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
}

std::size_t Random::index(std::size_t count) { return bits() % count; }

// Marsaglia's polar method.
double Random::normal(double mean, double deviation) {
  while (true) {
    const double x = uniform(-1, 1);
    const double y = uniform(-1, 1);
    const double s = x * x + y * y;
    if (s > 0 && s < 1) return mean + deviation * x * std::sqrt(-2 * std::log(s) / s);
  }
}

}  // namespace truekeel
