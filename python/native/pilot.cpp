#include "truekeel/pilot/pilot.hpp"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "module.hpp"
#include "shared_object.hpp"
#include "truekeel/commands/plug_ins.hpp"
#include "truekeel/commands/rov/pilot_setup.hpp"
#include "truekeel/core/error.hpp"

namespace truekeel::python {
namespace {

using namespace nb::literals;
using namespace pilot;

class PythonController : public Controller {
 public:
  PythonController(SharedObject make, const Craft& craft)
      : make_(std::move(make)), scales_(craft.scales) {
    PythonController::reset();
  }

  Vec6 wrench(const Situation& situation) override {
    const nb::gil_scoped_acquire gil;
    const nb::object asked = controller_->attr("wrench")(nb::cast(situation, nb::rv_policy::copy));
    Vec6 wrench;
    if (!read_numbers(asked, wrench.data(), 6))
      throw InputError("a controller's wrench must be six numbers");
    return wrench;
  }

  void reset() override {
    const nb::gil_scoped_acquire gil;
    controller_ = share((*make_)(nb::cast(scales_, nb::rv_policy::copy)));
  }

 private:
  SharedObject make_;
  AxisScales scales_;
  SharedObject controller_;
};

DvlSample dvl_sample(Nanos time, const Vec3& velocity, std::string_view track) {
  if (track == "bottom") return {time, velocity, DvlSample::Track::bottom};
  if (track == "water") return {time, velocity, DvlSample::Track::water};
  if (track == "lost") return {time, velocity, DvlSample::Track::lost};
  throw InputError("'track' must be bottom, water or lost");
}

JointSample joint_sample(Nanos time, const std::vector<double>& position,
                         const std::vector<double>& velocity) {
  if (position.size() != velocity.size() || position.size() > JointSample::capacity) {
    throw InputError("give a position and a velocity for each of at most " +
                     std::to_string(JointSample::capacity) + " joints");
  }
  JointSample sample{time, position.size()};
  std::ranges::copy(position, sample.position.begin());
  std::ranges::copy(velocity, sample.velocity.begin());
  return sample;
}

/// Binds a sample's class, and `Pilot.push` for it.
template <class Sample>
nb::class_<Sample> bind_sample(nb::module_& module, nb::class_<Pilot>& pilot, const char* name,
                               const char* help) {
  nb::class_<Sample> bound(module, name, help);
  pilot.def("push", [](Pilot& self, const Sample& sample) { self.push(sample); }, "sample"_a);
  return bound;
}

void bind_samples(nb::module_& m, nb::class_<Pilot>& pilot) {
  bind_sample<DvlSample>(
      m, pilot, "DvlSample",
      "Velocity (m/s) in the DVL's axes; it tracks 'bottom' or 'water', or is 'lost'.")
      .def(nb::new_(&dvl_sample), "time_ns"_a, "velocity"_a, "track"_a = "bottom");
  bind_sample<AttitudeSample>(m, pilot, "AttitudeSample", "Roll, pitch and yaw (rad).")
      .def(nb::init<Nanos, Vec3>(), "time_ns"_a, "rpy"_a);
  bind_sample<DepthSample>(m, pilot, "DepthSample", "Depth (m), positive downwards.")
      .def(nb::init<Nanos, double>(), "time_ns"_a, "depth"_a);
  bind_sample<GyroSample>(m, pilot, "GyroSample", "Angular rate (rad/s) in body axes.")
      .def(nb::init<Nanos, Vec3>(), "time_ns"_a, "rate"_a);
  bind_sample<AccelerometerSample>(m, pilot, "AccelerometerSample",
                                   "Specific force in body axes: (0, 0, -g) at rest.")
      .def(nb::init<Nanos, Vec3>(), "time_ns"_a, "force"_a);
  bind_sample<FixSample>(m, pilot, "FixSample", "An acoustic fix: north and east (m).")
      .def(nb::init<Nanos, Vec2>(), "time_ns"_a, "position"_a);
  bind_sample<CurrentSample>(m, pilot, "CurrentSample", "The current: north and east (m/s).")
      .def(nb::init<Nanos, Vec2>(), "time_ns"_a, "current"_a);
  bind_sample<JointSample>(m, pilot, "JointSample",
                           "The angles (rad) and rates (rad/s) of an ROV's arm.")
      .def(nb::new_(&joint_sample), "time_ns"_a, "position"_a, "velocity"_a);
}

void bind_situation(nb::module_& module) {
  nb::class_<Estimate>(module, "Estimate",
                       "Where the navigator puts the vehicle, in north-east-down.")
      .def_ro("position", &Estimate::p_W)
      .def_ro("rpy", &Estimate::rpy)
      .def_ro("velocity", &Estimate::nu, "Linear and angular, in body axes.")
      .def_ro("current", &Estimate::current_W)
      .def_prop_ro("position_sd",
                   [](const Estimate& e) { return Vec3(e.p_covariance.diagonal().cwiseSqrt()); });
  nb::class_<Reference>(module, "Reference", "Where the vehicle should be, in north-east-down.")
      .def_ro("position", &Reference::p_W)
      .def_ro("velocity", &Reference::v_W)
      .def_ro("acceleration", &Reference::a_W)
      .def_ro("yaw", &Reference::yaw)
      .def_ro("yaw_rate", &Reference::yaw_rate);
  nb::class_<AxisScales>(module, "AxisScales",
                         "The size of each of the vehicle's six axes, to scale gains by.")
      .def_ro("inertia", &AxisScales::inertia, "With added mass.")
      .def_ro("frequency", &AxisScales::frequency, "1 over the lags and delays round the loop.")
      .def_ro("authority", &AxisScales::authority, "The most that the thrusters give both ways.");
  nb::class_<Situation>(module, "Situation",
                        "What a controller knows at one step. Six-vectors are in body axes.")
      .def_ro("time", &Situation::time)
      .def_ro("dt", &Situation::dt)
      .def_ro("estimate", &Situation::estimate)
      .def_ro("reference", &Situation::reference)
      .def_ro("error", &Situation::error, "Reference less estimate.")
      .def_ro("error_rate", &Situation::error_rate)
      .def_ro("shortfall", &Situation::shortfall,
              "What the last wrench asked beyond the thrusters' reach.")
      .def_prop_ro("feed_forward", &Situation::feed_forward,
                   "What cancels the modelled tether and arm.");
}

}  // namespace

void bind_pilot(nb::module_& module) {
  bind_situation(module);
  nb::class_<Output>(module, "Output", "The pilot's command.")
      .def_prop_ro("status", [](const Output& o) { return status_name(o.status); })
      .def_prop_ro("in_control", &Output::in_control, "If false, send no thrust.")
      .def_ro("wrench", &Output::wrench, "In body axes.")
      .def_ro("shortfall", &Output::shortfall)
      .def_prop_ro(
          "thrusts", [](const Output& o) { return new_array(o.thrusts.data(), o.thrusts.size()); },
          nb::sig("def thrusts(self, /) -> numpy.typing.NDArray[numpy.float64]"), "Newtons.");

  nb::class_<Pilot> pilot(
      module, "Pilot", "The pilot that `simulate` would fly in this scenario, one step at a time.");
  pilot
      .def(
          "__init__",
          [](Pilot* self, const Value& scenario, const Value& with, const Value& set) {
            new (self) Pilot(commands::make_pilot(commands::choose(scenario, set, with.as_text())));
          },
          "scenario"_a, "with_"_a = "", "set"_a.none() = nb::none())
      .def("step", &Pilot::step, "now_ns"_a, nb::rv_policy::copy,
           "Call at the pilot's rate, on the samples' clock.")
      .def("reset", &Pilot::reset, "start"_a = nb::make_tuple(0, 0),
           "As new, from this north and east.")
      .def("hold_here", &Pilot::hold_here, "Comes smoothly to rest and stays there.")
      .def("nudge", &Pilot::nudge, "forward_right_down"_a, "turn"_a = 0, "Moves the point held.")
      .def("release", &Pilot::release, "Navigates on, but gives no thrust.")
      .def("set_thruster_working", &Pilot::set_thruster_working, "thruster"_a, "working"_a)
      .def_prop_ro("estimate", &Pilot::estimate, nb::rv_policy::copy);
  bind_samples(module, pilot);

  module.def("add_controller", [](const std::string& name, nb::callable make) {
    commands::add_controller(name, [shared = share(std::move(make))](const Craft& craft) {
      return std::make_unique<PythonController>(shared, craft);
    });
  });
}

}  // namespace truekeel::python
