#include <cmath>

#include "truekeel/commands/simulator.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/pilot/controller.hpp"
#include "truekeel/study/campaign.hpp"

namespace truekeel::commands {

/// What `train --set` may change; defined beside that command.
std::vector<FieldInfo> train_settings();

namespace {

struct Subject {
  std::string_view name;
  std::vector<FieldInfo> (*fields)();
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
      if (!field.key.starts_with(options.under)) continue;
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
