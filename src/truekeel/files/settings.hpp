#pragma once

#include "truekeel/core/fields.hpp"
#include "truekeel/files/io.hpp"
#include "truekeel/files/presets.hpp"
#include "truekeel/files/toml.hpp"

namespace truekeel::files {

/// Throws InputError with the nearest name if there is no such preset.
Preset preset(const Value& name);

/// A word with no dot or slash is a name; anything else is a file's path.
bool names_file(std::string_view word);

/// A preset or a TOML file.
Value load_table(const Value& name);

/// `source` is a table, a preset's name or a path, and `overrides` are laid on top of it. Only the
/// top level's bases are resolved: nested ones wait until they are read.
Value layered(const Value& source, const Value& overrides = Value::table());

/// Reads any declared struct, as in load<Sea>("swell") or load<Vehicle>("rov.toml", overrides).
template <class T>
T load(const Value& source, const Value& overrides = Value::table()) {
  T settings;
  from_value(layered(source, overrides), settings, load_table);
  return settings;
}

template <class T>
void save(const Path& path, const T& settings) {
  write_file(path, toml_text(to_value(settings)));
}

}  // namespace truekeel::files
