#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "truekeel/core/run.hpp"
#include "truekeel/marine/sea.hpp"
#include "truekeel/marine/tether.hpp"

// A tether alone, whose lower end is driven along a path.
namespace truekeel::sim::rov {

/// From a file, or else a sway about one place that builds up over 20 s.
struct TowPath {
  std::string file;
  Vec3 centre{10, -5, 39};
  Vec3 amplitude{1.5, -2, -0.6};
  Vec3 period{47, 31, 29};
  double duration = 120;

  /// x, y and z against time. Throws InputError for a file that is no such path.
  Stream sampled() const;
  void declare(Fields& f);
};

struct TowScenario {
  marine::Tether tether;
  marine::Sea sea;
  TowPath path;

  void declare(Fields& f);
};

inline constexpr int tow_replay_points = 41;

/// Starts from rest in equilibrium. The stream "tether" is on the path's clock, with a row at each
/// of its stamps and at least ten a second; "replay" has the cable's shape.
Run run(const TowScenario& scenario, const Stream& path, std::uint64_t seed, bool traced = false);

}  // namespace truekeel::sim::rov
