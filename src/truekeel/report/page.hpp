#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "truekeel/core/table.hpp"

// What a report shows. All text is plain text: markup in it is shown, never run.
namespace truekeel::report {

/// A headline number.
struct Figure {
  std::string label;
  Value value;
  std::string unit;
  std::string note;
};

struct Heading {
  std::string text;
};

struct Paragraph {
  std::string text;
};

/// Long lines are thinned, keeping their peaks. A NaN breaks the line.
struct Series {
  enum class Style : std::uint8_t { line, dashed, points, bars };

  std::string name;
  std::vector<double> x;
  std::vector<double> y;
  Style style = Style::line;
  int colour = -1;          ///< Index into the palette; by default the series' position.
  std::vector<double> z;    ///< For Plot::Kind::space.
  std::vector<double> low;  ///< With `high`: a band, or error bars on points and bars.
  std::vector<double> high;
};

/// A labelled line across a plot at `at`, or a shaded span if `until` is greater.
struct Mark {
  std::string label;
  double at = 0;
  double until = at;
};

struct Plot {
  enum class Kind : std::uint8_t {
    time,   ///< The time plots under one heading zoom together.
    chart,  ///< Any x and y.
    map,    ///< Equal scales.
    space,  ///< Three axes, equal scales.
    polar,  ///< x in degrees clockwise from the top, y the radius.
  };

  std::string title;
  std::string y_label;  ///< With its unit, as in "Depth (m)".
  std::vector<Series> series;
  Kind kind = Kind::time;
  std::string x_label = "Time (s)";
  std::string z_label;
  std::vector<std::string> categories;  ///< Names for x = 0, 1, 2...
  std::vector<Mark> x_marks;
  std::vector<Mark> y_marks;
  bool log_x = false;
  bool log_y = false;
  bool downward = false;  ///< The vertical axis grows downwards, like depth.
};

/// A 3-D scene with a time slider, in a right-handed frame.
struct Replay {
  using Point = std::array<double, 3>;

  /// A position and a quaternion (w, x, y, z).
  struct Pose {
    Point position{};
    std::array<double, 4> rotation{1, 0, 0, 0};
  };

  /// A box or ellipsoid with these half sizes, or a cylinder along z.
  struct Solid {
    enum class Shape : std::uint8_t { box, cylinder, sphere };
    Shape shape = Shape::box;
    Point half_size{};
    int colour = 0;
    Pose offset;  ///< In the body's frame.
  };

  /// One pose per time, or one for all.
  struct Body {
    std::vector<Solid> solids;
    std::vector<Pose> poses;
  };

  /// One polyline per time, or one for all.
  struct Line {
    std::vector<std::vector<Point>> points;
    int colour = 0;
    double width_px = 2;
  };

  /// z on a regular grid from (x0, y0) to (x1, y1), in rows of constant y. Keep it under 60 x 60.
  struct Ground {
    double x0 = 0, x1 = 0, y0 = 0, y1 = 0;
    int columns = 0;
    std::vector<double> z;
  };

  std::string title;
  std::vector<double> times;  ///< Seconds; thinned to 1,500 frames.
  std::vector<Body> bodies;   ///< The camera follows the first.
  std::vector<Line> lines;
  Ground ground;
  std::vector<Mark> events;  ///< Captions, shown from their time on.
  bool z_down = false;
  double view_m = 4;  ///< The width of the scene first shown.
};

struct Page {
  using Block = std::variant<Heading, Paragraph, Table, Plot, Replay>;

  std::string title;
  std::string subtitle;
  std::vector<Figure> headline;
  std::vector<Block> blocks;  ///< Neighbouring plots and replays share rows.
  std::string settings;       ///< Folded away at the end.

  void add(Block block);
};

/// One file that opens offline.
std::string html(const Page& page);

}  // namespace truekeel::report
