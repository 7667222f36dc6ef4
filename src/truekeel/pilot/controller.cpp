#include "truekeel/pilot/controller.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"

namespace truekeel::pilot {

ControllerKind mpc_controller();
ControllerKind observer_controller();
ControllerKind sarwnn_controller();
ControllerKind pid_controller();
ControllerKind s_surface_controller();

std::span<const ControllerKind> all_controllers() {
  static const std::array kinds{mpc_controller(), observer_controller(), sarwnn_controller(),
                                pid_controller(), s_surface_controller()};
  return kinds;
}

namespace {

const ControllerKind& kind_named(const std::string& name) {
  for (const ControllerKind& kind : all_controllers()) {
    if (kind.name == name) return kind;
  }
  throw InputError("'" + name + "' is not one of the controllers " +
                   join(names_of(all_controllers())));
}

double mean_age(const marine::Sampling& sampling) { return sampling.delay + 0.5 / sampling.rate; }

AxisScales axis_scales(const Craft& craft, const marine::Sensors& sensors) {
  const marine::Model& model = craft.model;
  // Without a gyro, a rate is the difference of two angles, which is half a sample older.
  const marine::Sampling& compass = sensors.compass.sampling;
  const double rate_age =
      sensors.gyro ? mean_age(sensors.gyro->sampling) : mean_age(compass) + 0.5 / compass.rate;
  const double response = model.propulsion.lag() + model.propulsion.delay() + craft.period;
  const Vec6 drag = damping_slope(model.hull, Vec6::Constant(0.2));

  AxisScales scales;
  scales.inertia = model.mass_matrix(model.stowed()).diagonal();
  for (int axis = 0; axis < 6; ++axis) {
    const double frequency =
        1 / (response + (axis < 3 ? mean_age(sensors.dvl.sampling) : rate_age));
    scales.frequency(axis) = frequency;
    scales.damping(axis) = scales.inertia(axis) * frequency;
    scales.stiffness(axis) = frequency * std::hypot(scales.damping(axis), drag(axis));
    scales.authority(axis) = craft.allocator.controlled()[axis]
                                 ? std::min(craft.allocator.reach(Vec6::Unit(axis)),
                                            craft.allocator.reach(-Vec6::Unit(axis)))
                                 : 0;
  }
  return scales;
}

}  // namespace

Craft::Craft(const marine::Vehicle& vehicle, double water_density, double control_period,
             const AllocationSettings& allocation)
    : model(vehicle, water_density),
      allocator(model.propulsion, allocation),
      period(control_period),
      scales(axis_scales(*this, vehicle.sensors)) {}

Vec6 damping_slope(const marine::HullModel& hull, const Vec6& relative_B) {
  // A wide difference, because the vehicle is never quite as still as its estimate.
  const Vec6 spread = Vec6::Constant(0.05);
  return (hull.damping(relative_B + spread) - hull.damping(relative_B - spread)).cwiseAbs() / 0.1;
}

bool Situation::may_adapt(int axis) const {
  const bool deepens_saturation = shortfall(axis) * error(axis) > 0;
  const bool closing_from_afar = std::abs(error(axis)) > (axis < 3 ? 0.5 : 0.25) &&
                                 error(axis) * error_rate(axis) < 0 &&
                                 std::abs(error_rate(axis)) > 0.05;
  return !deepens_saturation && !closing_from_afar;
}

Vec6 Situation::bounded_error(double farthest) const {
  constexpr double widest = 1;  // rad
  return marine::stacked(error.head<3>() / std::max(1.0, error.head<3>().norm() / farthest),
                         error.tail<3>().cwiseMax(-widest).cwiseMin(widest));
}

std::unique_ptr<Controller> ControllerSettings::make(const Craft& craft) const {
  return kind_named(name).make(gains, craft);
}

void ControllerSettings::declare(Fields& f) {
  const std::string before = name;
  f.choice("name", name, names_of(all_controllers()), "The control law");
  if (name != before) gains = Value::table();
  kind_named(name).declare(f, gains);
}

}  // namespace truekeel::pilot
