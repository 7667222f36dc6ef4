#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace truekeel {

/// Settings and results on their way between structs and TOML, JSON or Python. Tables keep their
/// order. The `as_` functions throw InputError for another kind of value.
class Value {
 public:
  enum class Kind : std::uint8_t { none, flag, integer, number, text, list, table };

  /// Where a value was typed: "rov.toml:12" or "--set". Relative paths start from `folder`.
  struct Origin {
    std::string place;
    std::string folder;
  };

  Value();
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  template <class T>
    requires std::is_arithmetic_v<T>
  Value(T scalar) : Value() {
    if constexpr (std::is_floating_point_v<T>) {
      kind_ = Kind::number;
      number_ = scalar;
    } else {
      kind_ = std::is_same_v<T, bool> ? Kind::flag : Kind::integer;
      integer_ = static_cast<std::int64_t>(scalar);
    }
  }
  Value(std::string text);
  Value(std::string_view text);
  Value(const char* text);

  static Value table(std::initializer_list<std::pair<std::string_view, Value>> members = {});
  static Value list();
  template <class Items>
  static Value list(const Items& items) {
    Value result = list();
    for (const auto& item : items) result.push(item);
    return result;
  }

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool is_numeric() const { return is(Kind::integer) || is(Kind::number); }
  bool as_flag() const;
  std::int64_t as_integer() const;
  double as_number() const;
  const std::string& as_text() const;

  /// A list's items, or a table's values in the order of `keys()`.
  const std::vector<Value>& items() const { return items_; }
  std::vector<Value>& items() { return items_; }
  const std::vector<std::string>& keys() const { return keys_; }
  void push(Value item);

  /// Paths are dotted, as in "sea.current"; a number picks a list's item. Null if absent.
  const Value* find(std::string_view path) const;
  /// Throws InputError if absent.
  const Value& at(std::string_view path) const;
  /// Lays `value` over what `path` holds, as `merge` does.
  void set(std::string_view path, const Value& value);

  /// A table's member, added if absent. The key is taken literally.
  Value& operator[](std::string_view key);
  void erase(std::string_view key);

  /// Lays `over` on top: tables merge key by key, and anything else replaces. A table laid over a
  /// preset's name keeps that name as its `base`; one laid over a list changes items by index.
  void merge(const Value& over);

  /// Origins are not compared.
  bool operator==(const Value& other) const;

  /// Throws InputError, naming where this value came from.
  [[noreturn]] void refuse(std::string_view rule) const;

  Origin origin;

 private:
  const Value* child(std::string_view key) const;

  Kind kind_ = Kind::none;
  std::int64_t integer_ = 0;
  double number_ = 0;
  std::string text_;
  std::vector<std::string> keys_;
  std::vector<Value> items_;
};

/// Turns a key such as "sea.current" into tables within tables. Nothing gives an empty table.
Value dotted_keys_nested(const Value& table);

}  // namespace truekeel
