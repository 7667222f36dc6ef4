// pool_probe VEHICLE RUN: the roll and pitch of a drifting vehicle whose arm follows a record.
// The run has the first rpy, a step, and the joints' positions after each step.

#include <cstdio>

#include "truekeel/files/json.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/sim/rov/plant.hpp"

using namespace truekeel;

namespace {

marine::Joints numbers(const Value& list) {
  marine::Joints values(list.items().size());
  for (int i = 0; i < values.size(); ++i) values[i] = list.items()[i].as_number();
  return values;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const auto vehicle = files::load<marine::Vehicle>(arguments[1]);
  const Value run = files::parse_json(files::read_file(arguments[2]), arguments[2]);
  const std::vector<Value>& joints = run.at("joints").items();
  const double step = run.at("step").as_number();
  sim::rov::Plant plant(vehicle, {.density = 997}, 0,
                        {{0, 0, 100}, numbers(run.at("rpy")), numbers(joints[0])});

  Value tilts = Value::list();
  for (std::size_t i = 0; i < joints.size(); ++i) {
    tilts.push(Value::list(Vec2(rpy_from_rotation(plant.truth().body.R_WB).head<2>())));
    auto reference = marine::JointState::at_rest(numbers(joints[i]));
    reference.velocity =
        (numbers(joints[std::min(i + 1, joints.size() - 1)]) - reference.position) / step;
    plant.step(marine::Thrusts::Zero(plant.model().propulsion.count()), reference, step);
  }
  std::puts(files::json_text(tilts).c_str());
}
