#include "truekeel/commands/command.hpp"
#include "truekeel/files/settings.hpp"

namespace truekeel::commands {
namespace {

struct Options {
  std::string name;

  void declare(Fields& f) {
    f.text("name", name, "The preset to print; without it, all are listed");
  }
};

std::string_view summary(const files::Preset& preset) {
  const std::string_view line = preset.text.substr(0, preset.text.find('\n'));
  return line.starts_with("# ") ? line.substr(2) : "";
}

Result presets(const Options& options, const Context& /*context*/) {
  Result result;
  if (!options.name.empty()) {
    const files::Preset preset = files::preset(options.name);
    result.json = Value::table({{"kind", preset.kind},
                                {"name", preset.name},
                                {"text", preset.text},
                                {"settings", files::layered(options.name)}});
    result.lines.emplace_back(preset.text.substr(0, preset.text.find_last_not_of('\n') + 1));
    return result;
  }
  Table table{"", {"Kind", "Name", "What it is"}, {}};
  for (const files::Preset& preset : files::presets()) {
    table.rows.push_back({preset.kind, preset.name, summary(preset)});
    result.json["presets"].push(
        Value::table({{"kind", preset.kind}, {"name", preset.name}, {"summary", summary(preset)}}));
  }
  result.tables.push_back(std::move(table));
  return result;
}

}  // namespace

Command presets_command() {
  return make_command<Options, presets>("presets", "name",
                                        "List the presets, or print one to start a file from");
}

}  // namespace truekeel::commands
