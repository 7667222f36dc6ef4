#include "truekeel/pilot/gains.hpp"

#include <algorithm>

#include "truekeel/core/text.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/pilot/controller.hpp"

namespace truekeel::pilot {
namespace {

bool is_gains_preset(const std::string& name) {
  return std::ranges::any_of(files::presets(), [&](const files::Preset& preset) {
    return preset.kind == "gains" && preset.name == name;
  });
}

// Gains tuned for a preset vehicle also serve the vehicles that have it as their base.
Value tuned_gains(const std::string& controller, Value vehicle) {
  flatten_bases(vehicle, files::load_table);  // Refuses a circle of bases.
  while (const Value* base = vehicle.is(Value::Kind::text) ? &vehicle : vehicle.find("base")) {
    const std::string tuned = base->as_text() + "-" + controller;
    if (is_gains_preset(tuned)) return files::layered(tuned);
    vehicle = files::load_table(*base);
  }
  return Value::table({{"name", controller}});
}

}  // namespace

Value gains_for(const Value& with, const Value& vehicle, Gains gains) {
  const std::string& word = with.as_text();
  const std::vector<std::string> names = names_of(all_controllers());
  if (std::ranges::count(names, word) > 0) {
    return tuned_gains(word, gains == Gains::tuned ? vehicle : Value());
  }
  if (!files::names_file(word) && !is_gains_preset(word)) {
    with.refuse("'" + word + "' is not a controller: choose one of " + join(names) +
                ", or name a file of gains as ./" + word);
  }
  Value file = files::layered(with);
  if (file.find("name") == nullptr) file.refuse("a file of gains needs the controller's 'name'");
  return file;
}

}  // namespace truekeel::pilot
