#include "truekeel/core/fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "truekeel/core/table.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/units.hpp"

namespace truekeel {
namespace {

using Kind = Value::Kind;
using Text = std::string_view;

constexpr int deepest_base_chain = 16;

bool in_degrees(Text unit) { return unit.starts_with("deg"); }

// 30 degrees come back from radians as 29.999999999999996, so prefer a shorter number that means
// the same.
double as_typed(double stored, Text unit) {
  if (!in_degrees(unit)) return stored;
  const double tidy = std::strtod(rounded_text(degrees(stored), 15).c_str(), nullptr);
  return radians(tidy) == stored ? tidy : degrees(stored);
}

Value as_typed(std::span<const double> stored, Text unit) {
  Value list = Value::list();
  for (const double item : stored) list.push(as_typed(item, unit));
  return list;
}

std::string range_rule(Range range, Text unit) {
  const std::string suffix = unit.empty() ? "" : " " + std::string(unit);
  const bool has_low = range.low > Range{}.low;
  const bool has_high = range.high < Range{}.high;
  if (has_low && has_high) {
    return "from " + exact_text(range.low) + " to " + exact_text(range.high) + suffix;
  }
  if (has_low) return "at least " + exact_text(range.low) + suffix;
  return has_high ? "at most " + exact_text(range.high) + suffix : "finite";
}

FieldInfo field(Text key, FieldInfo::Type type, Value value, Text help, Text unit = {},
                Range range = {}) {
  return {std::string(key),  type, std::string(unit), range,
          std::string(help), {},   std::move(value)};
}

bool names_none(const Value& typed) {
  return typed.is(Kind::none) || (typed.is(Kind::text) && typed.as_text() == "none");
}

}  // namespace

std::string help_text(const FieldInfo& field) {
  std::string text = field.help;
  if (!field.choices.empty()) text += ": " + join(field.choices);
  if (!field.unit.empty()) text += " (" + field.unit + ")";
  const std::string shown = cell_text(field.value);
  if (field.type != FieldInfo::Type::flag && !shown.empty() && shown != "-")
    text += " [" + shown + "]";
  return text;
}

Value field_value(const FieldInfo& field) {
  constexpr std::array types{"flag",  "integer", "number", "numbers", "text",
                             "texts", "path",    "table",  "raw"};
  return Value::table({{"key", field.key},
                       {"type", types.at(static_cast<int>(field.type))},
                       {"unit", field.unit},
                       {"low", field.range.low},
                       {"high", field.range.high},
                       {"choices", Value::list(field.choices)},
                       {"default", field.value},
                       {"help", help_text(field)}});
}

Value flatten_bases(const Value& source, Loader loader) {
  Value flat = source;
  if (source.is(Kind::text)) flat = Value::table({{"base", source}});
  std::vector<Value> layers;
  while (const Value* base = flat.find("base")) {
    if (loader == nullptr) base->refuse("a preset or file cannot be named here");
    if (layers.size() == deepest_base_chain) base->refuse("'base' leads round in a circle");
    Value below = loader(*base);
    flat.erase("base");
    layers.push_back(std::move(flat));
    flat = std::move(below);
  }
  for (; !layers.empty(); layers.pop_back()) flat.merge(layers.back());
  return flat;
}

void Fields::read(const Value& source, Loader loader, const Declare& declare) {
  Fields root;
  root.loader_ = loader;
  root.read_table(source, declare);
}

Value Fields::write(const Declare& declare) {
  Fields root;
  declare(root);
  return std::move(root.written_);
}

std::vector<FieldInfo> Fields::describe(const Declare& declare) {
  std::vector<FieldInfo> described;
  Fields root;
  root.described_ = &described;
  declare(root);
  return described;
}

void Fields::read_table(const Value& source, const Declare& declare) {
  if (!source.is(Kind::table) && !source.is(Kind::text)) {
    source.refuse("'" + prefix_.substr(0, prefix_.size() - 1) +
                  "' must be a table, a preset's name or a file");
  }
  const Value flat = flatten_bases(source, loader_);
  source_ = &flat;
  declare(*this);
  source_ = nullptr;
  const auto is_unknown = [&](const std::string& key) {
    return std::ranges::count(known_, key) == 0;
  };
  if (const auto key = std::ranges::find_if(flat.keys(), is_unknown); key != flat.keys().end()) {
    const std::size_t unknown = std::ranges::count_if(flat.keys(), is_unknown);
    const bool mostly_unknown = unknown > 2 && 2 * unknown > flat.keys().size();
    flat.items()[key - flat.keys().begin()].refuse(
        "unknown key '" + prefix_ + *key + "'; " +
        (mostly_unknown ? "so are most, so this is a preset or file of another kind"
                        : "the nearest is '" + prefix_ + nearest(*key, known_) + "'"));
  }
  // Reported last, since a misspelt key is the usual cause.
  if (!missing_.empty()) refuse(missing_, flat, "is missing and has no default");
}

const Value* Fields::visit(FieldInfo info) {
  if (reading()) {
    known_.push_back(info.key);
    const Value* typed = source_->find(info.key);
    return typed == nullptr || typed->is(Kind::none) ? nullptr : typed;
  }
  if (!info.value.is(Kind::none)) written_[info.key] = info.value;
  if (described_ != nullptr) {
    info.key.insert(0, prefix_);
    described_->push_back(std::move(info));
  }
  return nullptr;
}

void Fields::refuse(Text key, const Value& typed, Text rule) const {
  typed.refuse("'" + prefix_ + std::string(key) + "' " + std::string(rule));
}

double Fields::read_number(Text key, const Value& typed, Text unit, Range range) const {
  if (!typed.is_numeric()) {
    refuse(key, typed,
           "must be a number" + (unit.empty() ? "" : " (in " + std::string(unit) + ")") +
               (typed.is(Kind::text) ? ", not the text \"" + typed.as_text() + "\"" : ""));
  }
  const double number = typed.as_number();
  if (!(number >= range.low && number <= range.high)) {
    refuse(key, typed, "is " + exact_text(number) + " but must be " + range_rule(range, unit));
  }
  return in_degrees(unit) ? radians(number) : number;
}

void Fields::flag(Text key, bool& value, Text help) {
  if (const Value* typed = visit(field(key, Type::flag, value, help))) {
    if (!typed->is(Kind::flag)) refuse(key, *typed, "must be true or false");
    value = typed->as_flag();
  }
}

void Fields::integer(Text key, std::int64_t& value, Text unit, Range range, Text help) {
  if (const Value* typed = visit(field(key, Type::integer, value, help, unit, range))) {
    const double number = read_number(key, *typed, unit, range);
    if (number != std::trunc(number)) refuse(key, *typed, "must be a whole number");
    value = typed->as_integer();
  }
}

void Fields::integer(Text key, int& value, Text unit, Range range, Text help) {
  range.low = std::max<double>(range.low, std::numeric_limits<int>::min());
  range.high = std::min<double>(range.high, std::numeric_limits<int>::max());
  std::int64_t wide = value;
  integer(key, wide, unit, range, help);
  value = static_cast<int>(wide);
}

void Fields::number(Text key, std::optional<double>& value, Text unit, Range range, Text help) {
  const Value now = value ? as_typed(*value, unit) : Value();
  if (const Value* typed = visit(field(key, Type::number, now, help, unit, range))) {
    value = read_number(key, *typed, unit, range);
  }
}

void Fields::number(Text key, double& value, Text unit, Range range, Text help) {
  std::optional<double> held = value;
  number(key, held, unit, range, help);
  value = held.value_or(value);
}

void Fields::numbers(Text key, std::vector<double>& values, Text unit, Range range, Text help) {
  const Value* typed = visit(field(key, Type::numbers, as_typed(values, unit), help, unit, range));
  if (typed == nullptr) return;
  Value list = as_typed(values, unit);
  list.merge(*typed);
  if (!list.is(Kind::list)) refuse(key, *typed, "must be a list of numbers, such as [1, 2]");
  values.clear();
  for (const Value& item : list.items()) values.push_back(read_number(key, item, unit, range));
}

void Fields::fixed_numbers(Text key, std::span<double> values, Text unit, Range range, Text help) {
  std::vector<double> list(values.begin(), values.end());
  numbers(key, list, unit, range, help);
  require(list.size() == values.size(), key,
          "must hold " + std::to_string(values.size()) + " numbers, not " +
              std::to_string(list.size()));
  if (list.size() == values.size()) std::ranges::copy(list, values.begin());
}

void Fields::text(Text key, std::string& value, Text help) {
  if (const Value* typed = visit(field(key, Type::text, value, help))) {
    if (!typed->is(Kind::text)) refuse(key, *typed, "must be text, in quotes");
    value = typed->as_text();
  }
}

void Fields::texts(Text key, std::vector<std::string>& values, Text help) {
  const Value* typed = visit(field(key, Type::texts, Value::list(values), help));
  if (typed == nullptr) return;
  values.clear();
  for (const Value& item : typed->is(Kind::list) ? typed->items() : std::vector{*typed}) {
    if (!item.is(Kind::text)) refuse(key, item, "must be a list of texts, each in quotes");
    values.push_back(item.as_text());
  }
}

void Fields::path(Text key, std::string& value, Text help) {
  if (const Value* typed = visit(field(key, Type::path, value, help))) {
    if (!typed->is(Kind::text)) refuse(key, *typed, "must be a path, in quotes");
    value = typed->as_text();
    if (!value.empty()) value = std::filesystem::path(typed->origin.folder) / value;
  }
}

void Fields::choice(Text key, std::string& value, const std::vector<std::string>& names,
                    Text help) {
  FieldInfo info = field(key, Type::text, value, help);
  info.choices = names;
  const Value* typed = visit(std::move(info));
  if (typed == nullptr || *typed == Value(value)) return;
  if (!typed->is(Kind::text) || std::ranges::find(names, typed->as_text()) == names.end()) {
    refuse(key, *typed,
           (typed->is(Kind::text) ? "is \"" + typed->as_text() + "\" but " : "") +
               "must be one of " + join(names));
  }
  value = typed->as_text();
}

std::size_t Fields::choice_index(Text key, std::size_t index, const std::vector<std::string>& names,
                                 Text help) {
  std::string name = names.at(index);
  choice(key, name, names, help);
  return std::ranges::find(names, name) - names.begin();
}

void Fields::source(Text key, Value& value, Text help) {
  if (const Value* typed = visit(field(key, Type::text, value, help))) {
    if (!typed->is(Kind::text) && !typed->is(Kind::table)) {
      refuse(key, *typed, "must be a preset's name, a file or a table");
    }
    value = *typed;
  }
}

void Fields::sources(Text key, std::vector<Value>& values, Text help) {
  if (const Value* typed = visit(field(key, Type::texts, Value::list(values), help))) {
    values = typed->is(Kind::list) ? typed->items() : std::vector{*typed};
  }
}

void Fields::raw(Text key, Value& value, Text help) {
  if (const Value* typed = visit(field(key, Type::raw, value, help))) {
    value = typed->is(Kind::table) ? dotted_keys_nested(*typed) : *typed;
  }
}

Value Fields::nested(Text key, const Value* source, const Declare& declare) {
  Fields inner;
  inner.prefix_ = prefix_ + std::string(key) + ".";
  inner.loader_ = loader_;
  inner.described_ = described_;
  if (source != nullptr) {
    inner.read_table(*source, declare);
  } else {
    declare(inner);
  }
  return std::move(inner.written_);
}

void Fields::group(Text key, Text help, const Declare& declare) {
  const Value* typed = visit(field(key, Type::table, {}, help));
  if (!reading()) {
    written_[key] = nested(key, nullptr, declare);
  } else if (typed != nullptr) {
    nested(key, typed, declare);
  }
}

bool Fields::is_present(Text key, bool present_now) {
  if (described_ != nullptr) return true;
  const Value* typed = reading() ? source_->find(key) : nullptr;
  const bool present = typed == nullptr ? present_now : !names_none(*typed);
  if (!present) visit(field(key, Type::table, "none", {}));
  return present;
}

std::size_t Fields::list_length(Text key, std::size_t length_now, Text help) {
  const Value* typed = visit(field(key, Type::table, Value::list(), help));
  if (described_ != nullptr) return 1;
  if (typed == nullptr) return length_now;
  if (!typed->is(Kind::list)) {
    refuse(key, *typed,
           "must be a list of tables, each headed [[" + prefix_ + std::string(key) + "]]");
  }
  return typed->items().size();
}

void Fields::each_item(Text key, std::size_t count,
                       const std::function<void(Fields&, std::size_t)>& declare) {
  if (reading() && !given(key)) return;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string name = std::string(key) + "." + (described_ ? "N" : std::to_string(i));
    Value item = nested(name, reading() ? source_->find(name) : nullptr,
                        [&](Fields& inner) { declare(inner, i); });
    if (!reading()) written_[key].push(std::move(item));
  }
}

bool Fields::given(Text key) const {
  const Value* typed = reading() ? source_->find(key) : nullptr;
  return typed != nullptr && !typed->is(Kind::none);
}

void Fields::required(std::initializer_list<Text> keys) {
  for (const Text key : keys) {
    if (reading() && !given(key) && missing_.empty()) missing_ = key;
  }
}

void Fields::require(bool holds, Text key, Text rule) const {
  if (!reading() || holds || !missing_.empty()) return;
  refuse(key, given(key) ? source_->at(key) : *source_, rule);
}

}  // namespace truekeel
