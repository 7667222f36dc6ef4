#include "truekeel/commands/rov/pilot_setup.hpp"

#include "truekeel/commands/plug_ins.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/pilot/ardusub_mixer.hpp"
#include "truekeel/pilot/manoeuvre.hpp"
#include "truekeel/urdf/urdf.hpp"

namespace truekeel::commands {
namespace {

using pilot::gains_for;
using sim::rov::Scenario;

// --with comes first, then the scenario's own controller, then its `with`, then the default. Gains
// that the scenario or --set gives are laid on top, unless they are another controller's.
void choose_controller(Value& scenario, const std::string& chosen, pilot::Gains source) {
  const Value* typed = scenario.find("controller");
  Value own = typed != nullptr ? *typed : Value::table();
  if (own.is(Value::Kind::text)) own = gains_for(own, scenario.at("vehicle"), source);
  own = flatten_bases(own, files::load_table);
  const Value* named = own.find("name");
  const Value* label = scenario.find("with");
  if (label != nullptr && label->as_text().empty()) label = nullptr;

  Value with = pilot::all_controllers().front().name;
  if (!chosen.empty()) {
    with = chosen;
    with.origin.place = "--with";
  } else if (named != nullptr || label != nullptr) {
    with = named != nullptr ? *named : *label;
  }
  if (chosen.empty() && label != nullptr && plugged_controller(label->as_text())) return;
  if (plugged_controller(chosen)) {
    scenario["with"] = chosen;
    return;
  }
  Value gains = gains_for(with, scenario.at("vehicle"), source);
  if (named == nullptr || with == *named) {
    if (own.find("kp") != nullptr) gains.erase("stiffness");
    if (own.find("kd") != nullptr) gains.erase("damping");
    gains.merge(own);
  }
  scenario["with"] = short_name(with);
  scenario["controller"] = gains;
}

void warn_of_limits(const Scenario& scenario, const pilot::Craft& craft, const Context& context) {
  if (scenario.pilot.arm_cycle && !scenario.vehicle.arm) {
    context.warn("the vehicle has no arm, so 'arm_cycle' moves nothing");
  }
  for (const int axis : {0, 1, 2, 5}) {
    if (craft.scales.authority(axis) > 0) continue;
    context.warn(
        std::string("the thrusters cannot control ") + pilot::axis_names.at(axis) +
        " both ways, and guidance does not steer to make up for it, so expect large errors");
  }
}

}  // namespace

Scenario rov_scenario(const Choice& choice, const Context& context, pilot::Gains gains) {
  if (!choice.guard.empty()) throw InputError("--guard: an ROV scenario has no guard");
  Value typed = choice.scenario;
  const Value* manoeuvre = typed.find("manoeuvre");
  if (manoeuvre != nullptr && !choice.with.empty()) {
    throw InputError("--with: this scenario flies its 'manoeuvre' in place of a controller");
  }
  if (manoeuvre == nullptr && typed.find("vehicle") != nullptr) {
    choose_controller(typed, choice.with, gains);
  }
  auto scenario = files::load<Scenario>(typed);
  urdf::resolve(scenario.vehicle);
  if (scenario.model) urdf::resolve(*scenario.model);

  // Making the parts refuses whatever does not suit the vehicle, before any run starts.
  const pilot::Pilot trial(scenario.pilot, scenario.believed(), scenario.sea.density);
  if (scenario.mixer == Scenario::Mixer::ardusub) {
    const pilot::ArduSubMixer mixer(scenario.believed());
  }
  warn_of_limits(scenario, trial.craft(), context);
  return scenario;
}

pilot::Pilot make_pilot(const Choice& choice) {
  const Scenario scenario = rov_scenario(choice);
  pilot::Pilot made(scenario.pilot, scenario.believed(), scenario.sea.density,
                    scenario.manoeuvre ? pilot::manoeuvre(*scenario.manoeuvre)
                                       : plugged_controller(scenario.with));
  made.reset(scenario.start.value_or(scenario.pilot.path.waypoints.front()).p_W.head<2>());
  return made;
}

}  // namespace truekeel::commands
