#pragma once

#include <optional>
#include <string>
#include <vector>

#include "truekeel/core/time.hpp"
#include "truekeel/pilot/ardusub_mixer.hpp"

namespace truekeel::live {

/// The autopilot's parameters that decide what our commands do, and what happens when they stop.
/// They are read, never written.
class Parameters {
 public:
  explicit Parameters(const pilot::ArduSubMixer& mixer);

  void hear(std::string_view name, double value);
  /// The few names to ask for now.
  std::vector<std::string> to_ask(Nanos now);

  /// Why it is not safe to command; empty if it is.
  std::string objection() const;
  /// The only system whose commands the autopilot takes.
  std::optional<int> ground_station() const;
  std::optional<double> motor_direction(int motor) const;

 private:
  struct Rule {
    std::string name;
    std::string wanted;
    std::vector<double> allowed;  ///< If empty, anything above `low` and up to `high`.
    double low = 0, high = 0;
    bool is_required = false;  ///< The others are not in every version of ArduSub.
    std::optional<double> value;

    bool holds() const;
  };

  std::optional<double> value_of(std::string_view name) const;
  bool is_wanted(const Rule& rule) const;

  std::vector<Rule> rules_;
  std::size_t next_to_ask_ = 0;
  int rounds_ = 0;
  std::optional<Nanos> round_started_;
};

}  // namespace truekeel::live
