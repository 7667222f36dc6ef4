#include "truekeel/commands/rov/reproduce_rov.hpp"
#include "truekeel/commands/rover/reproduce_rover.hpp"

namespace truekeel::commands {
namespace {

struct Options {
  std::string paper;
  std::string out;
  Value set;

  void declare(Fields& f) {
    f.required({"paper"});
    f.choice("paper", paper, {"rov", "rover"}, "Whose experiments to repeat");
    f.path("out", out, "Folder for report.html; by default under out/");
    f.raw("set", set, "Change a setting, as in seeds=0:20");
  }
};

Result reproduce(const Options& options, const Context& context) {
  const files::Path out = options.out.empty() ? "out/reproduce-" + options.paper : options.out;
  return (options.paper == "rov" ? reproduce_rov : reproduce_rover)(options.set, out, context);
}

}  // namespace

Command reproduce_command() {
  return make_command<Options, reproduce>("reproduce", "paper",
                                          "Repeat a paper's experiments, in one report");
}

}  // namespace truekeel::commands
