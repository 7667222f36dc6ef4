#include "truekeel/live/ardusub/parameters.hpp"

#include <algorithm>

#include "truekeel/core/text.hpp"

namespace truekeel::live {
namespace {

constexpr std::string_view old_station_name = "SYSID_MYGCS", new_station_name = "MAV_GCS_SYSID";
constexpr int rounds_for_the_optional = 3;
constexpr std::size_t most_at_once = 4;  // The autopilot's queue of requests is short.

std::string direction_name(int motor) { return "MOT_" + std::to_string(motor + 1) + "_DIRECTION"; }

}  // namespace

Parameters::Parameters(const pilot::ArduSubMixer& mixer) {
  const auto expect = [&](std::string name, std::vector<double> allowed, bool is_required = false) {
    std::vector<std::string> words(allowed.size());
    std::ranges::transform(allowed, words.begin(), exact_text);
    rules_.push_back({std::move(name), join(words, " or "), std::move(allowed), 0, 0, is_required});
  };
  expect("FRAME_CONFIG", {static_cast<double>(mixer.frame_config())}, true);
  expect("FS_PILOT_INPUT", {1, 2}, true);
  expect("FS_GCS_ENABLE", {1, 2, 3, 4}, true);
  rules_.push_back({"FS_PILOT_TIMEOUT", "at most 3", {}, 0, 3, true});
  for (const std::string_view name : {old_station_name, new_station_name})
    rules_.push_back({std::string(name), "1 to 255", {}, 0, 255});
  for (int motor = 0; motor < mixer.motor_count(); ++motor) {
    expect(direction_name(motor), {-1, 1}, true);
    expect("SERVO" + std::to_string(motor + 1) + "_FUNCTION", {33.0 + motor});
  }
  for (int channel = 1; channel <= 6; ++channel) {
    const std::string stem = "RC" + std::to_string(channel);
    expect(stem + "_REVERSED", {0});
    expect(stem + "_MIN", {1100});
    expect(stem + "_MAX", {1900});
    // Which trim makes 1500 a neutral throttle depends on the version.
    if (channel != 3) expect(stem + "_TRIM", {1500});
  }
  expect("MOT_PWM_MIN", {1100});
  expect("MOT_PWM_MAX", {1900});
  expect("ACRO_YAW_P", {3.375});
}

bool Parameters::Rule::holds() const {
  if (allowed.empty()) return *value > low && *value <= high;
  return std::ranges::find(allowed, *value) != allowed.end();
}

void Parameters::hear(std::string_view name, double value) {
  const auto rule = std::ranges::find(rules_, name, &Rule::name);
  if (rule != rules_.end()) rule->value = value;
}

bool Parameters::is_wanted(const Rule& rule) const {
  if (rule.value) return false;
  if (rule.name == old_station_name || rule.name == new_station_name) return !ground_station();
  return rule.is_required || rounds_ <= rounds_for_the_optional;
}

std::vector<std::string> Parameters::to_ask(Nanos now) {
  if (!round_started_ ||
      (next_to_ask_ == rules_.size() && now - *round_started_ >= nanos_per_second)) {
    round_started_ = now;
    next_to_ask_ = 0;
    rounds_ = std::min(rounds_, rounds_for_the_optional) + 1;
  }
  std::vector<std::string> names;
  for (; next_to_ask_ < rules_.size() && names.size() < most_at_once; ++next_to_ask_) {
    const Rule& rule = rules_[next_to_ask_];
    // One that was refused is asked again, in case the operator has mended it.
    if (is_wanted(rule) || (rule.value && !rule.holds())) names.push_back(rule.name);
  }
  return names;
}

std::string Parameters::objection() const {
  for (const Rule& rule : rules_)
    if (rule.value && !rule.holds())
      return rule.name + " is " + rounded_text(*rule.value) + "; it must be " + rule.wanted;
  for (const Rule& rule : rules_)
    if (rule.is_required && !rule.value && rounds_ > rounds_for_the_optional)
      return "no answer for parameter " + rule.name;
  const bool is_reading = std::ranges::any_of(rules_, [&](auto& rule) { return is_wanted(rule); });
  return is_reading ? "reading the autopilot's parameters" : "";
}

std::optional<double> Parameters::value_of(std::string_view name) const {
  const auto rule = std::ranges::find(rules_, name, &Rule::name);
  return rule->value && rule->holds() ? rule->value : std::nullopt;
}

std::optional<int> Parameters::ground_station() const {
  for (const std::string_view name : {old_station_name, new_station_name})
    if (const auto id = value_of(name)) return static_cast<int>(*id);
  return std::nullopt;
}

std::optional<double> Parameters::motor_direction(int motor) const {
  return value_of(direction_name(motor));
}

}  // namespace truekeel::live
