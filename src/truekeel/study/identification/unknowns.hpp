#pragma once

#include <functional>

#include "truekeel/study/identification/replay.hpp"

namespace truekeel::study::identification {

/// One number that the fit may change.
struct Unknown {
  std::string name;  ///< Empty for a setting of the replay, which is not reported.
  std::string key;   ///< In a vehicle file, as --set spells it; empty if it has no place there.
  std::string unit;
  std::function<double&(Guess&)> in;
  double spread;  ///< How far from its first value it might plausibly be.
  /// A size under which it hardly matters, given the fit and each axis's RMS speed.
  std::function<double(const Guess&, const Vec6& speed)> small;
  double lowest = -INFINITY;
  double highest = INFINITY;
  std::optional<std::size_t> dive;  ///< Set if it belongs to one dive's site.
};

/// The unknowns, with a weak belief that they are where they started.
class Unknowns {
 public:
  Unknowns(marine::Vehicle vehicle, std::size_t dives);

  int count() const { return static_cast<int>(list_.size()); }
  const Unknown& operator[](int i) const { return list_[i]; }
  const VecX& start() const { return start_; }
  /// The belief costs (x - start)' precision (x - start) / 2.
  const MatX& precision() const { return precision_; }
  Guess guess(const VecX& values) const;

 private:
  void add_hull();
  void add_tether(const marine::Tether& tether);
  void add_thrusters();
  void add_site(std::size_t dive);
  void hold_axis_gains(int first_efficiency);

  Guess first_;
  std::vector<Unknown> list_;
  VecX start_;
  MatX precision_;
};

}  // namespace truekeel::study::identification
