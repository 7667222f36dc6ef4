#include "truekeel/pilot/navigation/learning.hpp"

#include <algorithm>
#include <utility>

#include "truekeel/core/units.hpp"

namespace truekeel::pilot::navigation {
namespace {

constexpr double largest_surprise = 3, greatest_gain = 1e4;

/// Each averages zero in a filter that is right.
struct Evidence {
  double persistence, excess;

  Evidence(double surprise, double before) {
    surprise = std::clamp(surprise, -largest_surprise, largest_surprise);
    persistence = surprise * std::clamp(before, -largest_surprise, largest_surprise);
    excess = 0.3 * (square(surprise) - 1);
  }

  void adjust_wander(double& gain) const {
    gain = std::clamp(gain * std::exp(0.1 * (excess + persistence)), 0.03, greatest_gain);
  }
  /// It leans towards the data sheet, and never goes below it.
  void adjust_scatter(double& gain) const {
    gain = std::clamp(gain * std::exp(0.03 * (excess - persistence - 0.25)), 1.0, greatest_gain);
  }
};

/// A sensor's scatter is along its own axes, and the disturbance's wander along the body's.
void learn(const Vec3& surprise, const Mat3& to_body, Vec3& last, Vec3& scatter, double* wander) {
  const Vec3 before = std::exchange(last, surprise);
  const Vec3 surprise_B = to_body * surprise;
  const Vec3 before_B = to_body * before;
  for (int i = 0; i < 3; ++i) {
    Evidence(surprise[i], before[i]).adjust_scatter(scatter[i]);
    Evidence(surprise_B[i], before_B[i]).adjust_wander(wander[i]);
  }
}

}  // namespace

void learn_from_dvl(Learned& learned, const Vec3& surprise_S, const Mat3& R_BS) {
  learn(surprise_S, R_BS, learned.last_dvl_surprise, learned.dvl_scatter, &learned.noise_gain[0]);
}

void learn_from_attitude(Learned& learned, const Vec3& surprise_W, const Mat3& R_BW) {
  learn(surprise_W, R_BW, learned.last_attitude_surprise, learned.attitude_scatter,
        &learned.noise_gain[3]);
}

void learn_from_depth(Learned& learned, double surprise) {
  Evidence(surprise, std::exchange(learned.last_depth_surprise, surprise))
      .adjust_scatter(learned.depth_scatter);
}

}  // namespace truekeel::pilot::navigation
