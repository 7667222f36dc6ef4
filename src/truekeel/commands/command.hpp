#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "truekeel/core/fields.hpp"
#include "truekeel/core/table.hpp"
#include "truekeel/core/trace.hpp"
#include "truekeel/files/io.hpp"
#include "truekeel/report/page.hpp"
#include "truekeel/study/batch.hpp"

namespace truekeel::commands {

using study::Context;

struct Result {
  Value json = Value::table();     ///< For --json and Python.
  std::vector<Table> tables;       ///< For the terminal.
  std::vector<std::string> lines;  ///< Printed after the tables.
  Trace trace;                     ///< NumPy arrays in Python.
};

/// The tables, then the lines.
std::string plain_text(const Result& result);

/// The command line and the Python functions are both made from these. Each declared option is
/// `--its-key` on the one and a keyword on the other; a `raw` one takes KEY=VALUE or a dictionary.
struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view positional;  ///< The option that is typed without its name, if any.
  std::vector<FieldInfo> (*options)();
  Result (*run)(const Value& options, const Context& context);
};

template <class Options, Result (*Function)(const Options&, const Context&)>
Command make_command(std::string_view name, std::string_view positional, std::string_view summary) {
  return {name, summary, positional, [] { return describe<Options>(); },
          [](const Value& typed, const Context& context) {
            Options options;
            from_value(typed, options);
            return Function(options, context);
          }};
}

std::span<const Command> all_commands();

/// Writes the page, and names it in the result's `report` key and last line.
void write_report(const files::Path& path, const report::Page& page, Result& result);

/// Writes `folder`/settings.toml: the resolved settings under a note of the version and of `how`
/// to repeat the work. Returns the text, for a page's `settings`. A settings.toml that the user
/// wrote is kept, and settings.resolved.toml written beside it.
std::string write_settings(const files::Path& folder, const Value& settings,
                           const std::string& how);

/// "FROM:TO" is FROM up to but not including TO; a lone number is that seed.
std::vector<std::uint64_t> parse_seeds(const std::string& range);

}  // namespace truekeel::commands
