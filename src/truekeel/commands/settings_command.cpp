#include <algorithm>
#include <cmath>

#include "truekeel/commands/guard/train_settings.hpp"
#include "truekeel/commands/rov/reproduce_rov.hpp"
#include "truekeel/commands/rover/reproduce_rover.hpp"
#include "truekeel/commands/simulator.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/live/ardusub/settings.hpp"
#include "truekeel/pilot/controller.hpp"
#include "truekeel/sim/rov/sitl.hpp"
#include "truekeel/study/campaign.hpp"
#include "truekeel/study/log_navigation.hpp"

namespace truekeel::commands {
namespace {

struct Subject {
  std::string_view name;
  std::vector<FieldInfo> (*fields)();
  /// Tables whose keys an earlier subject has too, which a list of all subjects leaves out.
  std::vector<std::string> repeated;
};

std::vector<FieldInfo> gains() {
  std::vector<FieldInfo> all;
  for (const pilot::ControllerKind& kind : pilot::all_controllers()) {
    for (FieldInfo& field : describe(pilot::ControllerSettings{std::string(kind.name)})) {
      if (field.key == "name") continue;
      field.key.insert(0, std::string(kind.name) + ": ");
      all.push_back(std::move(field));
    }
  }
  return all;
}

std::vector<Subject> subjects() {
  std::vector<Subject> all;
  for (const Simulator& simulator : all_simulators())
    all.push_back({simulator.task.name, simulator.settings});
  all.push_back({"gains", gains});
  all.push_back({"train", train_settings});
  all.push_back({"campaign", [] { return describe<study::Campaign>(); }});
  all.push_back({"navigate",
                 [] { return describe<study::LogNavigationSettings>(); },
                 {"vehicle", "sensors", "navigator"}});
  all.push_back({"ardusub",
                 [] { return describe<live::CompanionSettings>(); },
                 {"vehicle", "pilot.controller", "pilot.navigator"}});
  all.push_back(
      {"sitl", [] { return describe<sim::rov::SitlSettings>(); }, {"vehicle", "sea", "faults"}});
  all.push_back({"reproduce-rov", reproduce_rov_settings});
  all.push_back({"reproduce-rover", reproduce_rover_settings, {"training"}});
  return all;
}

struct Options {
  std::string subject;
  std::string under;

  void declare(Fields& f) {
    f.choice("subject", subject, names_of(subjects()), "Whose settings to list; by default all");
    f.text("under", under, "Only the keys that start with this");
  }
};

std::string allowed(const FieldInfo& field) {
  const auto bound = [](double limit) { return std::abs(limit) < 2e9 ? rounded_text(limit) : ""; };
  const std::string low = bound(field.range.low);
  const std::string high = bound(field.range.high);
  if (!low.empty() && !high.empty()) return low + " to " + high;
  if (!low.empty()) return "from " + low;
  return high.empty() ? join(field.choices) : "up to " + high;
}

Result settings(const Options& options, const Context& /*context*/) {
  Result result;
  for (const Subject& subject : subjects()) {
    if (!options.subject.empty() && subject.name != options.subject) continue;
    Table table{std::string(subject.name), {"Key", "Default", "Unit", "Allowed", "Meaning"}};
    Value& listed = result.json[subject.name] = Value::list();
    for (const FieldInfo& field : subject.fields()) {
      const auto holds_it = [&](const std::string& name) {
        return field.key.starts_with(name + ".");
      };
      if (!field.key.starts_with(options.under)) continue;
      if (options.subject.empty() && std::ranges::any_of(subject.repeated, holds_it)) continue;
      const bool has_default =
          field.type != FieldInfo::Type::table && !field.value.is(Value::Kind::none);
      table.rows.push_back({field.key, has_default ? cell_text(field.value) : "", field.unit,
                            allowed(field), field.help});
      listed.push(field_value(field));
    }
    result.tables.push_back(std::move(table));
  }
  return result;
}

}  // namespace

Command settings_command() {
  return make_command<Options, settings>("settings", "subject",
                                         "List every setting with its unit, range and meaning");
}

}  // namespace truekeel::commands
