#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/marine/curve.hpp"
#include "truekeel/marine/motion.hpp"

namespace truekeel::marine {

/// Headings are the way that the water or the waves go, clockwise from north. One that is left out
/// is drawn from the seed.
struct Sea {
  enum class Spectrum : std::uint8_t { jonswap, regular };

  double density = 1025;
  double depth = 1000;

  double current = 0;  ///< Speed where the profile is 1.
  std::optional<double> current_heading;
  std::vector<double> profile_depths;
  std::vector<double> profile_shares;

  Spectrum spectrum = Spectrum::jonswap;
  double wave_height = 0;  ///< Significant; crest to trough for a regular wave.
  double wave_period = 6;
  std::optional<double> wave_heading;
  double peak_enhancement = 3.3;
  double wave_spread = 0;  ///< Standard deviation of direction; zero is long-crested.
  int wave_components = 32;

  double model_error = 0;  ///< The share to give with_model_error in these conditions.

  void declare(Fields& f);
};

/// JONSWAP in m^2 s/rad, scaled so that 4 sqrt(m0) is `height`.
double jonswap(double frequency, double height, double period, double peak_enhancement);

/// The k of frequency^2 = g k tanh(k depth).
double wave_number(double frequency, double depth);

/// One seed's current and linear waves. It is constant, and only its construction allocates.
class Water {
 public:
  Water(const Sea& sea, std::uint64_t seed);

  double density() const { return sea_.density; }
  double depth() const { return sea_.depth; }
  bool has_waves() const { return !waves_.empty(); }

  /// No crest or trough goes further from the mean surface, bar the rarest.
  double wave_reach() const { return sea_.wave_height; }

  /// Without the waves, in W.
  Vec3 current(double depth) const {
    if (sea_.profile_depths.empty()) return current_W_;
    return interpolate(sea_.profile_depths, sea_.profile_shares, depth) * current_W_;
  }
  /// Current and waves.
  Flow flow(const Vec3& p_W, double time) const;
  /// Of the surface above p_W, upwards.
  double elevation(const Vec3& p_W, double time) const;
  /// The depth that a perfect pressure gauge reads, with the waves' pressure in it.
  double pressure_depth(const Vec3& p_W, double time) const;

 private:
  /// Eight waves side by side, in the form that vector units want.
  struct WaveGroup {
    using Lanes = Eigen::Array<float, 8, 1>;
    using ExactLanes = Eigen::Array<double, 8, 1>;

    /// The phase, in turns, is offset + per_north x + per_east y - per_second t.
    ExactLanes offset = ExactLanes::Zero(), per_north = offset, per_east = offset,
               per_second = offset;
    Lanes amplitude = Lanes::Zero(), frequency = amplitude, k = amplitude;
    Lanes north = amplitude, east = amplitude;
    Lanes speed = amplitude;  ///< amplitude frequency / (1 - exp(-2 k depth))
    Lanes head = amplitude;   ///< Pressure head over horizontal speed.
    double reach = 0;         ///< The depth below which the group is too weak to count.
    bool feels_bed = false;
  };
  struct Sample;

  void add_wave(int index, double amplitude, double frequency, double heading, double phase);
  Sample sample(const WaveGroup& group, const Vec3& p_W, double time) const;

  Sea sea_;
  Vec3 current_W_;
  std::vector<WaveGroup> waves_;
};

}  // namespace truekeel::marine
