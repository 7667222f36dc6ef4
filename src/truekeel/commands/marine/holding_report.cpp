#include "truekeel/commands/marine/holding_report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace truekeel::commands {
namespace {

using report::Plot;
using report::Series;

template <class Radius>
Series all_round(std::string name, Radius radius) {
  Series series{std::move(name)};
  for (int bearing = 0; bearing <= 360; bearing += 10) {
    series.x.push_back(bearing);
    series.y.push_back(bearing < 360 ? radius(radians(bearing)) : series.y[0]);
  }
  return series;
}

}  // namespace

void draw_holding(const sim::rov::Holding& holding, double current, report::Page& page) {
  const Series limit = all_round("Limit", [&](double bearing) { return holding.limit(bearing); });
  const auto [weakest, strongest] = std::ranges::minmax(limit.y);
  page.headline.push_back({"Thrust margin", 100 * holding.least_margin(), "%",
                           fmt::format("to spare in {:g} m/s and this sea's waves", current)});
  page.headline.push_back({"Holds up to", weakest, "m/s", "with the current on its worst side"});

  const auto margins_in = [&](double speed, std::string name) {
    return all_round(std::move(name), [&](double bearing) {
      return 100 * std::max(0.0, holding.margin(speed, bearing));
    });
  };
  Plot margins{
      "Thrust margin by current", "Margin (%)", {}, Plot::Kind::polar, "Current from (deg)"};
  margins.series.push_back(margins_in(current, fmt::format("{:g} m/s, this sea", current)));
  for (const double speed : {0.5 * weakest, 0.8 * weakest, weakest, (weakest + strongest) / 2}) {
    margins.series.push_back(margins_in(speed, fmt::format("{:.2f} m/s", speed)));
    margins.series.back().style = Series::Style::dashed;
  }
  Series here = all_round("This sea", [&](double /*bearing*/) { return current; });
  here.style = Series::Style::dashed;

  Table table{"", {"Current from (deg)", "Margin (%)", "Tether pull (N)", "Limit (m/s)"}};
  for (std::size_t i = 0; i + 1 < limit.x.size(); i += 3) {
    const double bearing = radians(limit.x[i]);
    table.rows.push_back({limit.x[i], 100 * holding.margin(current, bearing),
                          holding.tether_force(current, bearing).norm(), limit.y[i]});
  }

  page.add(report::Heading{"Can it hold here?"});
  page.add(report::Paragraph{
      "The angle is where the current comes from, clockwise from the bow. The margin is the thrust "
      "left over from the loads on hull, arm and tether, at the worst moment of a wave of this "
      "sea's height and period; control draws on it. A hull that would tilt past 30 degrees has "
      "none."});
  page.add(std::move(margins));
  page.add(Plot{"Strongest current held",
                "Current (m/s)",
                {limit, here},
                Plot::Kind::polar,
                "Current from (deg)"});
  page.add(std::move(table));
}

}  // namespace truekeel::commands
