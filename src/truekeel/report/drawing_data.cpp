#include "truekeel/report/drawing_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truekeel/core/text.hpp"
#include "truekeel/files/json.hpp"
#include "truekeel/report/series.hpp"

// Written as text, since a tree of values would take a hundred times the room of these arrays.
namespace truekeel::report {
namespace {

constexpr std::size_t most_points = 12000;
constexpr std::size_t most_frames = 1500;

std::string text(const std::string& words) {
  return join(split(files::json_text(words), '<'), "\\u003c");
}

std::string number(double value, int digits = 6) {
  return std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "null";
}

std::string millimetres(double value) { return number(std::round(value * 1e3) / 1e3, 9); }

// An x axis may be a clock that reads 1.7e9 s.
std::string abscissa(double value) { return number(value, std::abs(value) > 1e5 ? 14 : 8); }

/// Every item, or `most` of them evenly spread from the first to the last.
template <class Items, class Write>
std::string list(const Items& items, Write write, std::size_t most = most_points) {
  const std::size_t count = std::min(items.size(), most);
  std::string json = "[";
  for (std::size_t i = 0; i < count; ++i) {
    json += i == 0 ? "" : ",";
    json += write(items[i == 0 ? 0 : i * (items.size() - 1) / (count - 1)]);
  }
  return json + "]";
}

std::string numbers(const std::vector<double>& values) {
  return list(values, [](double value) { return number(value); });
}

std::string mark(const Mark& m) {
  return fmt::format(R"({{"label":{},"at":{},"until":{}}})", text(m.label), abscissa(m.at),
                     abscissa(m.until));
}

std::string series(const Series& s) {
  return fmt::format(
      R"({{"name":{},"style":"{}","colour":{},"x":{},"y":{},"z":{},"low":{},"high":{}}})",
      text(s.name), std::array{"line", "dashed", "points", "bars"}.at(static_cast<int>(s.style)),
      s.colour, list(s.x, abscissa), numbers(s.y), numbers(s.z), numbers(s.low), numbers(s.high));
}

std::string series_with_peaks(const Series& s) {
  if (s.x.size() <= most_points || !s.low.empty() || !std::ranges::is_sorted(s.x)) return series(s);
  PeakKeeper keeper(most_points / 2);
  for (std::size_t i = 0; i < s.x.size(); ++i) keeper.add(s.x[i], s.y.at(i));
  Series thinned = keeper.series(s.name, s.style);
  thinned.colour = s.colour;
  return series(thinned);
}

std::string point(const Replay::Point& p) { return list(p, millimetres); }

std::string pose(const Replay::Pose& p) {
  return "[" + point(p.position) + "," +
         list(p.rotation, [](double q) { return number(std::round(q * 1e4) / 1e4); }) + "]";
}

std::string solid(const Replay::Solid& s) {
  return fmt::format(R"({{"shape":"{}","halfSize":{},"colour":{},"offset":{}}})",
                     std::array{"box", "cylinder", "sphere"}.at(static_cast<int>(s.shape)),
                     point(s.half_size), s.colour, pose(s.offset));
}

std::string body(const Replay::Body& b) {
  return fmt::format(R"({{"solids":{},"poses":{}}})", list(b.solids, solid),
                     list(b.poses, pose, most_frames));
}

std::string line(const Replay::Line& l) {
  const std::size_t most_vertices = l.points.size() == 1 ? most_frames : 64;
  const auto polyline = [&](const auto& points) { return list(points, point, most_vertices); };
  return fmt::format(R"({{"colour":{},"width":{},"points":{}}})", l.colour, number(l.width_px),
                     list(l.points, polyline, most_frames));
}

}  // namespace

std::string drawing_data(const Plot& plot) {
  const bool against_x = plot.kind == Plot::Kind::time || plot.kind == Plot::Kind::chart;
  return fmt::format(
      R"({{"kind":"{}","xLabel":{},"yLabel":{},"zLabel":{},"logX":{},"logY":{},"downward":{},)"
      R"("categories":{},"xMarks":{},"yMarks":{},"series":{}}})",
      std::array{"time", "chart", "map", "space", "polar"}.at(static_cast<int>(plot.kind)),
      text(plot.x_label), text(plot.y_label), text(plot.z_label), plot.log_x, plot.log_y,
      plot.downward, list(plot.categories, text), list(plot.x_marks, mark),
      list(plot.y_marks, mark), list(plot.series, against_x ? series_with_peaks : series));
}

std::string drawing_data(const Replay& replay) {
  const Replay::Ground& ground = replay.ground;
  return fmt::format(R"({{"times":{},"zDown":{},"view":{},"events":{},"bodies":{},"lines":{},)"
                     R"("ground":{{"from":{},"to":{},"columns":{},"z":{}}}}})",
                     list(replay.times, abscissa, most_frames), replay.z_down,
                     number(replay.view_m), list(replay.events, mark), list(replay.bodies, body),
                     list(replay.lines, line), point({ground.x0, ground.y0, 0}),
                     point({ground.x1, ground.y1, 0}), ground.columns,
                     list(ground.z, millimetres, ground.z.size()));
}

}  // namespace truekeel::report
