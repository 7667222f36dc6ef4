#include "truekeel/marine/sea.hpp"

#include <array>

#include "truekeel/core/random.hpp"

namespace truekeel::marine {
namespace {

constexpr int lanes = 8;
/// A wave is left out where it moves the water more slowly than this, in m/s.
constexpr double negligible_speed = 1e-6;

/// `count` frequencies, one drawn from each band of equal energy, so that the sea never repeats.
std::vector<double> draw_frequencies(const Sea& sea, Random& random) {
  constexpr int steps = 128;
  const double peak = 2 * pi / sea.wave_period, lowest = 0.5 * peak, highest = 3 * peak;
  const double width = (highest - lowest) / steps;
  std::array<double, steps + 1> frequency{lowest}, energy{};
  for (int i = 1; i <= steps; ++i) {
    frequency[i] = lowest + i * width;
    energy[i] =
        energy[i - 1] + jonswap(frequency[i] - width / 2, 1, sea.wave_period, sea.peak_enhancement);
  }
  std::vector<double> drawn(sea.wave_components);
  for (int i = 0; i < sea.wave_components; ++i) {
    const double share = (i + random.uniform()) / sea.wave_components;
    drawn[i] = interpolate(energy, frequency, share * energy.back());
  }
  return drawn;
}

}  // namespace

void Sea::declare(Fields& f) {
  f.number("density", density, "kg/m^3", {900, 1300}, "Of the water");
  f.number("depth", depth, "m", {1, 12000}, "Of the level seabed");
  f.number("current", current, "m/s", {0, 5}, "Speed of the current");
  f.number("current_heading_deg", current_heading, "deg", {-360, 360},
           "The way the current goes, clockwise from north; drawn from the seed if left out");
  f.numbers("profile_depths", profile_depths, "m", {0, 12000}, "Depths of a current profile");
  f.numbers("profile_shares", profile_shares, "", {-2, 2}, "The share of 'current' at each depth");
  f.choice("spectrum", spectrum, {"jonswap", "regular"}, "Random waves, or a single one");
  f.number("wave_height", wave_height, "m", {0, 20},
           "Significant height; crest to trough for a regular wave");
  f.number("wave_period", wave_period, "s", {1, 30}, "At the spectrum's peak");
  f.number("wave_heading_deg", wave_heading, "deg", {-360, 360},
           "The way the waves go; drawn from the seed if left out");
  f.number("peak_enhancement", peak_enhancement, "", {1, 10}, "JONSWAP's gamma");
  f.number("wave_spread_deg", wave_spread, "deg", {0, 90},
           "Standard deviation of the waves' directions; zero is long-crested");
  f.integer("wave_components", wave_components, "", {8, 1024}, "Waves that make up a random sea");
  f.number("model_error", model_error, "", {0, 0.9},
           "The share by which the simulated vehicle differs from its file");
  if (!f.reading()) return;

  f.require(rises(profile_depths), "profile_depths", "must rise");
  f.require(profile_shares.size() == profile_depths.size(), "profile_shares",
            "must hold one number for each of 'profile_depths'");
  const double k = wave_number(2 * pi / wave_period, depth);
  f.require(wave_height <= 0.142 * std::tanh(k * depth) * 2 * pi / k, "wave_height",
            "is more than a wave of this period can reach in this depth without breaking");
}

double jonswap(double frequency, double height, double period, double peak_enhancement) {
  const double peak = 2 * pi / period, ratio = frequency / peak;
  const double width = ratio <= 1 ? 0.07 : 0.09;
  const double inverse_fourth = 1 / square(square(ratio));
  const double pierson_moskowitz =
      5.0 / 16 * square(height) / frequency * inverse_fourth * std::exp(-1.25 * inverse_fourth);
  // The energy that the enhancement adds, as a fit that is good to a part in a few hundred.
  const double gain = 5 * (0.065 * std::pow(peak_enhancement, 0.803) + 0.135);
  return pierson_moskowitz / gain *
         std::pow(peak_enhancement, std::exp(-0.5 * square((ratio - 1) / width)));
}

double wave_number(double frequency, double depth) {
  const double deep = square(frequency) / standard_gravity * depth;
  double kd = deep / std::sqrt(std::tanh(deep));
  for (int i = 0; i < 4; ++i) {
    const double t = std::tanh(kd);
    kd -= (kd * t - deep) / (t + kd * (1 - t * t));
  }
  return kd / depth;
}

Water::Water(const Sea& sea, std::uint64_t seed) : sea_(sea) {
  Random random(seed, "sea");
  const double current_heading = sea.current_heading.value_or(random.uniform(-pi, pi));
  const double wave_heading = sea.wave_heading.value_or(random.uniform(-pi, pi));
  current_W_ = sea.current * Vec3(std::cos(current_heading), std::sin(current_heading), 0);
  if (sea.wave_height == 0) return;
  if (sea.spectrum == Sea::Spectrum::regular) {
    add_wave(0, sea.wave_height / 2, 2 * pi / sea.wave_period, wave_heading, 0);
    return;
  }
  const double amplitude = sea.wave_height / 4 * std::sqrt(2.0 / sea.wave_components);
  int index = 0;
  for (const double frequency : draw_frequencies(sea, random)) {
    const double heading = random.normal(wave_heading, sea.wave_spread);
    add_wave(index++, amplitude, frequency, heading, random.uniform(-pi, pi));
  }
}

void Water::add_wave(int index, double amplitude, double frequency, double heading, double phase) {
  const int lane = index % lanes;
  WaveGroup& group = lane == 0 ? waves_.emplace_back() : waves_.back();
  const double k = wave_number(frequency, sea_.depth);
  const double speed = amplitude * frequency / -std::expm1(-2 * k * sea_.depth);
  const double reach = std::max(0.0, std::log(speed / negligible_speed) / k);
  group.offset[lane] = phase / (2 * pi);
  group.per_north[lane] = k * std::cos(heading) / (2 * pi);
  group.per_east[lane] = k * std::sin(heading) / (2 * pi);
  group.per_second[lane] = frequency / (2 * pi);
  group.amplitude[lane] = static_cast<float>(amplitude);
  group.frequency[lane] = static_cast<float>(frequency);
  group.k[lane] = static_cast<float>(k);
  group.north[lane] = static_cast<float>(std::cos(heading));
  group.east[lane] = static_cast<float>(std::sin(heading));
  group.speed[lane] = static_cast<float>(speed);
  group.head[lane] = static_cast<float>(frequency / (standard_gravity * k));
  group.reach = std::max(group.reach, reach);
  group.feels_bed = group.feels_bed || reach > sea_.depth;
}

/// Eight waves at one place: their phases, and the amplitudes of the water's speed.
struct Water::Sample {
  WaveGroup::Lanes phase, horizontal, vertical;
};

Water::Sample Water::sample(const WaveGroup& group, const Vec3& p_W, double time) const {
  // Whole turns go in double precision, so that floats do for the rest however long the run.
  constexpr double rounder = 0x1.8p52;
  const WaveGroup::ExactLanes turns =
      group.offset + group.per_north * p_W.x() + group.per_east * p_W.y() - group.per_second * time;
  const WaveGroup::ExactLanes phase = 2 * pi * (turns - ((turns + rounder) - rounder));
  const auto decayed = [&](double distance) -> WaveGroup::Lanes {
    return group.speed * (group.k * static_cast<float>(-distance)).max(-30.0F).exp();
  };
  // Above the mean surface, the water moves as it does there.
  const double z = std::clamp(p_W.z(), 0.0, sea_.depth);
  const WaveGroup::Lanes direct = decayed(z);
  if (!group.feels_bed) return {phase.cast<float>(), direct, direct};
  const WaveGroup::Lanes mirrored = decayed(2 * sea_.depth - z);
  return {phase.cast<float>(), direct + mirrored, direct - mirrored};
}

[[gnu::flatten]] Flow Water::flow(const Vec3& p_W, double time) const {
  using Lanes = WaveGroup::Lanes;
  if (waves_.empty()) return {current(p_W.z())};
  Eigen::Array<float, lanes, 6> sums = Eigen::Array<float, lanes, 6>::Zero();
  for (const WaveGroup& group : waves_) {
    if (p_W.z() > group.reach) continue;
    const Sample wave = sample(group, p_W, time);
    const Lanes cosine = wave.phase.cos(), sine = wave.phase.sin();
    const Lanes forward = wave.horizontal * cosine;
    const Lanes forward_dot = wave.horizontal * group.frequency * sine;
    sums.col(0) += forward * group.north;
    sums.col(1) += forward * group.east;
    sums.col(2) -= wave.vertical * sine;
    sums.col(3) += forward_dot * group.north;
    sums.col(4) += forward_dot * group.east;
    sums.col(5) += wave.vertical * group.frequency * cosine;
  }
  const auto total = [&](int column) -> double { return sums.col(column).sum(); };
  return {current(p_W.z()) + Vec3(total(0), total(1), total(2)), {total(3), total(4), total(5)}};
}

[[gnu::flatten]] double Water::elevation(const Vec3& p_W, double time) const {
  double sum = 0;
  for (const WaveGroup& group : waves_) {
    sum += (group.amplitude * sample(group, p_W, time).phase.cos()).sum();
  }
  return sum;
}

[[gnu::flatten]] double Water::pressure_depth(const Vec3& p_W, double time) const {
  double depth = p_W.z();
  for (const WaveGroup& group : waves_) {
    if (p_W.z() > group.reach) continue;
    const Sample wave = sample(group, p_W, time);
    depth += (group.head * wave.horizontal * wave.phase.cos()).sum();
  }
  return depth;
}

}  // namespace truekeel::marine
