// arm_probe VEHICLE CASES: in a vacuum, the wrench and joint efforts that give each case's motion.
// A case has the hull's rpy, nu and nu_dot, and the joints' q, q_dot and q_ddot.

#include <cstdio>

#include "truekeel/files/json.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/urdf/urdf.hpp"

using namespace truekeel;

int main(int count, char** arguments) {
  if (count != 3) return 2;
  auto vehicle = files::load<marine::Vehicle>(arguments[1]);
  urdf::resolve(vehicle);
  const marine::Model model(vehicle, 0);
  const Value cases = files::parse_json(files::read_file(arguments[2]), arguments[2]);

  Value results = Value::list();
  for (const Value& each : cases.items()) {
    const auto vector = [&](const char* key) {
      VecX values(each.at(key).items().size());
      for (int i = 0; i < values.size(); ++i) values[i] = each.at(key).items()[i].as_number();
      return values;
    };
    const Mat3 R_WB = rotation_from_rpy(vector("rpy"));
    const Vec6 nu = vector("nu"), nu_dot = vector("nu_dot");
    const marine::JointState joints{vector("q"), vector("q_dot"), vector("q_ddot")};
    const Vec6 wrench = model.mass_matrix(joints.position) * nu_dot - model.hull.wrench(R_WB, nu) -
                        model.arm_wrench(R_WB, nu, joints);
    Value row = Value::list(wrench);
    for (const double effort : model.arm->efforts(model.arm->posture(joints), R_WB, nu, nu_dot))
      row.push(effort);
    results.push(row);
  }
  std::puts(files::json_text(results).c_str());
}
