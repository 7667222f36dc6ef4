#include "truekeel/live/ardusub/order.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace truekeel::live {

std::optional<Order> parse_order(std::string_view line, std::size_t joint_count) {
  constexpr std::array<std::string_view, 6> verbs{"hold",     "nudge",  "release",
                                                  "identify", "status", "joints"};
  std::istringstream words{std::string(line)};
  std::string verb;
  words >> verb;
  const auto* const found = std::ranges::find(verbs, verb);
  if (found == verbs.end()) return std::nullopt;

  Order order{static_cast<Order::Verb>(found - verbs.begin())};
  while (!(words >> std::ws).eof())
    if (!(words >> order.numbers.emplace_back())) return std::nullopt;

  const std::size_t count = order.numbers.size();
  bool fits = count == 0;
  if (order.verb == Order::Verb::nudge) fits = count == 3 || count == 4;
  if (order.verb == Order::Verb::joints)
    fits = count > 0 && (count == joint_count || count == 2 * joint_count);
  return fits ? std::optional(order) : std::nullopt;
}

}  // namespace truekeel::live
