#include "truekeel/files/settings.hpp"

#include <algorithm>

#include "truekeel/core/text.hpp"

namespace truekeel::files {
namespace {

constexpr std::size_t largest_settings_file = std::size_t{4} << 20;

}  // namespace

Preset preset(const Value& name) {
  const std::string& word = name.as_text();
  const auto found = std::ranges::find(presets(), word, &Preset::name);
  if (found != presets().end()) return *found;
  name.refuse("there is no preset '" + word + "'; the nearest is '" +
              nearest(word, names_of(presets())) + "'. Name a file as ./" + word);
}

bool names_file(std::string_view word) {
  return word.find_first_of("./") != std::string_view::npos;
}

Value load_table(const Value& name) {
  const std::string& word = name.as_text();
  if (!names_file(word)) {
    return parse_toml(preset(name).text, {"preset " + word, ""});
  }
  const Path path = Path(name.origin.folder) / word;
  return parse_toml(read_file(path, largest_settings_file), {path, absolute(path).parent_path()});
}

Value layered(const Value& source, const Value& overrides) {
  Value table = flatten_bases(source, load_table);
  table.merge(dotted_keys_nested(overrides));
  return table;
}

}  // namespace truekeel::files
