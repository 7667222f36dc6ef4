#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "truekeel/pilot/estimate.hpp"
#include "truekeel/pilot/measurements.hpp"

namespace truekeel::pilot::navigation {

/// Where each quantity starts in the state. Most have three entries.
namespace at {
inline constexpr int position = 0;
inline constexpr int turn = 3;  ///< The true R_WB is exp(turn) times the believed one.
/// The velocity's error is taken as the DVL would read it, its scale and bias (in B) included.
/// Those two then act on the position alone, and no quirk of the dynamics can be mistaken for them.
inline constexpr int velocity = 6, rate = 9;
inline constexpr int force = 12, moment = 15;  ///< The disturbance: force in W, moment in B.
inline constexpr int current = 18, wave_velocity = 21, wave_acceleration = 24;
inline constexpr int dvl_scale = 27, dvl_bias = 28, deviation = 31;
inline constexpr int gyro_bias = 34, accelerometer_bias = 37;
inline constexpr int drag_error = 40;  ///< As shares, in surge, sway, heave and yaw.
}  // namespace at

inline constexpr int state_size = 44;
/// Those after this many states are constants.
inline constexpr int moving_states = at::dvl_scale;

using State = Eigen::Matrix<double, state_size, 1>;
using Covariance = Eigen::Matrix<double, state_size, state_size>;

/// What the filter has learned of how restless its surroundings are.
struct Learned {
  Vec6 noise_gain = Vec6::Ones();  ///< On each body axis, multiplies the disturbance's wander.
  Vec3 last_dvl_surprise = Vec3::Zero(), last_attitude_surprise = Vec3::Zero();
  double last_depth_surprise = 0;
  /// These multiply the data sheet's variances, for sensors that are noisier than it says.
  Vec3 dvl_scatter = Vec3::Ones(), attitude_scatter = Vec3::Ones();
  double depth_scatter = 1;
  double mean_depth_miss = 0;
  Vec6 mean_disturbance = Vec6::Zero();
  Vec3 wave_variance = Vec3::Zero();  ///< Of the orbital velocity.
  double wave_frequency = 0;
  WaveEstimate predicted_wave;  ///< Before this step's corrections.
  double wave_power = 0;
};

/// The history of one sensor's samples at the gate.
struct Gate {
  std::optional<Nanos> last_fused;
  int rejected_in_a_row = 0;
  std::size_t rejected = 0;
};

/// All that the filter carries from one step to the next.
struct Belief {
  Nanos time = 0;
  State x = State::Zero();
  Mat3 R_WB = Mat3::Identity();
  Covariance P;
  Learned learned;

  Vec3 harmonics = Vec3::Zero();  ///< 1, and the sine and cosine of the heading.
  Vec6 applied = Vec6::Zero();
  Vec6 nu_dot = Vec6::Zero();  ///< The mean over the last step.
  Gate dvl, compass, depth, fixes;
  double last_dvl_speed = 0;
  std::size_t dvl_zeros = 0;  ///< Samples that were taken for lost lock.
  Vec2 rejected_fix_offset = Vec2::Zero();
  Nanos start_time = 0;
  std::optional<Nanos> model_failed_at;  ///< From then on the filter does without the hull.

  Vec3 get(int start) const { return x.segment<3>(start); }
  Vec6 nu() const { return x.segment<6>(at::velocity); }
  /// Moves the state by an estimate of its error.
  void correct(const State& error);
  void add_variance(int start, const Vec3& variance) { P.diagonal().segment<3>(start) += variance; }
  double seconds_without(const Gate& gate) const {
    return to_seconds(time - gate.last_fused.value_or(start_time));
  }
};

Vec3 harmonics_of(const Mat3& R_WB);

/// The mean of the samples that a fast sensor gave during one step.
struct Average {
  int count = 0;
  Nanos first = 0, last = 0;
  Vec3 sum = Vec3::Zero();

  void add(Nanos time, const Vec3& value);
  Vec3 mean() const { return sum / count; }
  Nanos time() const { return first + (last - first) / 2; }
};

/// What is known about the interval that ends at `time`.
struct Step {
  Nanos time = 0;
  Vec6 applied = Vec6::Zero();
  std::optional<DvlSample> dvl, water_track;
  std::optional<AttitudeSample> attitude;
  std::optional<DepthSample> depth;
  std::optional<FixSample> fix;
  std::optional<CurrentSample> current;
  Average gyro, accelerometer;
  /// In a log, the samples that follow can show that a sudden change is no outlier.
  struct {
    bool dvl = false, attitude = false, depth = false;
  } borne_out;

  /// Keeps the newest of each kind. False for a sample that is repeated, absurd or of no use.
  bool add(const Measurement& measurement);
};

/// How one prediction moves errors: the transition matrix less the identity, as its few terms.
class Transition {
 public:
  struct Term {
    int row, column;
    double value;
  };

  void clear() { count_ = 0; }
  void add(int row, int column, double value) {
    if (value != 0) terms_[count_++] = {row, column, value};
  }
  template <class Block>
  void add_block(int row, int column, const Block& block) {
    for (int i = 0; i < block.rows(); ++i)
      for (int j = 0; j < block.cols(); ++j) add(row + i, column + j, block(i, j));
  }
  std::span<const Term> terms() const { return {terms_.data(), count_}; }

 private:
  std::array<Term, 256> terms_;  ///< With a full mass matrix, Process gives 214.
  std::size_t count_ = 0;
};

/// One scalar measurement as it was fused: `gain` is P H' / variance.
struct Update {
  State H, gain;
  double innovation, variance;
};

/// What one step did, for the smoother to undo.
struct Tape {
  std::vector<Transition> transitions;
  std::vector<Update> updates;
};

}  // namespace truekeel::pilot::navigation
