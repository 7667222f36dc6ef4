#pragma once

#include <algorithm>
#include <cmath>

namespace truekeel::pilot {

/// Of one axis.
struct Motion {
  double position = 0;
  double velocity = 0;
  double thrust = 0;
};

/// The exact step of  mass x'' = thrust - load - drag x'  and  lag thrust' = demand - thrust.
class Span {
 public:
  Span(double duration, double mass, double drag, double lag) : per_mass_(1 / mass) {
    const double b = 1 / std::max(lag, 1e-4);
    double a = std::max(drag / mass, 1e-3);
    if (std::abs(a - b) < 1e-3) a = b + 1e-3;
    coast_ = std::exp(-a * duration);
    linger_ = std::exp(-b * duration);
    glide_ = (1 - coast_) / a;
    push_ = (duration - glide_) / a;
    late_velocity_ = (linger_ - coast_) / (a - b);
    late_position_ = ((1 - linger_) / b - glide_) / (a - b);
  }

  Motion after(const Motion& m, double demand, double load) const {
    const double lasting = (demand - load) * per_mass_;
    const double fading = (m.thrust - demand) * per_mass_;
    return {m.position + glide_ * m.velocity + push_ * lasting + late_position_ * fading,
            coast_ * m.velocity + glide_ * lasting + late_velocity_ * fading,
            demand + linger_ * (m.thrust - demand)};
  }

 private:
  double per_mass_, coast_, linger_, glide_, push_, late_velocity_, late_position_;
};

}  // namespace truekeel::pilot
