#pragma once

#include <vector>

#include "truekeel/marine/chain.hpp"
#include "truekeel/marine/sea.hpp"
#include "truekeel/marine/tether.hpp"

namespace truekeel::marine {

/// Where the cable's lower end is going, all in W.
struct EndMove {
  Vec3 position;
  Vec3 velocity = Vec3::Zero();
  /// For an end on a free body: its acceleration per newton, and the cable's force that `position`
  /// and `velocity` already allow for. With no mobility, the end goes just where it is told.
  Mat3 mobility = Mat3::Zero();
  Vec3 assumed_force = Vec3::Zero();
};

/// How far from its EndMove the cable has pulled a free end.
struct EndShift {
  Vec3 position = Vec3::Zero();
  Vec3 velocity = Vec3::Zero();
};

/// A tether as lumped masses, advanced by implicit BDF2 steps whose size follows the tension: long
/// while it changes smoothly, short through a snap. A copy is a snapshot.
class Cable {
 public:
  /// At time zero, at rest, and in equilibrium with the current. Throws InputError if the tether
  /// cannot reach.
  Cable(const Tether& tether, const Water& water, const Vec3& end_W);

  /// Runs the winch, the ship and the cable on by `dt`. Throws Diverged if no step will do.
  EndShift advance(const Water& water, const EndMove& move, double dt);

  /// On whatever holds each end, in W.
  const Vec3& end_force() const { return chain_.last_force; }
  const Vec3& top_force() const { return chain_.first_force; }
  /// Anywhere along the cable, at any step so far.
  double peak_tension() const { return peak_tension_; }
  /// Paid out, without stretch.
  double length() const { return length_; }
  /// The mesh, from the ship down.
  std::vector<Vec3> nodes() const;
  std::vector<double> rest_lengths() const;
  /// The step that the cable would like to take next, and the number it has taken.
  double step_size() const { return wanted_step_; }
  long steps() const { return steps_; }
  /// `count` points from the ship to the end, evenly spaced along the cable.
  std::vector<Vec3> points(int count) const;

 private:
  /// Each `_change` is over the last step.
  struct Node {
    Vec3 position;
    Vec3 velocity = Vec3::Zero();
    Vec3 position_change = Vec3::Zero();
    Vec3 velocity_change = Vec3::Zero();
    double bed_force = 0;
    bool grounded = false;
  };
  struct Segment {
    double rest_length = 0;
    double strain = 0;
    double strain_change = 0;
    double tension = 0;
    double tension_change = 0;
    bool taut = true;
  };
  /// Per metre of cable.
  struct Constants {
    double dry_weight, upthrust, displaced_mass, added_mass, normal_drag, tangential_drag;
  };
  /// What surrounds one node.
  struct Place {
    double length;
    Vec3 tangent;
    double wet_share;
    double waterline_stiffness;
  };
  struct Bdf2;

  // cable_loads.cpp
  Place place_of(std::size_t node, const Water& water, double time, bool with_waves) const;
  void load_at_rest(const Water& water, double restraint);
  void load_in_motion(const Water& water, const Bdf2& step);

  // cable_statics.cpp
  void hang(const Water& water, const Vec3& end_W);
  void settle(const Water& water);

  // cable.cpp
  double try_step(const Water& water, const Bdf2& step, const Chain::End& end, double paid_out);
  void accept(const Bdf2& step, double paid_out);
  double winch_acceleration(const Vec3& next_end_W, double dt) const;
  void remesh_top();
  void split_top_segment(double outer_length);
  void merge_top_segments();

  Tether tether_;
  Constants per_metre_;
  std::vector<Node> nodes_;  ///< From the ship down.
  std::vector<Segment> segments_;
  Chain chain_;

  double time_ = 0;
  double length_;
  double winch_speed_ = 0;
  Vec3 end_velocity_ = Vec3::Zero();
  double last_step_ = 0.01;
  double wanted_step_ = 0.01;
  long steps_ = 0;
  double peak_tension_ = 0;
};

/// BDF2 with uneven steps: q = hat(q_n, q_n - q_(n-1)) + gain q_dot.
struct Cable::Bdf2 {
  double size, ratio, gain, memory;

  Bdf2(double step, double last_step)
      : size(step),
        ratio(step / last_step),
        gain(step * (1 + ratio) / (1 + 2 * ratio)),
        memory(ratio * ratio / (1 + 2 * ratio)) {}

  template <class T>
  T hat(const T& now, const T& change) const {
    return now + memory * change;
  }
};

}  // namespace truekeel::marine
