#include <iostream>

#include "terminal/arguments.hpp"
#include "terminal/program.hpp"
#include "truekeel/commands/command.hpp"
#include "truekeel/files/json.hpp"

namespace truekeel {
namespace {

struct CommonOptions {
  int jobs = 0;
  bool json = false;

  void declare(Fields& f) {
    f.integer("jobs", jobs, "", {0, 1024}, "Threads to use; 0 is one per core");
    f.flag("json", json, "Print one JSON object and nothing else");
  }
};

std::vector<terminal::Usage> usages() {
  std::vector<terminal::Usage> all;
  for (const commands::Command& command : commands::all_commands()) {
    std::vector<FieldInfo> options = command.options();
    for (FieldInfo& common : describe<CommonOptions>()) options.push_back(std::move(common));
    all.push_back({std::string(command.name), std::string(command.summary),
                   std::string(command.positional), std::move(options)});
  }
  return all;
}

CommonOptions take_common(Value& options) {
  Value typed = Value::table();
  for (const FieldInfo& field : describe<CommonOptions>()) {
    typed[field.key] = options[field.key];
    options.erase(field.key);
  }
  CommonOptions common;
  from_value(typed, common);
  return common;
}

void run(int argc, char** argv) {
  const terminal::Usage program{"truekeel", "Keeps field robots on course and upright."};
  auto arguments = terminal::parse_arguments(argc, argv, program, usages());
  if (!arguments) return;
  const CommonOptions common = take_common(arguments->options);
  const commands::Context context{.jobs = common.jobs,
                                  .on_progress = terminal::show_progress,
                                  .on_warning = terminal::show_warning,
                                  .is_cancelled = terminal::interrupted};
  const commands::Result result =
      commands::all_commands()[arguments->command].run(arguments->options, context);
  terminal::clear_progress();
  std::cout << (common.json ? files::json_text(result.json) + '\n' : plain_text(result));
}

}  // namespace
}  // namespace truekeel

int main(int argc, char** argv) {
  return truekeel::terminal::run_program("truekeel", [&] { truekeel::run(argc, argv); });
}
