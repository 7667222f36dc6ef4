#include "truekeel/files/toml.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"

namespace truekeel::files {
namespace {

using Kind = Value::Kind;

std::string printed(const toml::node& node) {
  std::ostringstream stream;
  stream << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  return stream.str();
}

Value from_toml(const toml::node& node, const Value::Origin& origin, bool with_lines) {
  Value value;
  if (const auto* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> members;
    for (const auto& [key, member] : *table) members.emplace_back(&key, &member);
    std::ranges::sort(members, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    value = Value::table();
    for (const auto& [key, member] : members)
      value[key->str()] = from_toml(*member, origin, with_lines);
  } else if (const auto* array = node.as_array()) {
    value = Value::list();
    for (const toml::node& item : *array) value.push(from_toml(item, origin, with_lines));
  } else if (const auto* flag = node.as_boolean()) {
    value = flag->get();
  } else if (const auto* integer = node.as_integer()) {
    value = integer->get();
  } else if (const auto* number = node.as_floating_point()) {
    value = number->get();
  } else if (const auto* text = node.as_string()) {
    value = text->get();
  } else {
    value = printed(node);  // A date or a time.
  }
  value.origin = origin;
  if (with_lines) value.origin.place += ":" + std::to_string(node.source().begin.line);
  return value;
}

std::string in_quotes(const std::string& text) { return printed(toml::value<std::string>(text)); }

std::string key_text(const std::string& key) {
  const bool bare = !key.empty() && std::ranges::all_of(key, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  });
  return bare ? key : in_quotes(key);
}

bool is_table_list(const Value& value) {
  return value.is(Kind::list) && !value.items().empty() &&
         std::ranges::all_of(value.items(), [](const Value& item) { return item.is(Kind::table); });
}

// toml++ would sort the keys and print 0.1 with 17 digits.
void write_table(const Value& table, const std::string& prefix, std::string& text) {
  std::string sections;
  for (std::size_t i = 0; i < table.keys().size(); ++i) {
    const Value& member = table.items()[i];
    const std::string key = key_text(table.keys()[i]);
    const std::string path = prefix + key;
    if (member.is(Kind::table)) {
      sections += "\n[" + path + "]\n";
      write_table(member, path + ".", sections);
    } else if (is_table_list(member)) {
      for (const Value& item : member.items()) {
        sections += "\n[[" + path + "]]\n";
        write_table(item, path + ".", sections);
      }
    } else if (!member.is(Kind::none)) {
      text += key + " = " + toml_word(member) + "\n";
    }
  }
  text += sections;
}

/// One number, or a list of them. TOML has no ".5", but people do.
std::optional<Value> loose_numbers(const std::string& word, const std::string& place) {
  const bool bracketed = word.starts_with('[') && word.ends_with(']');
  Value list = Value::list();
  for (const std::string& part : split(bracketed ? word.substr(1, word.size() - 2) : word, ',')) {
    char* end = nullptr;
    list.push(std::strtod(part.c_str(), &end));
    if (part.empty() || *end != '\0') return std::nullopt;
    list.items().back().origin.place = place;
  }
  if (list.items().empty()) return std::nullopt;
  return bracketed || list.items().size() > 1 ? list : list.items()[0];
}

}  // namespace

Value parse_toml(std::string_view text, const Value::Origin& origin) {
  try {
    return from_toml(toml::parse(text), origin, true);
  } catch (const toml::parse_error& error) {
    throw InputError(origin.place + ":" + std::to_string(error.source().begin.line) +
                     ": not valid TOML: " + std::string(error.description()));
  }
}

Value parse_word(const std::string& word, const std::string& place) {
  for (const std::string& spelling : {word, "[" + word + "]"}) {
    try {
      const toml::table table = toml::parse("word = " + spelling);
      if (table.size() == 1 && !word.empty())
        return from_toml(table.at("word"), {place, ""}, false);
    } catch (const toml::parse_error&) {
      continue;
    }
  }
  Value value = loose_numbers(word, place).value_or(word);
  value.origin.place = place;
  return value;
}

std::string toml_word(const Value& value) {
  if (value.is(Kind::flag)) return value.as_flag() ? "true" : "false";
  if (value.is(Kind::integer)) return std::to_string(value.as_integer());
  if (value.is(Kind::text)) return in_quotes(value.as_text());
  if (value.is(Kind::number)) {
    const std::string text = exact_text(value.as_number());
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  }
  std::vector<std::string> items;
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    const std::string key = value.is(Kind::table) ? key_text(value.keys()[i]) + " = " : "";
    items.push_back(key + toml_word(value.items()[i]));
  }
  return value.is(Kind::table) ? "{" + join(items) + "}" : "[" + join(items) + "]";
}

std::string toml_text(const Value& table) {
  std::string text;
  write_table(table, "", text);
  return text;
}

}  // namespace truekeel::files
