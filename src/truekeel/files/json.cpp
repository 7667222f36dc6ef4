#include "truekeel/files/json.hpp"

#include <nlohmann/json.hpp>

#include "truekeel/core/error.hpp"

namespace truekeel::files {
namespace {

using Json = nlohmann::ordered_json;
using Kind = Value::Kind;

constexpr int deepest_nesting = 64;

Value from_json(const Json& json, const std::string& place) {
  Value value;
  if (json.is_boolean()) {
    value = json.get<bool>();
  } else if (json.is_number_integer()) {
    value = json.get<std::int64_t>();
  } else if (json.is_number()) {
    value = json.get<double>();
  } else if (json.is_string()) {
    value = json.get<std::string>();
  } else if (json.is_array()) {
    value = Value::list();
    for (const Json& item : json) value.push(from_json(item, place));
  } else if (json.is_object()) {
    value = Value::table();
    for (const auto& [key, item] : json.items()) value[key] = from_json(item, place);
  }
  value.origin.place = place;
  return value;
}

Json to_json(const Value& value) {
  if (value.is(Kind::none)) return nullptr;
  if (value.is(Kind::flag)) return value.as_flag();
  if (value.is(Kind::integer)) return value.as_integer();
  if (value.is(Kind::number)) return value.as_number();
  if (value.is(Kind::text)) return value.as_text();
  Json json = value.is(Kind::list) ? Json::array() : Json::object();
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    (value.is(Kind::list) ? json[i] : json[value.keys()[i]]) = to_json(value.items()[i]);
  }
  return json;
}

}  // namespace

Value parse_json(std::string_view text, const std::string& place) {
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > deepest_nesting) throw InputError(place + ": JSON is nested too deeply");
    return true;
  };
  try {
    return from_json(Json::parse(text, limit_depth), place);
  } catch (const Json::exception& error) {
    // "[json.exception.ID] reason; last read: the bytes, which may be anything"
    std::string_view message = error.what();
    message = message.substr(0, message.find("; last read"));
    throw InputError(place + ": not valid JSON:" + std::string(message.substr(message.find(' '))));
  }
}

std::string json_text(const Value& value) {
  return to_json(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace truekeel::files
