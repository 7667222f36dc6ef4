#include "truekeel/sim/rover/engine.hpp"

#include <array>
#include <mutex>

#include "truekeel/core/error.hpp"
#include "truekeel/sim/rover/mujoco.hpp"

namespace truekeel::sim::rover {
namespace {

/// Left to itself MuJoCo ends the process on an error, and writes warnings to a file. The plant
/// finds the warnings in their counters.
void throw_on_error(const mjLogMessage* message) {
  if (message->level == mjLOG_ERROR) throw Diverged(std::string("MuJoCo: ") + message->subject);
}

mjModel* compile(const std::string& xml) {
  static std::once_flag once;
  std::call_once(once, [] { mju_setLogHandler(throw_on_error); });
  std::array<char, 500> error{};
  const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(
      mj_parseXMLString(xml.c_str(), nullptr, error.data(), error.size()), mj_deleteSpec);
  mjModel* model = spec ? mj_compile(spec.get(), nullptr) : nullptr;
  if (model != nullptr) return model;
  throw InputError(std::string("rover: MuJoCo cannot build it: ") +
                   (spec ? mjs_getError(spec.get()) : error.data()));
}

}  // namespace

Pose pose_of(const double* position, const double* wxyz) {
  return {Vec3(position), Quat(wxyz[0], wxyz[1], wxyz[2], wxyz[3])};
}

Engine::Engine(const std::string& mjcf)
    : owned_model_(compile(mjcf), mj_deleteModel),
      owned_data_(mj_makeData(owned_model_.get()), mj_deleteData) {}

Pose Engine::hull_pose() const { return pose_of(data->qpos, data->qpos + 3); }

}  // namespace truekeel::sim::rover
