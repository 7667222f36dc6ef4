#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "truekeel/guard/measurements.hpp"

namespace truekeel::guard {

/// Turns IMU samples as they come into samples in the body frame at a fixed rate. Training, replay
/// and the live guard all see the IMU through this. It never allocates.
///
///   conditioner.push(raw);
///   while (const auto tick = conditioner.pop()) use(*tick);
///
/// The grid starts at the first sample of each stretch, so a stream that is already at the rate
/// passes unchanged. A faster one is low-passed first. Samples stamped in a burst are spread back
/// over the hole before it.
class Conditioner {
 public:
  struct Settings {
    double rate = 100;             ///< Hz
    Mat3 R_BS = Mat3::Identity();  ///< From the sensor's frame to the body's.
    double longest_hole = 0.25;    ///< s; a longer one, or a step back, starts a new stretch.
    bool drop_wild = true;         ///< Leave out a lone sample far from both its neighbours.
  };

  struct Tick {
    ImuSample sample;
    bool first = false;  ///< Of its stretch: no window may reach back past it.
  };

  struct Counts {
    std::int64_t samples = 0;
    std::int64_t duplicates = 0;  ///< Stamped no later than the sample before.
    std::int64_t gaps = 0;
    std::int64_t wild = 0;
    std::int64_t invalid = 0;
  };

  explicit Conditioner(const Settings& settings);

  /// Pop every tick before the next push.
  void push(const ImuSample& raw);
  std::optional<Tick> pop();

  const Counts& counts() const { return counts_; }

 private:
  struct Point {
    Nanos stamp = 0;
    Vec6 value = Vec6::Zero();
  };

  /// Fourth-order Butterworth, as two state-variable sections so that the step may vary.
  struct LowPass {
    std::array<Vec6, 2> band;
    std::array<Vec6, 2> low;
    void rest_at(const Vec6& value);
    Vec6 step(const Vec6& value, double cutoff_times_step);
  };

  void restart();
  Nanos spread(Nanos stamp);
  void screen(const Point& point);
  void accept(Point point);

  Settings settings_;
  Nanos period_;
  Counts counts_;

  std::optional<Point> last_;  ///< With its stamp as given.
  Nanos last_spread_ = 0;
  double mean_interval_ = 0;
  int intervals_ = 0;

  std::optional<Vec6> trusted_;
  std::optional<Point> suspect_;

  LowPass low_pass_;
  std::array<Point, 3> points_;  ///< The ticks still to pop lie between these.
  std::size_t point_count_ = 0;
  Nanos next_tick_ = 0;
  bool first_ = true;
};

/// Whether every value is finite and one that an IMU could give.
bool is_valid(const ImuSample& sample);

}  // namespace truekeel::guard
