#include "truekeel/sim/rover/reference_plant.hpp"

#include "truekeel/sim/rover/mjcf.hpp"
#include "truekeel/sim/rover/mujoco.hpp"

namespace truekeel::sim::rover {

ReferencePlant::ReferencePlant(const Plant& plant, double length)
    : parts_(plant.parts()),
      engine_(scene_mjcf(parts_, plant.engine().model->opt.timestep,
                         -plant.engine().model->opt.gravity[2], plant.terrain(), length)) {
  std::copy_n(plant.engine().data->qpos, engine_.model->nq, engine_.data->qpos);
  std::copy_n(plant.engine().data->qvel, engine_.model->nv, engine_.data->qvel);
  for (int part = 0; part < std::ssize(parts_.all); ++part) {
    targets_.push_back(engine_.data->qpos[position_index(part)]);
  }
  for (int i = 0; i < 4; ++i) targets_[parts_.wheels[i]] = plant.wheel_targets()[i];
}

void ReferencePlant::step(const std::array<double, 2>& wheel_rates) {
  const double step = engine_.model->opt.timestep;
  for (long substep = std::lround(sample_period / step); substep > 0; --substep) {
    double* control = engine_.data->ctrl;
    for (std::size_t i = 0; i < parts_.wheels.size(); ++i) {
      const int part = parts_.wheels[i];
      const Servo& servo = *parts_.all[part].servo;
      const double rate = wheel_rates[i % 2];
      targets_[part] =
          wheel_target(targets_[part] + rate * step, engine_.data->qpos[position_index(part)]);
      *control++ = targets_[part] + rate * servo.damping / servo.stiffness;
    }
    for (const int part : parts_.arm) *control++ = targets_[part];
    mj_step(engine_.model, engine_.data);
  }
}

}  // namespace truekeel::sim::rover
