#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "truekeel/guard/attitude.hpp"
#include "truekeel/guard/conditioner.hpp"
#include "truekeel/guard/detector.hpp"
#include "truekeel/guard/gyro_check.hpp"
#include "truekeel/guard/imu_health.hpp"
#include "truekeel/guard/model.hpp"

namespace truekeel::guard {

enum class Level : std::uint8_t { clear, slow, stop };

std::string_view level_text(Level level);

struct Verdict {
  Level level = Level::slow;
  Reason reason = Reason::starting;
  double margin = not_known;  ///< The angle left before a stop on the nearest edge.
  double speed_limit = 0;     ///< m/s; infinite when clear.
  bool riding_out = false;    ///< A stop whose braking is put off, because it would tip the rover.
  Nanos stop_stamp = 0;       ///< The tick that raised the stop, on the IMU's clock.
};

/// Watches a rover's IMU and stops it before it tips over. Each control cycle:
///
///   guard.push(imu);  // every sample that has come, in the sensor's frame
///   guard.step(steady_now());
///   drive(guard.gate(command));
///
/// After construction nothing here allocates, locks, throws or does I/O. A copy is a snapshot.
class Guard {
 public:
  /// One detector at work.
  struct Watch {
    Threshold threshold;
    bool acts = true;  ///< False if it is only scored.
    Score score;
    double level = 0;  ///< The threshold on the present terrain.
    bool plugged_in = false;

    bool alarmed() const { return score.value > level; }
  };

  /// `with` names the detector that may stop the rover; "none" leaves only the sensor checks.
  /// Throws InputError if the model has no such detector.
  explicit Guard(std::shared_ptr<const Model> model, std::string_view with = "combined");

  /// Also scores one of the model's detectors, without acting on it. Returns its place in
  /// `watches()`.
  std::size_t observe(std::string_view name);
  /// Plugs in a detector of the caller's, which stops the rover above `threshold` or on NaN.
  /// Throws InputError if the threshold is NaN.
  std::size_t add(std::unique_ptr<Detector> detector, Threshold threshold, bool acts = true);

  void push(const ImuSample& sample);
  void push(const RangeSample& sample);
  void push(const JointSample& sample);
  /// The velocity sent to the base, where `gate` is not used. Unknown, it is taken as top speed.
  void push(const Velocity& sent);

  /// `now` is on any steady clock, which need not be the IMU's: it only times silences.
  const Verdict& step(Nanos now);
  /// The caller's clock has jumped to `now`, and no time has passed.
  void skip_to(Nanos now) { last_step_ = now; }
  /// What may be sent to the base in place of `command`.
  Velocity gate(const Velocity& command);

  /// Releases a stop. The next sample raises it again if its cause remains.
  void reset();
  /// Until the next reset, lets commands that lead away from the danger pass at a crawl.
  void allow_recovery();

  const Verdict& verdict() const { return verdict_; }
  /// What would stop the rover now, were it not stopped already.
  Reason alarm() const;
  const Observation& observation() const { return now_; }
  std::span<const Watch> watches() const { return watches_; }
  const Detector& detector(std::size_t watch) const { return *detectors_[watch].pointer; }
  const Conditioner::Counts& counts() const { return conditioner_.counts(); }
  const Model& model() const { return *model_; }

  /// Called after each tick has been scored. One `push` may give none or several.
  std::function<void(const Guard&)> on_tick;

 private:
  struct Owned {
    std::unique_ptr<Detector> pointer;
    explicit Owned(std::unique_ptr<Detector> detector) : pointer(std::move(detector)) {}
    Owned(const Owned& other) : pointer(other.pointer->clone()) {}
    Owned(Owned&&) = default;
    Owned& operator=(const Owned& other) { return *this = Owned(other); }
    Owned& operator=(Owned&&) = default;
  };

  /// Times one input's silence on the caller's clock.
  struct Watchdog {
    Reason reason = Reason::none;
    double patience = 0;
    double silent_for = 0;
    bool fed = false;    ///< Since the last step.
    bool heard = false;  ///< Ever.
  };

  std::size_t enlist(std::unique_ptr<Detector> detector, Threshold threshold, bool acts);
  void tick(const Conditioner::Tick& tick);
  void track_speed();
  double lowest_pace() const;
  void govern();
  Reason fault() const;
  bool sees(Reason reason) const;
  void decide();
  void stop(Reason reason);
  Velocity recovery(const Velocity& command) const;

  std::shared_ptr<const Model> model_;
  Conditioner conditioner_;
  ImuHealth health_;
  GyroCheck gyro_check_;
  Attitude attitude_;
  std::vector<Watch> watches_;
  std::vector<Owned> detectors_;
  std::vector<Watchdog> watchdogs_;  ///< The IMU's, then each beam's, then each joint's.
  std::vector<double> arm_angles_;
  Observation now_;
  Verdict verdict_;
  std::optional<Nanos> last_step_;
  std::optional<double> sent_speed_;
  std::optional<std::size_t> margin_watch_;
  std::optional<std::size_t> tilt_watch_;  ///< Where it is a member of "combined".
  bool unscored_ = false;  ///< Whether a plug-in that acts gave NaN at the last tick.
  bool governed_ = false;
  bool latched_ = false;
  bool fresh_ = false;  ///< Whether a tick has come since the last reset.
  double pace_ = 1;     ///< From 0, a crawl, to 1, unhindered.
  Reason nearest_edge_ = Reason::none;
  Reason slowed_for_ = Reason::starting;
  double ride_out_left_ = 0;
  double ride_out_speed_ = 0;              ///< Signed.
  std::optional<double> recovery_margin_;  ///< The best since recovery was allowed.
  double way_in_ = 0;  ///< The last bit of travel before the stop, in metres forwards.
};

}  // namespace truekeel::guard
