#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "truekeel/marine/vehicle.hpp"
#include "truekeel/pilot/allocation.hpp"
#include "truekeel/pilot/arm_plan.hpp"
#include "truekeel/pilot/guidance.hpp"

namespace truekeel::pilot {

/// The size of each axis, by which gains are scaled so that they carry to other vehicles.
struct AxisScales {
  Vec6 inertia;
  Vec6 frequency;  ///< 1 over the lags and delays round the loop.
  Vec6 stiffness;  ///< The force that shakes the axis by one unit at that frequency.
  Vec6 damping;    ///< inertia x frequency
  Vec6 authority;  ///< The most that the thrusters give both ways; zero on a passive axis.
};

/// What a controller is made for. It outlives the controller.
struct Craft {
  Craft(const marine::Vehicle& vehicle, double water_density, double control_period,
        const AllocationSettings& allocation = {});

  marine::Model model;
  Allocator allocator;
  double period;
  AxisScales scales;
};

/// How fast each axis's damping grows with its speed through the water.
Vec6 damping_slope(const marine::HullModel& hull, const Vec6& relative_B);

/// All that a controller knows at one step. Six-vectors are in body axes.
struct Situation {
  double time = 0;  ///< Since the pilot took control.
  double dt = 0;
  Estimate estimate;
  Reference reference;
  Vec6 error = Vec6::Zero();  ///< Reference less estimate (37); angles go the short way.
  Vec6 error_rate = Vec6::Zero();
  double wave_speed = 0;  ///< The estimated orbital speed, RMS over the last few waves.

  Vec6 tether = Vec6::Zero();  ///< The modelled loads on the hull, along the reference.
  Vec6 arm = Vec6::Zero();

  Vec6 applied = Vec6::Zero();    ///< Mean of thrust, tether and arm over the last step.
  Vec6 thrust = Vec6::Zero();     ///< What the thrusters give now, by the model.
  Vec6 pending = Vec6::Zero();    ///< Mean of the demands still within the thrusters' delay.
  Vec6 demanded = Vec6::Zero();   ///< The last wrench allocated.
  Vec6 shortfall = Vec6::Zero();  ///< What was asked beyond it.

  const Guidance* guidance = nullptr;  ///< These two look ahead.
  const ArmForecast* joints = nullptr;

  Vec6 feed_forward() const { return -tether - arm; }
  /// 1 in calm water, and 2 in waves whose speed is 1 / `yielding`.
  double wave_factor(double yielding) const { return 1 + square(yielding * wave_speed); }
  /// False while more effort would only deepen saturation, or the axis is closing in from afar:
  /// whatever integrates the error would wind up.
  bool may_adapt(int axis) const;
  /// `error`, shortened to `farthest` metres so that a distant goal is approached at a steady pace.
  Vec6 bounded_error(double farthest = 1) const;
};

class Controller {
 public:
  virtual ~Controller() = default;

  /// The wrench to ask of the thrusters.
  virtual Vec6 wrench(const Situation& situation) = 0;
  /// Forgets all that it has learned.
  virtual void reset() = 0;
};

using MakeController = std::function<std::unique_ptr<Controller>(const Craft&)>;

/// A row of the table of controllers.
struct ControllerKind {
  std::string_view name;
  /// Declares the gains, which `gains` holds before and after.
  void (*declare)(Fields& f, Value& gains);
  std::unique_ptr<Controller> (*make)(const Value& gains, const Craft& craft);
};

template <class Made, class Gains>
ControllerKind controller_kind(std::string_view name) {
  return {name,
          [](Fields& f, Value& stored) {
            Gains gains;
            from_value(stored, gains);
            gains.declare(f);
            stored = to_value(gains);
          },
          [](const Value& stored, const Craft& craft) -> std::unique_ptr<Controller> {
            Gains gains;
            from_value(stored, gains);
            return std::make_unique<Made>(gains, craft);
          }};
}

/// The default comes first.
std::span<const ControllerKind> all_controllers();

/// A file of gains. Those that it leaves out start from the vehicle's model.
struct ControllerSettings {
  std::string name{all_controllers().front().name};
  Value gains = Value::table();

  std::unique_ptr<Controller> make(const Craft& craft) const;
  void declare(Fields& f);
};

}  // namespace truekeel::pilot
