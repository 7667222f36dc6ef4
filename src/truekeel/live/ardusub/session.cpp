#include "truekeel/live/ardusub/session.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/files/toml.hpp"

namespace truekeel::live {
namespace {

// The live run starts from the text too, so that both round degrees to radians alike.
CompanionSettings settings_from(const std::string& text, const std::string& place) {
  CompanionSettings settings;
  from_value(files::parse_toml(text, {place}), settings);
  return settings;
}

std::array<double, 7> numbers_of(const Companion::Decision& decision) {
  std::array<double, 7> numbers{static_cast<double>(decision.state)};
  std::ranges::copy(decision.channels, numbers.begin() + 1);
  return numbers;
}

Companion::Decision decision_in(const Record& record) {
  const std::vector<double> numbers = record.numbers();
  const auto is_in_range = [](double number) { return number >= 0 && number <= 2200; };
  if (numbers.size() != 7 || !std::ranges::all_of(numbers, is_in_range) ||
      numbers[0] > static_cast<int>(Companion::State::releasing))
    throw InputError(record.place + ": a step must hold a state and six pulse widths");
  Companion::Decision decision{static_cast<Companion::State>(static_cast<int>(numbers[0]))};
  std::copy(numbers.begin() + 1, numbers.end(), decision.channels.begin());
  return decision;
}

}  // namespace

Session::Session(const CompanionSettings& settings, Companion::Outlets outlets,
                 const files::Path& recording)
    : say_(outlets.say),
      settings_text_(files::toml_text(to_value(settings))),
      companion_(settings_from(settings_text_, "settings"), std::move(outlets)),
      recorder_(std::in_place, recording, ardusub_program) {
  record("settings", 0, settings_text_);
  recorder_->flush();
}

bool Session::hear_mavlink(Nanos now, wire::Bytes datagram) {
  record("mavlink", now, datagram);
  return companion_.hear_mavlink(now, datagram);
}

void Session::hear_dvl(Nanos now, std::string_view line) {
  record("dvl", now, line);
  companion_.hear_dvl(now, line);
}

void Session::hear_order(Nanos now, std::string_view line) {
  record("order", now, line);
  companion_.hear_order(now, line);
}

void Session::step(Nanos now) {
  companion_.step(now);
  record("step", now, numbers_of(companion_.decision()));
  try {
    if (recorder_) recorder_->flush();
  } catch (const std::runtime_error& failure) {
    recorder_.reset();
    say_(failure.what());
  }
}

Replayed replay_session(const files::Path& recording, const Companion::Outlets& outlets,
                        const std::function<void(Nanos now, const Companion&)>& after_step) {
  Replayed replayed;
  std::optional<Companion> companion;
  Nanos last_time = 0;
  read_recording(recording, [&](const Record& record) {
    if (record.time < std::exchange(last_time, record.time) || record.time > Nanos{1} << 61)
      throw InputError(record.place + ": a recording's times must rise from zero");
    if (!companion) {
      if (record.kind != "settings") throw InputError(record.place + ": settings must come first");
      companion.emplace(settings_from(record.bytes, record.place), outlets);
    } else if (record.kind == "mavlink") {
      companion->hear_mavlink(record.time, record.bytes);
    } else if (record.kind == "dvl") {
      companion->hear_dvl(record.time, record.bytes);
    } else if (record.kind == "order") {
      companion->hear_order(record.time, record.bytes);
    } else if (record.kind == "step") {
      companion->step(record.time);
      ++replayed.decisions;
      if (const Companion::Decision recorded = decision_in(record);
          numbers_of(recorded) != numbers_of(companion->decision())) {
        if (replayed.differing++ == 0) replayed.first_difference = record.place;
        companion->overrule(record.time, recorded);
      }
      after_step(record.time, *companion);
    } else {
      throw InputError(record.place + ": " + record.kind + " is not a kind of record");
    }
  });
  return replayed;
}

}  // namespace truekeel::live
