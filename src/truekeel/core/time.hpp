#pragma once

#include <cmath>
#include <cstdint>

namespace truekeel {

/// A stamp or a duration. A double cannot hold an epoch stamp to the nanosecond.
using Nanos = std::int64_t;

inline constexpr Nanos nanos_per_second = 1'000'000'000;

constexpr double to_seconds(Nanos time) { return static_cast<double>(time) / 1e9; }
inline Nanos to_nanos(double seconds) { return std::llround(seconds * 1e9); }

/// CPU time that the calling thread has used.
double thread_cpu_seconds();

/// A clock that never jumps, with an arbitrary zero.
Nanos steady_now();

}  // namespace truekeel
