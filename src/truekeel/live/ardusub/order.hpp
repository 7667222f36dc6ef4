#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace truekeel::live {

/// One line from the operator, or from an arm's driver.
struct Order {
  enum class Verb : std::uint8_t { hold, nudge, release, identify, status, joints };

  Verb verb;
  std::vector<double> numbers;
};

inline constexpr std::string_view order_help =
    "hold, nudge FORWARD RIGHT DOWN [TURN_DEG], release, identify, status, joints ANGLE... "
    "[RATE...]";

/// Empty unless the line is a verb, and the count of finite numbers that the verb takes.
std::optional<Order> parse_order(std::string_view line, std::size_t joint_count);

}  // namespace truekeel::live
