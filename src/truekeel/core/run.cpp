#include "truekeel/core/run.hpp"

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"

namespace truekeel {

const Metric* find_metric(const Metrics& metrics, std::string_view name) {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? nullptr : &*found;
}

double metric(const Metrics& metrics, std::string_view name) {
  if (const Metric* found = find_metric(metrics, name)) return found->value;
  throw InputError("there is no metric '" + std::string(name) + "', only " +
                   join(names_of(metrics)));
}

Value metric_values(const Metrics& metrics) {
  Value values = Value::table();
  for (const Metric& each : metrics) values[each.name] = each.value;
  return values;
}

}  // namespace truekeel
