#include "terminal/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/version.hpp"
#include "truekeel/files/toml.hpp"

namespace truekeel::terminal {
namespace {

using Type = FieldInfo::Type;

std::string option_name(const Usage& usage, const FieldInfo& field) {
  if (field.key == usage.positional) return field.key;
  std::string name = "--" + field.key;
  std::ranges::replace(name, '_', '-');
  return name;
}

void add_options(CLI::App& app, const Usage& usage) {
  for (const FieldInfo& field : usage.options) {
    const std::string name = option_name(usage, field);
    const std::string help = help_text(field);
    if (field.type == Type::flag) {
      app.add_flag(field.value.as_flag() ? name + ",!--no-" + name.substr(2) : name, help);
      continue;
    }
    CLI::Option* option = app.add_option(name, CLI::callback_t(), help);
    option->type_name(field.type == Type::raw       ? "KEY=VALUE"
                      : field.type == Type::path    ? "PATH"
                      : field.type == Type::integer ? "N"
                      : field.type == Type::number  ? "NUMBER"
                                                    : "TEXT");
    if (field.type == Type::texts || field.type == Type::raw) option->take_all();
    if (field.type == Type::texts && field.key == usage.positional) {
      option->expected(1, -1)->allow_extra_args();
    }
  }
}

Value assignments(const std::vector<std::string>& words, const std::string& place) {
  Value table = Value::table();
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) {
      throw InputError(place + ": '" + word + "' must have the form KEY=VALUE");
    }
    table.set(CLI::detail::trim_copy(word.substr(0, equals)),
              files::parse_word(CLI::detail::trim_copy(word.substr(equals + 1)), place));
  }
  return table;
}

Value typed_options(const CLI::App& app, const Usage& usage) {
  Value options = Value::table();
  for (const FieldInfo& field : usage.options) {
    const std::string name = option_name(usage, field);
    const CLI::Option& option = *app.get_option(name);
    if (option.empty()) continue;
    const std::vector<std::string>& words = option.results();
    Value& value = options[field.key];
    if (field.type == Type::flag) {
      value = option.as<bool>();
    } else if (field.type == Type::raw) {
      value = assignments(words, name);
    } else if (field.type == Type::texts) {
      // Paths may hold commas, so only named lists are split.
      value = Value::list(field.key == usage.positional ? words : split(join(words, ","), ','));
    } else if (field.type == Type::text || field.type == Type::path) {
      value = words.back();
    } else {
      value = files::parse_word(words.back(), name);
      if (field.type == Type::numbers && value.is_numeric()) value = Value::list(std::array{value});
    }
    value.origin.place = name;
  }
  return options;
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, char** argv, const Usage& program,
                                         std::span<const Usage> commands) {
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", program.name + " " + std::string(version));
  app.require_subcommand(0, 1);
  add_options(app, program);
  for (const Usage& usage : commands)
    add_options(*app.add_subcommand(usage.name, usage.summary), usage);
  const std::vector<std::string> names = names_of(commands);
  if (!names.empty() && argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    throw InputError("there is no command '" + std::string(argv[1]) + "'; the nearest is '" +
                     nearest(argv[1], names) + "'");
  }
  try {
    app.parse(argc, argv);
    if (commands.empty()) return Arguments{0, typed_options(app, program)};
    for (std::size_t i = 0; i < commands.size(); ++i) {
      const CLI::App& command = *app.get_subcommand(names[i]);
      if (command.parsed()) return Arguments{i, typed_options(command, commands[i])};
    }
    throw InputError("name a command: " + join(names) + ". --help describes them");
  } catch (const CLI::Success& answer) {
    app.exit(answer);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; --help lists the options");
  }
}

}  // namespace truekeel::terminal
