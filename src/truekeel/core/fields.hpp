#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "truekeel/core/value.hpp"

// A setting is declared once, beside its struct:
//
//   struct Current {
//     double speed = 0.1;
//     double heading = 0;
//     void declare(Fields& f) {
//       f.number("speed", speed, "m/s", {0, 5}, "Speed at the surface");
//       f.number("heading_deg", heading, "deg", {-360, 360}, "Direction it flows towards");
//     }
//   };
//
// Reading, writing, validation, command options, search spaces and the reference all run that one
// function. A unit that starts with "deg" is typed in degrees and stored in radians.
namespace truekeel {

/// Inclusive, in the unit that the user types. NaN and infinity are always refused.
struct Range {
  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::max();
  bool searched = false;
};

/// A range that the tuner may search.
constexpr Range searched(double low, double high) { return {low, high, true}; }

struct FieldInfo {
  enum class Type : std::uint8_t { flag, integer, number, numbers, text, texts, path, table, raw };

  std::string key;  ///< Dotted; "N" stands for a list's index.
  Type type;
  std::string unit;
  Range range;
  std::string help;
  std::vector<std::string> choices;
  Value value;  ///< What the struct held, as the user would type it.
};

/// The help, then the choices, the unit and the default.
std::string help_text(const FieldInfo& field);

/// All of it as a table, for scripts.
Value field_value(const FieldInfo& field);

/// Gives the table that a preset's name or a file's path stands for.
using Loader = Value (*)(const Value& name);

class Fields {
 public:
  using Text = std::string_view;
  using Declare = std::function<void(Fields&)>;

  void flag(Text key, bool& value, Text help);
  void integer(Text key, int& value, Text unit, Range range, Text help);
  void integer(Text key, std::int64_t& value, Text unit, Range range, Text help);
  void number(Text key, double& value, Text unit, Range range, Text help);
  /// A number that may be left out.
  void number(Text key, std::optional<double>& value, Text unit, Range range, Text help);
  /// A list of any length.
  void numbers(Text key, std::vector<double>& values, Text unit, Range range, Text help);
  /// A list of fixed length: an Eigen vector or a std::array.
  template <class Vector>
  void numbers(Text key, Vector& values, Text unit, Range range, Text help) {
    fixed_numbers(key, {values.data(), static_cast<std::size_t>(values.size())}, unit, range, help);
  }
  void text(Text key, std::string& value, Text help);
  void texts(Text key, std::vector<std::string>& values, Text help);
  /// A file's path; a relative one starts from the file that names it.
  void path(Text key, std::string& value, Text help);
  /// One of `names`.
  void choice(Text key, std::string& value, const std::vector<std::string>& names, Text help);
  /// An enum whose values count from zero in the order of `names`.
  template <class Enum>
  void choice(Text key, Enum& value, const std::vector<std::string>& names, Text help) {
    value = static_cast<Enum>(choice_index(key, static_cast<std::size_t>(value), names, help));
  }
  /// Settings to load later: a preset's name, a file's path or, from Python, a table.
  void source(Text key, Value& value, Text help);
  void sources(Text key, std::vector<Value>& values, Text help);
  /// Anything, checked later by whoever reads it.
  void raw(Text key, Value& value, Text help);

  /// A nested struct. Users may give a preset or file in its place, or name one as its `base`.
  template <class T>
  void table(Text key, T& value, Text help) {
    group(key, help, [&](Fields& inner) { value.declare(inner); });
  }
  /// A nested struct that may be left out or set to "none".
  template <class T>
  void table(Text key, std::optional<T>& value, Text help) {
    if (!is_present(key, value.has_value())) return value.reset();
    table(key, value ? *value : value.emplace(), help);
  }
  /// A list of structs.
  template <class T>
  void tables(Text key, std::vector<T>& values, Text help) {
    values.resize(list_length(key, values.size(), help));
    each_item(key, values.size(), [&](Fields& inner, std::size_t i) { values[i].declare(inner); });
  }
  /// A nested table that has no struct of its own.
  void group(Text key, Text help, const Declare& declare);

  /// Refuses a table that lacks any of these keys: no default would be right.
  void required(std::initializer_list<Text> keys);
  /// Refuses the value of `key`, declared above, unless `holds`. `rule` follows the key's name.
  void require(bool holds, Text key, Text rule) const;
  /// Whether the user's input has this key.
  bool given(Text key) const;
  /// False while writing or describing, when a costly check may be skipped.
  bool reading() const { return source_ != nullptr; }

  static void read(const Value& source, Loader loader, const Declare& declare);
  static Value write(const Declare& declare);
  static std::vector<FieldInfo> describe(const Declare& declare);

 private:
  using Type = FieldInfo::Type;

  void fixed_numbers(Text key, std::span<double> values, Text unit, Range range, Text help);
  std::size_t choice_index(Text key, std::size_t index, const std::vector<std::string>& names,
                           Text help);
  bool is_present(Text key, bool present_now);
  std::size_t list_length(Text key, std::size_t length_now, Text help);
  void each_item(Text key, std::size_t count,
                 const std::function<void(Fields&, std::size_t)>& declare);

  /// Records the field when writing or describing; gives the user's value, if any, when reading.
  const Value* visit(FieldInfo info);
  Value nested(Text key, const Value* source, const Declare& declare);
  void read_table(const Value& source, const Declare& declare);
  double read_number(Text key, const Value& typed, Text unit, Range range) const;
  [[noreturn]] void refuse(Text key, const Value& typed, Text rule) const;

  std::string prefix_;
  const Value* source_ = nullptr;
  Loader loader_ = nullptr;
  std::vector<std::string> known_;
  std::string missing_;
  Value written_ = Value::table();
  std::vector<FieldInfo>* described_ = nullptr;
};

/// `source` with its chain of `base` tables, or the preset it names, laid out in one table.
Value flatten_bases(const Value& source, Loader loader);

/// Keys that `source` lacks keep the values they have in `result`.
template <class T>
void from_value(const Value& source, T& result, Loader loader = nullptr) {
  Fields::read(source, loader, [&](Fields& f) { result.declare(f); });
}

template <class T>
Value to_value(T settings) {
  return Fields::write([&](Fields& f) { settings.declare(f); });
}

template <class T>
std::vector<FieldInfo> describe(T settings = {}) {
  return Fields::describe([&](Fields& f) { settings.declare(f); });
}

/// Checks a struct that was filled in by code, by the rules that a file must meet.
template <class T>
void validate(T settings) {
  from_value(to_value(settings), settings);
}

}  // namespace truekeel
