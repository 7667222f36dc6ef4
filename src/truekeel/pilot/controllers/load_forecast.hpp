#pragma once

#include "truekeel/pilot/controllers/gains.hpp"
#include "truekeel/pilot/controllers/model_errors.hpp"

namespace truekeel::pilot {

/// The water's motion at the vehicle, this long from now, with `wave_share` of the estimated wave.
marine::Flow flow_ahead(const Estimate& estimate, double seconds, double wave_share = 1);

/// So far from the reference that its motion says little of the vehicle's.
inline bool is_off_course(const Situation& situation) {
  return situation.error.head<3>().norm() > 1;
}

struct ForecastGains {
  TwoGains observer{0.5, 1};
  double wave_share = 1;

  void declare(Fields& f);
};

struct Need {
  Vec6 wrench;
  Vec6 drag;  ///< How much more, for each unit of extra speed.
};

/// The thrust that the vehicle will need: the model's inverse dynamics in the estimated current and
/// waves, less whatever a disturbance observer finds that the model misses.
class LoadForecast {
 public:
  LoadForecast(const ForecastGains& gains, const Craft& craft, const TwoGains& learning = {});

  /// Once a step.
  void observe(const Situation& situation);
  void reset();

  /// To accelerate as `reference` does, `ahead` seconds from now, when the vehicle is short of it
  /// by `attitude_error` and `rate_error`.
  Need needed(const Situation& situation, const Reference& reference, double ahead,
              const Vec3& attitude_error, const Vec6& rate_error) const;

 private:
  /// The body as it would move along the reference.
  struct Course {
    marine::BodyState body;
    Vec6 nu_dot;
  };

  static Course course_of(const Situation& situation, const Reference& reference,
                          const Vec3& attitude_error);
  Condition condition(const Course& course, const Vec3& current_W, const Vec6& arm,
                      const Vec6& tether) const;

  const marine::Model& model_;
  Mat6 mass_;
  double wave_share_;
  std::optional<Vec6> last_nu_;
  Vec6 last_hull_ = Vec6::Zero();
  ModelErrors errors_;
};

}  // namespace truekeel::pilot
