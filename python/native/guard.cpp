#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string_view.h>

#include "module.hpp"
#include "shared_object.hpp"
#include "truekeel/commands/plug_ins.hpp"

namespace truekeel::python {
namespace {

using namespace nb::literals;
using namespace guard;

class PythonDetector : public Detector {
 public:
  PythonDetector(SharedObject make, SharedObject detector)
      : make_(std::move(make)), detector_(std::move(detector)) {}
  explicit PythonDetector(SharedObject make) : make_(std::move(make)) { PythonDetector::restart(); }

  Score update(const Observation& now) override {
    const nb::gil_scoped_acquire gil;
    return {
        nb::cast<double>(nb::float_(detector_->attr("score")(nb::cast(now, nb::rv_policy::copy))))};
  }

  void restart() override {
    const nb::gil_scoped_acquire gil;
    detector_ = share((*make_)());
  }

  std::unique_ptr<Detector> clone() const override {
    const nb::gil_scoped_acquire gil;
    return std::make_unique<PythonDetector>(
        make_, share(nb::module_::import_("copy").attr("deepcopy")(*detector_)));
  }

 private:
  SharedObject make_;
  SharedObject detector_;
};

void bind_samples(nb::module_& module) {
  nb::class_<ImuSample>(module, "ImuSample", "Angular rate (rad/s) and specific force (m/s^2).")
      .def(nb::init<Nanos, Vec3, Vec3>(), "stamp_ns"_a, "gyro"_a, "accel"_a)
      .def_ro("stamp_ns", &ImuSample::stamp)
      .def_ro("gyro", &ImuSample::gyro)
      .def_ro("accel", &ImuSample::accel);
  nb::class_<RangeSample>(module, "RangeSample",
                          "One beam's reading (m); infinity is nothing in reach.")
      .def(nb::init<std::size_t, double>(), "beam"_a, "range"_a);
  nb::class_<JointSample>(module, "RoverJointSample",
                          "The angle (rad) of one joint of a rover's arm.")
      .def(nb::init<std::size_t, double>(), "joint"_a, "angle"_a);
  nb::class_<Velocity>(module, "Velocity", "A command to a rover's base, in m/s and rad/s.")
      .def(nb::init<double, double, double>(), "forward"_a = 0, "turn"_a = 0, "left"_a = 0)
      .def_ro("forward", &Velocity::forward)
      .def_ro("turn", &Velocity::turn)
      .def_ro("left", &Velocity::left);
  nb::class_<Observation>(module, "Observation",
                          "What a detector sees at one tick; x forward, y left, z up.")
      .def_ro("imu", &Observation::imu)
      .def_ro("dt", &Observation::dt)
      .def_ro("up", &Observation::up, "A unit vector against gravity.")
      .def_ro("roll", &Observation::roll, "Positive with the left side up.")
      .def_ro("pitch", &Observation::pitch, "Positive with the nose up.")
      .def_ro("settled", &Observation::settled, "Whether the attitude can be trusted yet.")
      .def_ro("roughness", &Observation::roughness, "Recent vibration (m/s^2).")
      .def_ro("speed", &Observation::speed, "Forward, as last commanded; NaN if unknown.")
      .def_ro("ranges", &Observation::ranges, "NaN unless read since the tick before.");
}

std::map<std::string, double> scores(const Guard& guard) {
  std::map<std::string, double> by_name;
  for (const Guard::Watch& watch : guard.watches())
    by_name[watch.threshold.detector] = watch.score.value;
  return by_name;
}

}  // namespace

void bind_guard(nb::module_& module) {
  bind_samples(module);
  nb::class_<Verdict>(module, "Verdict", "What the guard allows, and why.")
      .def_prop_ro(
          "level", [](const Verdict& v) { return level_text(v.level); },
          "'clear', 'slow' or 'stop'.")
      .def_prop_ro("reason", [](const Verdict& v) { return reason_text(v.reason); })
      .def_ro("margin", &Verdict::margin, "The angle (rad) left before a stop on the nearest edge.")
      .def_ro("speed_limit", &Verdict::speed_limit, "In m/s; infinite when clear.")
      .def("__repr__", [](const Verdict& v) {
        return "<Verdict " + std::string(level_text(v.level)) + ": " +
               std::string(reason_text(v.reason)) + ">";
      });

  nb::class_<Guard>(
      module, "Guard",
      "Watches a rover's IMU. Each cycle: push what has come, step, then gate the command.")
      .def(
          "__init__",
          [](Guard* self, const std::filesystem::path& file, const std::string& with) {
            new (self) Guard(commands::make_guard(load_model(file), with));
          },
          "file"_a, "with_"_a = "combined")
      .def("push", nb::overload_cast<const ImuSample&>(&Guard::push), "sample"_a,
           "In the sensor's own axes.")
      .def("push", nb::overload_cast<const RangeSample&>(&Guard::push), "sample"_a)
      .def("push", nb::overload_cast<const JointSample&>(&Guard::push), "sample"_a)
      .def("push", nb::overload_cast<const Velocity&>(&Guard::push), "sample"_a,
           "What was sent to the base, where `gate` is not used.")
      .def("step", &Guard::step, "now_ns"_a, nb::rv_policy::copy,
           "The time is on any steady clock.")
      .def("gate", &Guard::gate, "command"_a,
           "What may be sent to the base in place of the command.")
      .def("reset", &Guard::reset,
           "Releases a stop. If its cause remains, the stop returns at once.")
      .def("allow_recovery", &Guard::allow_recovery,
           "Lets commands that lead away from the danger pass at a crawl.")
      .def_prop_ro("observation", &Guard::observation, nb::rv_policy::copy)
      .def_prop_ro("scores", scores, "Each detector's last score.");

  module.def("add_detector", [](const std::string& name, nb::callable make, double threshold) {
    commands::add_detector(
        name,
        [shared = share(std::move(make))] { return std::make_unique<PythonDetector>(shared); },
        threshold);
  });
}

}  // namespace truekeel::python
