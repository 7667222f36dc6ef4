#include <algorithm>
#include <cmath>

#include "truekeel/commands/navigate/navigate.hpp"
#include "truekeel/core/linalg.hpp"
#include "truekeel/core/units.hpp"

namespace truekeel::commands {

TrackSummary summarise(const Stream& track) {
  const std::size_t last = track.size() - 1;
  const std::size_t u = track.index("u");
  const std::size_t locked = track.index("locked");
  const std::size_t sd_x = track.index("sd_x");
  TrackSummary summary{.duration = to_seconds(track.stamps[last] - track.stamps[0]),
                       .end_sd = std::hypot(track.at(last, sd_x), track.at(last, sd_x + 1))};
  const double longest_step =
      std::max(2.0, 3 * summary.duration / static_cast<double>(track.size()));
  for (std::size_t i = 1; i <= last; ++i) {
    const double dt = to_seconds(track.stamps[i] - track.stamps[i - 1]);
    const bool is_gap = dt > longest_step;
    // Over short steps the filter's corrections would count as distance.
    summary.distance += is_gap ? (Vec3(track.row(i).data()) - Vec3(track.row(i - 1).data())).norm()
                               : dt * Vec3(track.row(i).data() + u).norm();
    if (is_gap || track.at(i, locked) == 0) summary.unlocked += dt;
  }
  return summary;
}

report::Page track_page(const std::string& title, const Stream& track,
                        std::span<const Event> said) {
  using report::Plot;
  const TrackSummary summary = summarise(track);
  report::Page page{title, "North, east and down from the start, or in the frame of the fixes"};
  page.headline = {{"Duration", summary.duration, "s"},
                   {"Distance", summary.distance, "m"},
                   {"Expected error at the end", summary.end_sd, "m"},
                   {"Without bottom lock", summary.unlocked, "s"}};

  const Nanos start = track.stamps[0];
  const auto lines = [&](std::initializer_list<const char*> channels, double scale = 1) {
    std::vector<report::Series> all;
    for (const char* channel : channels) {
      all.push_back({channel, track.seconds(start), track.column(channel)});
      for (double& value : all.back().y) value *= scale;
    }
    return all;
  };
  page.add(Plot{"Path from above",
                "North (m)",
                {{"track", track.column("y"), track.column("x")}},
                Plot::Kind::map,
                "East (m)"});
  page.add(
      Plot{.title = "Depth", .y_label = "Depth (m)", .series = lines({"z"}), .downward = true});
  page.add(Plot{"Uncertainty", "Standard deviation (m)", lines({"sd_x", "sd_y", "sd_z"})});
  page.add(Plot{"Velocity over the ground", "Body axes (m/s)", lines({"u", "v", "w"})});
  page.add(Plot{"Attitude", "Angle (deg)", lines({"roll", "pitch", "yaw"}, degrees(1))});
  if (std::isfinite(track.at(0, track.index("current_north"))))
    page.add(Plot{"Current", "Speed (m/s)", lines({"current_north", "current_east"})});
  if (!track.has("state")) return page;

  page.add(Plot{"Commands", "RC channel (µs)", lines({"rc1", "rc2", "rc3", "rc4", "rc5", "rc6"})});
  Table messages{"What the operator was told", {"Time (s)", "Message"}};
  for (const Event& event : said)
    messages.rows.push_back({std::max(0.0, to_seconds(event.time - start)), event.text});
  page.add(messages);
  return page;
}

}  // namespace truekeel::commands
