#include "truekeel/pilot/navigation/aiding.hpp"

#include <algorithm>

#include "truekeel/core/rotation.hpp"
#include "truekeel/pilot/navigation/kalman.hpp"
#include "truekeel/pilot/navigation/learning.hpp"

namespace truekeel::pilot::navigation {
namespace {

/// A sample is wild if it is further out than `gate_width` deviations plus its sensor's slack.
constexpr double gate_width = 4.5;
constexpr double dvl_slack = 0.05, attitude_slack = radians(5), depth_slack = 0.2;
/// After this many wild samples in a row it is the filter that is wrong, as after a collision.
constexpr int patience = 2, fix_patience = 4;
constexpr double nearly_still = 0.05;  // m/s

/// Three observations that share a sensor.
struct Triple {
  std::array<Observation, 3> rows;

  Triple(const Vec3& residual, const Vec3& variance) {
    for (int i = 0; i < 3; ++i) {
      rows[i].residual = residual[i];
      rows[i].variance = variance[i];
    }
  }
  void depends_on(int start, const Mat3& slope) {
    for (int i = 0; i < 3; ++i) rows[i].H.segment<3>(start) += slope.row(i).transpose();
  }
};

/// The corrections of one step.
class Fusion {
 public:
  Fusion(const Aiding& aiding, Belief& belief, const Transition& transition, double dt, Tape* tape)
      : aiding_(aiding),
        belief_(belief),
        transition_(transition),
        dt_(dt),
        correction_(belief, tape) {}

  void attitude(const AttitudeSample& sample, bool is_borne_out);
  void depth(const DepthSample& sample, bool is_borne_out);
  void bottom_track(const DvlSample& sample, bool is_borne_out);
  void water_track(const DvlSample& sample);
  void fix(const FixSample& sample);
  void current(const CurrentSample& sample);
  void gyro(const Average& average);
  void accelerometer(const Average& average);
  void apply() { correction_.apply(); }

 private:
  double age(Nanos time) const { return to_seconds(belief_.time - time); }
  Vec6 nu_at(Nanos time) const { return belief_.nu() - age(time) * belief_.nu_dot; }
  void date(Triple& seen, Nanos time) const;
  bool is_wild(std::span<const Observation> rows, double slack) const;
  bool admits(Gate& gate, std::span<const Observation> rows, double slack, int doubted,
              bool is_borne_out);
  void heed_lasting_miss(double miss, double interval);
  void doubt(int start, std::span<const Observation> rows);
  Triple dvl_rows(const DvlSample& sample, const Vec3& water_B) const;
  Triple position_rows(Nanos time, const Vec3& measured_W, const Vec3& r_B, double noise) const;

  const Aiding& aiding_;
  Belief& belief_;
  const Transition& transition_;
  double dt_;
  Correction correction_;
};

/// Turns slopes on the state at `time`, within the last step, into slopes on the state now.
void Fusion::date(Triple& seen, Nanos time) const {
  if (time >= belief_.time || dt_ == 0) return;
  const double share = std::min(age(time) / dt_, 1.0);
  for (Observation& observation : seen.rows) {
    const State then = observation.H;
    for (const auto& [row, column, value] : transition_.terms())
      if (then[row] != 0) observation.H[column] -= share * value * then[row];
  }
}

bool Fusion::is_wild(std::span<const Observation> rows, double slack) const {
  return std::ranges::any_of(rows, [&](const Observation& row) {
    if (std::abs(row.residual) < slack) return false;
    const Innovation innovation = correction_.weigh(row);
    return std::abs(innovation.value) > gate_width * std::sqrt(innovation.variance) + slack;
  });
}

/// Widens the states from `start` until the rows can move them the whole way.
void Fusion::doubt(int start, std::span<const Observation> rows) {
  double miss = 0;
  for (const Observation& row : rows) miss += square(row.residual);
  belief_.P.diagonal().segment(start, std::ssize(rows)).array() += miss;
}

bool Fusion::admits(Gate& gate, std::span<const Observation> rows, double slack, int doubted,
                    bool is_borne_out) {
  if (is_wild(rows, slack)) {
    if (gate.rejected_in_a_row++ < patience && !is_borne_out) {
      ++gate.rejected;
      return false;
    }
    doubt(doubted, rows);
  }
  gate.rejected_in_a_row = 0;
  gate.last_fused = belief_.time;
  return true;
}

void Fusion::attitude(const AttitudeSample& sample, bool is_borne_out) {
  const double deviation = belief_.get(at::deviation).dot(belief_.harmonics);
  const Mat3 measured = rotation_from_rpy(sample.rpy - deviation * Vec3::UnitZ());
  const Mat3 back = -age(sample.time) * belief_.R_WB;
  const Vec3 turned_W = back * (belief_.get(at::rate) + nu_at(sample.time).tail<3>()) / 2;
  const marine::Compass& compass = aiding_.compass;

  Triple seen(rotation_log(measured * belief_.R_WB.transpose()) - turned_W,
              Vec3(compass.tilt_noise, compass.tilt_noise, compass.heading_noise)
                  .cwiseAbs2()
                  .cwiseProduct(belief_.learned.attitude_scatter));
  seen.depends_on(at::turn, Mat3::Identity());
  date(seen, sample.time);
  seen.rows[2].H.segment<3>(at::deviation) = belief_.harmonics;
  if (!admits(belief_.compass, seen.rows, attitude_slack, at::turn, is_borne_out)) return;

  Vec3 surprise_W;
  for (int i = 0; i < 3; ++i) surprise_W[i] = correction_.fuse(seen.rows[i]).in_sd();
  learn_from_attitude(belief_.learned, surprise_W, belief_.R_WB.transpose());
}

Triple Fusion::position_rows(Nanos time, const Vec3& measured_W, const Vec3& r_B,
                             double noise) const {
  const Vec3 r_W = belief_.R_WB * r_B;
  const Mat3 back = -age(time) * belief_.R_WB;
  const Vec3 v_B = belief_.get(at::velocity) + belief_.get(at::rate).cross(r_B);
  Triple seen(measured_W - (belief_.get(at::position) + r_W + back * v_B),
              Vec3::Constant(square(noise)));
  seen.depends_on(at::position, Mat3::Identity());
  seen.depends_on(at::turn, -skew(r_W));
  date(seen, time);
  return seen;
}

// Under a crest the gauge reads deep by as much as the water there has risen, which is its downward
// acceleration over the frequency squared.
void Fusion::depth(const DepthSample& sample, bool is_borne_out) {
  Observation seen = position_rows(sample.time, sample.depth * Vec3::UnitZ(), aiding_.depth.r_B,
                                   aiding_.depth.noise)
                         .rows[2];
  const double miss = seen.residual;
  seen.variance *= belief_.learned.depth_scatter;
  const double head_per_acceleration = 1 / square(belief_.learned.wave_frequency);
  seen.H[at::wave_acceleration + 2] = head_per_acceleration;
  seen.residual -= head_per_acceleration * belief_.x[at::wave_acceleration + 2];
  // One frequency stands for a spectrum.
  seen.variance += belief_.learned.wave_variance.z() * head_per_acceleration;
  const double interval = std::min(belief_.seconds_without(belief_.depth), 1.0);
  if (!admits(belief_.depth, {&seen, 1}, depth_slack, at::position + 2, is_borne_out)) return;
  learn_from_depth(belief_.learned, correction_.fuse(seen).in_sd());
  heed_lasting_miss(miss, interval);
}

// Waves average out. A miss that lasts means that the DVL's heave is off, most likely because it is
// not mounted quite level, and then the gauge must win.
void Fusion::heed_lasting_miss(double miss, double interval) {
  constexpr double memory = 5, tolerated = 0.04;
  double& mean = belief_.learned.mean_depth_miss;
  mean += (std::clamp(miss, -1.0, 1.0) - mean) * interval / memory;
  const double excess = std::max(std::abs(mean) - tolerated, 0.0);
  belief_.P(at::position + 2, at::position + 2) += square(3 * excess) * interval;
  belief_.P(at::dvl_bias + 2, at::dvl_bias + 2) += square(excess / memory) * interval;
}

Triple Fusion::dvl_rows(const DvlSample& sample, const Vec3& water_B) const {
  const Vec6 nu = nu_at(sample.time);
  const Vec3 v_S = aiding_.R_SB * (nu.head<3>() + nu.tail<3>().cross(aiding_.dvl.r_B) - water_B);
  const double scale = 1 + belief_.x[at::dvl_scale];
  Triple seen(sample.v_S - scale * v_S - aiding_.R_SB * belief_.get(at::dvl_bias),
              square(aiding_.dvl.noise) * belief_.learned.dvl_scatter);
  seen.depends_on(at::velocity, scale * aiding_.R_SB);
  seen.depends_on(at::rate, -scale * aiding_.R_SB * skew(aiding_.dvl.r_B));

  date(seen, sample.time);
  return seen;
}

void Fusion::bottom_track(const DvlSample& sample, bool is_borne_out) {
  // Exact zeros are what a DVL without lock sends, flagged or not. They are taken for rest only
  // where there is no model to bridge with and the vehicle had already all but stopped.
  if (sample.v_S.isZero(0) && !aiding_.trusts_zeros &&
      (aiding_.has_hull || belief_.last_dvl_speed > nearly_still)) {
    ++belief_.dvl_zeros;
    return;
  }
  const Triple seen = dvl_rows(sample, Vec3::Zero());
  // A model that keeps contradicting the DVL must give way, or it would hide a runaway.
  if (belief_.dvl.rejected_in_a_row == patience && is_wild(seen.rows, dvl_slack)) {
    belief_.learned.noise_gain.head<3>() *= 10;
    belief_.add_variance(at::current, Vec3(0.01, 0.01, 0));
  }
  if (!admits(belief_.dvl, seen.rows, dvl_slack, at::velocity, is_borne_out)) return;
  belief_.last_dvl_speed = sample.v_S.norm();

  Vec3 surprise_S;
  for (int i = 0; i < 3; ++i) surprise_S[i] = correction_.fuse(seen.rows[i]).in_sd();
  learn_from_dvl(belief_.learned, surprise_S, aiding_.R_SB.transpose());
}

void Fusion::water_track(const DvlSample& sample) {
  if (sample.v_S.isZero(0)) return;
  const Mat3 R_BW = belief_.R_WB.transpose();
  Triple seen =
      dvl_rows(sample, R_BW * (belief_.get(at::current) + belief_.get(at::wave_velocity)));
  seen.depends_on(at::current, -aiding_.R_SB * R_BW);
  seen.depends_on(at::wave_velocity, -aiding_.R_SB * R_BW);
  for (Observation& row : seen.rows) row.variance *= 4;  // Echoes from water scatter more.
  if (is_wild(seen.rows, dvl_slack)) return;
  for (const Observation& row : seen.rows) correction_.fuse(row);
}

// Wild fixes come in bursts and scatter; only several that agree with each other move the filter.
void Fusion::fix(const FixSample& sample) {
  const Triple all = position_rows(sample.time, {sample.p_W.x(), sample.p_W.y(), 0},
                                   aiding_.fixes.r_B, aiding_.fixes.noise);
  const std::span<const Observation> rows = std::span(all.rows).first(2);
  Gate& gate = belief_.fixes;
  if (is_wild(rows, 0)) {
    const Vec2 offset(rows[0].residual, rows[1].residual);
    const bool agrees = (offset - belief_.rejected_fix_offset).norm() <
                        gate_width * std::numbers::sqrt2 * aiding_.fixes.noise;
    belief_.rejected_fix_offset = offset;
    gate.rejected_in_a_row = agrees ? gate.rejected_in_a_row + 1 : 1;
    if (gate.rejected_in_a_row <= fix_patience) {
      ++gate.rejected;
      return;
    }
    doubt(at::position, rows);
  }
  gate.rejected_in_a_row = 0;
  gate.last_fused = belief_.time;
  for (const Observation& row : rows) correction_.fuse(row);
}

// The meter's errors of scale and direction do not average out. Once the current is known as well
// as they allow, a sample counts for little, and the hull model can refine it.
void Fusion::current(const CurrentSample& sample) {
  constexpr double samples_alike = 100;
  const marine::Adcp& adcp = aiding_.adcp;
  const double lasting =
      sample.current_W.squaredNorm() * (square(adcp.scale) + square(adcp.direction)) / 2;
  for (int i = 0; i < 2; ++i) {
    const bool is_known = belief_.P(at::current + i, at::current + i) < lasting;
    Observation seen{sample.current_W[i] - belief_.x[at::current + i],
                     square(adcp.noise) + (is_known ? samples_alike : 1) * lasting};
    seen.H[at::current + i] = 1;
    correction_.fuse(seen);
  }
}

void Fusion::gyro(const Average& average) {
  // The rate between two steps is known only as a straight line.
  const Vec3 bend = 0.3 * age(average.time()) * belief_.nu_dot.tail<3>();
  Triple seen(average.mean() - nu_at(average.time()).tail<3>() - belief_.get(at::gyro_bias),
              bend.cwiseAbs2().array() + square(aiding_.gyro.noise) / average.count);
  seen.depends_on(at::rate, Mat3::Identity());
  seen.depends_on(at::gyro_bias, Mat3::Identity());
  date(seen, average.time());
  for (const Observation& row : seen.rows) correction_.fuse(row);
}

// The accelerometer measures the acceleration that the prediction assumed, and so its causes.
void Fusion::accelerometer(const Average& average) {
  const Vec3& r_B = aiding_.accelerometer.r_B;
  const Vec6 nu = belief_.nu() - dt_ / 2 * belief_.nu_dot;
  const Vec3 w_B = nu.tail<3>();
  const Vec3 up_W(0, 0, -standard_gravity);
  const Mat3 R_BW = (belief_.R_WB * rotation_exp(-age(average.time()) * w_B)).transpose();
  const Vec3 a_B = belief_.nu_dot.head<3>() + belief_.nu_dot.tail<3>().cross(r_B) +
                   w_B.cross(nu.head<3>() + w_B.cross(r_B));

  // The samples do not cover quite the step's interval.
  const Vec3 mismatch = 0.1 * a_B;
  Triple seen(average.mean() - a_B - R_BW * up_W - belief_.get(at::accelerometer_bias),
              mismatch.cwiseAbs2().array() + square(aiding_.accelerometer.noise) / average.count);
  seen.depends_on(at::turn, R_BW * skew(up_W));
  seen.depends_on(at::accelerometer_bias, Mat3::Identity());
  for (const auto& [row, column, value] : transition_.terms())
    if (row >= at::velocity && row < at::rate)
      seen.rows[row - at::velocity].H[column] += value / dt_;
  if (is_wild(seen.rows, 1)) return;
  for (const Observation& row : seen.rows) correction_.fuse(row);
}

}  // namespace

Aiding::Aiding(const marine::Sensors& fitted, bool hull_is_modelled, bool trust_zeros)
    : dvl(fitted.dvl),
      compass(fitted.compass),
      depth(fitted.depth),
      gyro(fitted.gyro.value_or(marine::Gyro())),
      accelerometer(fitted.accelerometer.value_or(marine::Accelerometer())),
      fixes(fitted.fixes.value_or(marine::Positioning())),
      adcp(fitted.adcp.value_or(marine::Adcp())),
      R_SB(rotation_from_rpy(dvl.rpy_BS).transpose()),
      has_hull(hull_is_modelled),
      trusts_zeros(trust_zeros) {}

void Aiding::correct(Belief& belief, const Step& step, const Transition& transition, double dt,
                     Tape* tape) const {
  Fusion fusion(*this, belief, transition, dt, tape);
  if (step.gyro.count > 0) fusion.gyro(step.gyro);
  if (step.attitude) fusion.attitude(*step.attitude, step.borne_out.attitude);
  if (step.accelerometer.count > 0 && dt > 0) fusion.accelerometer(step.accelerometer);
  if (step.current) fusion.current(*step.current);
  if (step.dvl) fusion.bottom_track(*step.dvl, step.borne_out.dvl);
  if (step.water_track) fusion.water_track(*step.water_track);
  if (step.depth) fusion.depth(*step.depth, step.borne_out.depth);
  if (step.fix) fusion.fix(*step.fix);
  fusion.apply();
}

}  // namespace truekeel::pilot::navigation
