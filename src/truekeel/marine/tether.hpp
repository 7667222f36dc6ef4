#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/marine/motion.hpp"

namespace truekeel::marine {

inline constexpr double shortest_tether = 0.5;

struct Winch {
  enum class Mode : std::uint8_t { fixed, scheduled, follow };

  Mode mode = Mode::fixed;
  double slack = 1.2;  ///< When following: length over the distance between the ends.
  double speed = 1.5;
  double acceleration = 1;
  std::vector<double> times;
  std::vector<double> lengths;

  void declare(Fields& f);
};

/// A cable and how it is deployed.
struct Tether {
  double length = 50;  ///< Paid out; for a winch that moves, the most that it can pay out.
  double diameter = 0.01;
  double mass_per_length = 0.0785398;
  std::optional<double> wet_weight;  ///< N/m; by default from the mass and the diameter.
  double stiffness = 157080;         ///< EA
  double damping = 0.001;            ///< T = EA (strain + damping strain_dot)
  double normal_drag = 1.2;
  double tangential_drag = 0.02;
  double added_mass = 1;
  std::optional<double> working_load;
  double seabed_friction = 0.5;
  std::optional<double> segment_length;

  Vec3 top_W{-10, 0, 0};
  double heave = 0;  ///< Amplitude of the ship's end.
  double heave_period = 8;
  Winch winch;

  double area() const { return pi / 4 * square(diameter); }
  /// Of the nodes, this far along the cable from the vehicle.
  double spacing(double from_end) const;
  /// Per metre, downwards, under water.
  double weight_in(double water_density) const;
  /// The length that the winch aims for when the ends are `distance` apart.
  double wanted_length(double distance, double time) const;

  /// The ship's end, whose heave builds up over one period.
  Vec3 top_at(double time) const;

  void declare(Fields& f);
};

/// The force, in W, of a cable in steady flow on its lower end: a closed form that does not
/// allocate, for feed-forward. It leaves out stretch, since a taut tether is no load to pull
/// against.
Vec3 steady_tether_force(const Tether& tether, double water_density, double length,
                         const Vec3& end_W, const Vec3& end_velocity_W, const Vec3& current_W);

}  // namespace truekeel::marine
