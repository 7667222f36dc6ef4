#include "truekeel/core/value.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "truekeel/core/error.hpp"

namespace truekeel {
namespace {

std::optional<std::size_t> as_index(std::string_view key, std::size_t count) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(key.begin(), key.end(), index);
  if (error != std::errc() || end != key.end() || index >= count) return std::nullopt;
  return index;
}

}  // namespace

Value::Value() = default;
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

Value::Value(std::string text) : kind_(Kind::text), text_(std::move(text)) {}
Value::Value(std::string_view text) : Value(std::string(text)) {}
Value::Value(const char* text) : Value(std::string(text)) {}

Value Value::table(std::initializer_list<std::pair<std::string_view, Value>> members) {
  Value result;
  result.kind_ = Kind::table;
  for (const auto& [key, member] : members) result[key] = member;
  return result;
}

Value Value::list() {
  Value result;
  result.kind_ = Kind::list;
  return result;
}

bool Value::as_flag() const {
  if (!is(Kind::flag)) refuse("expected true or false");
  return integer_ != 0;
}

std::int64_t Value::as_integer() const {
  if (is(Kind::integer)) return integer_;
  if (!is(Kind::number) || number_ != std::trunc(number_) || std::abs(number_) > 0x1p53) {
    refuse("expected a whole number");
  }
  return static_cast<std::int64_t>(number_);
}

double Value::as_number() const {
  if (!is_numeric()) refuse("expected a number");
  return is(Kind::integer) ? static_cast<double>(integer_) : number_;
}

const std::string& Value::as_text() const {
  if (!is(Kind::text)) refuse("expected text");
  return text_;
}

void Value::push(Value item) {
  kind_ = Kind::list;
  items_.push_back(std::move(item));
}

const Value* Value::child(std::string_view key) const {
  if (is(Kind::list)) {
    const auto index = as_index(key, items_.size());
    return index ? &items_[*index] : nullptr;
  }
  const auto found = std::ranges::find(keys_, key);
  return found == keys_.end() ? nullptr : &items_[found - keys_.begin()];
}

const Value* Value::find(std::string_view path) const {
  const std::size_t dot = path.find('.');
  const Value* first = child(path.substr(0, dot));
  return first == nullptr || dot == std::string_view::npos ? first
                                                           : first->find(path.substr(dot + 1));
}

const Value& Value::at(std::string_view path) const {
  const Value* found = find(path);
  if (found == nullptr) refuse("'" + std::string(path) + "' is missing");
  return *found;
}

void Value::set(std::string_view path, const Value& value) {
  const std::size_t dot = path.rfind('.');
  const bool nested = dot != std::string_view::npos;
  Value laid = value;
  // A preset goes beneath the keys that were set before it, which would otherwise be lost unseen.
  const Value* earlier = find(path);
  if (earlier != nullptr && earlier->is(Kind::table) && value.is(Kind::text) &&
      value.text_ != "none") {
    laid = *earlier;
    laid["base"] = value;
  }
  Value layer = table({{nested ? path.substr(dot + 1) : path, laid}});
  layer.origin = value.origin;
  if (nested) {
    set(path.substr(0, dot), layer);
  } else {
    merge(layer);
  }
}

Value& Value::operator[](std::string_view key) {
  if (!is(Kind::table)) *this = table();
  const auto found = std::ranges::find(keys_, key);
  if (found != keys_.end()) return items_[found - keys_.begin()];
  keys_.emplace_back(key);
  return items_.emplace_back();
}

void Value::erase(std::string_view key) {
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) return;
  items_.erase(items_.begin() + (found - keys_.begin()));
  keys_.erase(found);
}

void Value::merge(const Value& over) {
  const bool mergeable = is(Kind::table) || is(Kind::list) || is(Kind::text);
  // A table that names its own base starts afresh from that.
  if (!over.is(Kind::table) || !mergeable || over.child("base") != nullptr) {
    *this = over;
    return;
  }
  if (is(Kind::text)) {
    const Value name = *this;
    *this = table({{"base", name}});
    origin = name.origin;
  }
  for (std::size_t i = 0; i < over.keys_.size(); ++i) {
    if (is(Kind::table)) {
      (*this)[over.keys_[i]].merge(over.items_[i]);
    } else if (const auto index = as_index(over.keys_[i], items_.size())) {
      items_[*index].merge(over.items_[i]);
    } else {
      over.items_[i].refuse("'" + over.keys_[i] + "' is not an index into a list of " +
                            std::to_string(items_.size()) + " (the first is 0)");
    }
  }
}

bool Value::operator==(const Value& other) const {
  if (is_numeric() && other.is_numeric() && kind_ != other.kind_) {
    return as_number() == other.as_number();
  }
  if (kind_ != other.kind_ || items_.size() != other.items_.size()) return false;
  if (is(Kind::table)) {
    return std::ranges::all_of(keys_, [&](const std::string& key) {
      return other.child(key) != nullptr && *other.child(key) == *child(key);
    });
  }
  return integer_ == other.integer_ && number_ == other.number_ && text_ == other.text_ &&
         items_ == other.items_;
}

Value dotted_keys_nested(const Value& table) {
  if (!table.is(Value::Kind::table) && !table.is(Value::Kind::none))
    table.refuse("expected a table of settings");
  Value nested = Value::table();
  nested.origin = table.origin;
  for (std::size_t i = 0; i < table.keys().size(); ++i)
    nested.set(table.keys()[i], table.items()[i]);
  return nested;
}

void Value::refuse(std::string_view rule) const {
  throw InputError((origin.place.empty() ? "" : origin.place + ": ") + std::string(rule));
}

}  // namespace truekeel
