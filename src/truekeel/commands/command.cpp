#include "truekeel/commands/command.hpp"

#include <charconv>
#include <numeric>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/version.hpp"
#include "truekeel/files/toml.hpp"

namespace truekeel::commands {

std::string plain_text(const Result& result) {
  std::string text;
  for (const Table& table : result.tables) text += plain_text(table) + "\n";
  for (const std::string& line : result.lines) text += line + "\n";
  return text;
}

void write_report(const files::Path& path, const report::Page& page, Result& result) {
  files::write_file(path, report::html(page));
  result.json["report"] = path.string();
  result.lines.push_back("Report: " + path.string());
}

std::string write_settings(const files::Path& folder, const Value& settings,
                           const std::string& how) {
  const std::string note = "# Written by truekeel ";
  std::string text = note + std::string(version) + ".\n";
  for (const std::string& line : split(how, '\n')) text += "# " + line + "\n";
  text += files::toml_text(settings);
  const files::Path path = folder / "settings.toml";
  const bool users_own = is_regular_file(path) && !files::read_file(path).starts_with(note);
  files::write_file(users_own ? folder / "settings.resolved.toml" : path, text);
  return text;
}

std::vector<std::uint64_t> parse_seeds(const std::string& range) {
  constexpr std::uint64_t most_seeds = 1'000'000;
  const auto refuse = [&] {
    return InputError("seeds '" + range + "' must be FROM:TO with FROM below TO, as in 0:20, and " +
                      "at most " + std::to_string(most_seeds) + " apart");
  };
  std::vector<std::uint64_t> ends;
  for (const std::string& part : split(range, ':')) {
    const auto [end, error] =
        std::from_chars(part.data(), part.data() + part.size(), ends.emplace_back());
    if (error != std::errc() || *end != '\0') throw refuse();
  }
  if (ends.size() == 1) return ends;
  if (ends.size() != 2 || ends[0] >= ends[1] || ends[1] - ends[0] > most_seeds) throw refuse();
  std::vector<std::uint64_t> seeds(ends[1] - ends[0]);
  std::iota(seeds.begin(), seeds.end(), ends[0]);
  return seeds;
}

}  // namespace truekeel::commands
