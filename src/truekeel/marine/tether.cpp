#include "truekeel/marine/tether.hpp"

#include "truekeel/marine/catenary.hpp"
#include "truekeel/marine/curve.hpp"

namespace truekeel::marine {

void Winch::declare(Fields& f) {
  f.choice("mode", mode, {"fixed", "scheduled", "follow"},
           "Hold the length, go by 'times' and 'lengths', or pay out as the vehicle goes");
  f.number("slack", slack, "", {1.01, 3},
           "When following: length over the distance between the ends");
  f.number("speed", speed, "m/s", {0.01, 5}, "The winch's limit");
  f.number("acceleration", acceleration, "m/s^2", {0.01, 10}, "The winch's limit");
  f.numbers("times", times, "s", {0, 1e7}, "Of a schedule");
  f.numbers("lengths", lengths, "m", {shortest_tether, 1e4}, "To be paid out at each time");
  f.require(rises(times), "times", "must rise");
  f.require(lengths.size() == times.size(), "lengths", "must hold one number for each of 'times'");
  f.require((mode == Mode::scheduled) == !times.empty(), "times",
            "must be given if the mode is \"scheduled\", and only then");
}

void Tether::declare(Fields& f) {
  f.number("length", length, "m", {shortest_tether, 1e4},
           "Paid out; for a winch that moves, the most that it can pay out");
  f.number("diameter", diameter, "m", {1e-3, 1}, "Outside");
  f.number("mass_per_length", mass_per_length, "kg/m", {1e-3, 1e3}, "In air");
  f.number("wet_weight", wet_weight, "N/m", {-1e4, 1e4},
           "Weight in water, negative if it floats; by default from the mass and diameter");
  f.number("stiffness", stiffness, "N", {100, 1e9}, "Axial stiffness EA");
  f.number("damping", damping, "s", {0, 1}, "Tension is EA (strain + damping x strain rate)");
  f.number("normal_drag", normal_drag, "", {0, 5}, "Coefficient on the diameter");
  f.number("tangential_drag", tangential_drag, "", {0, 1}, "Coefficient on the circumference");
  f.number("added_mass", added_mass, "", {0, 5}, "Across the cable, over the water it displaces");
  f.number("working_load", working_load, "N", {1, 1e8}, "Tension is reported against it");
  f.number("seabed_friction", seabed_friction, "", {0, 2}, "Coulomb coefficient");
  f.number(
      "segment_length", segment_length, "m", {0.05, 100},
      "An even spacing of the nodes; by default 2 m at most, growing from 40 m off the vehicle");
  f.numbers("top", top_W, "m", {-2e4, 2e4}, "The ship's end: north, east, down (negative in air)");
  f.number("heave", heave, "m", {0, 10}, "Amplitude of the ship's end");
  f.number("heave_period", heave_period, "s", {1, 60}, "Of the ship's end");
  f.table("winch", winch, "How the length changes");
  f.require(stiffness <= square(20e3) * mass_per_length, "stiffness",
            "is more than any material has at this mass per length; it is EA in newtons, not E");
  f.require(length <= 2000 * segment_length.value_or(length), "segment_length",
            "must be at least 1/2000 of the length");
  f.require(std::ranges::all_of(winch.lengths, [&](double wanted) { return wanted <= length; }),
            "length", "must be at least the longest of 'winch.lengths'");
  f.require(wet_weight.value_or(0) <= mass_per_length * standard_gravity, "wet_weight",
            "cannot be more than the weight in air");
}

double Tether::spacing(double from_end) const {
  // Drag smooths the vehicle's motion out along the cable, so segments far from it may be long.
  return segment_length.value_or(std::max(std::min(2.0, length / 10), from_end / 20));
}

double Tether::weight_in(double water_density) const {
  return wet_weight.value_or((mass_per_length - water_density * area()) * standard_gravity);
}

double Tether::wanted_length(double distance, double time) const {
  if (winch.mode == Winch::Mode::fixed) return length;
  if (winch.mode == Winch::Mode::scheduled) return interpolate(winch.times, winch.lengths, time);
  // Close to the ship, a share of the distance would leave no room to move.
  return std::min(length, std::max(winch.slack * distance, (winch.slack - 1) * 5 + distance));
}

Vec3 Tether::top_at(double time) const {
  if (heave == 0) return top_W;
  const double cycles = time / heave_period, part = std::min(cycles, 1.0);
  const double ramp = part * part * (3 - 2 * part);
  return top_W - ramp * heave * std::sin(2 * pi * cycles) * Vec3::UnitZ();
}

Vec3 steady_tether_force(const Tether& tether, double water_density, double length,
                         const Vec3& end_W, const Vec3& end_velocity_W, const Vec3& current_W) {
  // The cable's speed grows from nothing at the ship, and the end carries most of the nearer drag.
  const Vec3 flow = current_W - 2.0 / 3 * end_velocity_W;
  const Vec3 span = end_W - tether.top_W;
  const double pressure = 0.5 * water_density * tether.diameter;
  const Vec3 drag = pressure * tether.normal_drag * flow.norm() * flow;
  const Vec3 weight = tether.weight_in(water_density) * Vec3::UnitZ();
  const double exposed_share = std::min(1.0, flow.normalized().cross(span).norm() / length + 0.1);
  const Vec3 load = exposed_share * drag + weight;
  if (!(load.norm() > 1e-9)) return Vec3::Zero();

  // Exact for drag alone, where tension is even, and for weight alone, where it grows with slope.
  const Catenary curve(span, length, load.normalized());
  const Vec3 tangent = curve.tangent(1);
  const double tension = curve.parameter() * (drag + tangent.norm() * weight).norm();
  const Vec3 outwards = -tangent.normalized();
  const double sliding = flow.dot(outwards);
  const double friction = pressure * pi * tether.tangential_drag * std::abs(sliding) * sliding;
  return std::max(0.0, tension + friction * length / 2) * outwards;
}

}  // namespace truekeel::marine
