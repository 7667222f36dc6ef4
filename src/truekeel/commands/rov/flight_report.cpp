#include <fmt/format.h>

#include "truekeel/commands/marine/holding_report.hpp"
#include "truekeel/commands/rov/rov.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/report/series.hpp"

namespace truekeel::commands {
namespace {

using report::over_time;
using report::Plot;
using report::Replay;
using report::Series;
using Style = Series::Style;

constexpr double to_degrees = degrees(1);

Vec3 position(const Stream& stream, std::size_t row, std::size_t first_channel) {
  return Vec3(&stream.row(row)[first_channel]);
}

/// Every channel named `prefix` and a number from 1 up.
Plot numbered(const Stream& flight, const std::string& prefix, Plot plot, double scale = 1) {
  for (int i = 1; flight.has(prefix + std::to_string(i)); ++i) {
    plot.series.push_back(over_time(flight, prefix + std::to_string(i), std::to_string(i), scale));
  }
  return plot;
}

Replay::Line moving_line(const Stream& frames, const std::string& name, int colour, double width) {
  Replay::Line line{std::vector<std::vector<Replay::Point>>(frames.size()), colour, width};
  for (int i = 0; frames.has(fmt::format("{}{}_x", name, i)); ++i) {
    const std::size_t first = frames.index(fmt::format("{}{}_x", name, i));
    for (std::size_t row = 0; row < frames.size(); ++row) {
      const Vec3 p = position(frames, row, first);
      line.points[row].push_back({p.x(), p.y(), p.z()});
    }
  }
  return line;
}

Replay replay(const marine::Vehicle& vehicle, const Run& run) {
  const Stream& frames = run.trace.at("replay");
  const Vec3 half = vehicle.hull.size / 2;
  Replay scene{.title = "Replay", .times = frames.seconds(), .z_down = true};
  scene.view_m = 12 * half.maxCoeff();

  Replay::Body& hull = scene.bodies.emplace_back();
  const double lamp = half.minCoeff() / 3;
  hull.solids = {{Replay::Solid::Shape::box, {half.x(), half.y(), half.z()}, 0},
                 {Replay::Solid::Shape::sphere, {lamp, lamp, lamp}, 3, {{half.x(), 0, -lamp}}}};
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::span<const double> r = frames.row(i);
    hull.poses.push_back({{r[0], r[1], r[2]}, {r[3], r[4], r[5], r[6]}});
  }

  const Stream& flight = run.trace.at("flight");
  const std::size_t reference = flight.index("reference_x");
  Replay::Line path{{{}}, 7, 1};
  for (std::size_t i = 0; i < flight.size(); i += 1 + flight.size() / 400) {
    const Vec3 p = position(flight, i, reference);
    path.points[0].push_back({p.x(), p.y(), p.z()});
  }
  scene.lines.push_back(std::move(path));
  if (vehicle.arm) scene.lines.push_back(moving_line(frames, "arm", 1, 6));
  if (vehicle.tether) scene.lines.push_back(moving_line(frames, "tether", 2, 2));
  for (const Event& event : run.trace.events) {
    if (event.kind != "warning") scene.events.push_back({event.text, to_seconds(event.time)});
  }
  return scene;
}

Series heading_error(const Stream& flight, const std::string& channel, std::string name) {
  Series series{std::move(name), flight.seconds(), flight.column("reference_yaw")};
  const std::vector<double> yaw = flight.column(channel);
  for (std::size_t i = 0; i < yaw.size(); ++i) {
    series.y[i] = degrees(wrap_angle(series.y[i] - yaw[i]));
  }
  return series;
}

void add_headline(const Metrics& metrics, report::Page& page) {
  const auto figure = [&](const char* label, const char* name, double scale, const char* unit,
                          const std::string& note) {
    if (const Metric* found = find_metric(metrics, name)) {
      page.headline.push_back({label, scale * found->value, unit, note});
    }
  };
  figure("Tracking error", "tracking_rms_m", 100, "cm", "RMS, against the estimate");
  figure("True error", "true_rms_m", 100, "cm", "RMS, with navigation's drift");
  figure("Heading error", "yaw_rms_rad", to_degrees, "deg", "RMS");
  figure("Pitch", "pitch_rms_rad", to_degrees, "deg", "RMS");
  figure("Command variation", "command_variation_n_per_s", 1, "N/s", "all thrusters");
  const Metric* used = find_metric(metrics, "working_load_used");
  figure("Peak tension", "peak_tension_n", 1, "N",
         used != nullptr ? rounded_text(100 * used->value, 3) + "% of the working load"
                         : "anywhere on the tether");
}

std::string passive_axes(const sim::rov::Scenario& scenario) {
  const pilot::Craft craft(scenario.believed(), scenario.sea.density, 1 / scenario.pilot.rate);
  std::vector<std::string> passive;
  for (int axis = 0; axis < 6; ++axis) {
    if (craft.scales.authority(axis) == 0) passive.emplace_back(pilot::axis_names.at(axis));
  }
  return passive.empty() ? "The thrusters control all six axes."
                         : "The thrusters cannot control " + join(passive) + ".";
}

}  // namespace

Series track(const Run& run, const std::string& prefix, std::string name, bool in_space) {
  const Stream& flight = run.trace.at("flight");
  Series series{std::move(name), flight.column(prefix + "y"), flight.column(prefix + "x")};
  if (in_space) series.z = flight.column(prefix + "z");
  if (prefix == "reference_") series.style = Style::dashed;
  return series;
}

Series distance(const Run& run, const std::string& from, const std::string& to, std::string name) {
  const Stream& flight = run.trace.at("flight");
  const std::size_t a = flight.index(from + "x");
  const std::size_t b = flight.index(to + "x");
  Series series{std::move(name), flight.seconds()};
  for (std::size_t i = 0; i < flight.size(); ++i) {
    series.y.push_back(100 * (position(flight, i, a) - position(flight, i, b)).norm());
  }
  return series;
}

Plot loads(const Run& run, const std::string& source, bool moments) {
  const Stream& flight = run.trace.at("flight");
  Plot plot{fmt::format("{} of the {} on the hull", moments ? "Moment" : "Force", source),
            moments ? "Moment (N m)" : "Force (N)"};
  for (int i = 0; i < 3; ++i) {
    const std::string channel = fmt::format("{}_{}{}", source, moments ? 'm' : 'f', "xyz"[i]);
    const std::string axis = pilot::axis_names.at(moments ? i + 3 : i);
    plot.series.push_back(over_time(flight, channel, axis));
    plot.series.back().colour = i;
    plot.series.push_back(
        over_time(flight, "modelled_" + channel, axis + ", modelled", 1, Style::dashed));
    plot.series.back().colour = i;
  }
  return plot;
}

void draw_flight(const Value& settings, const Run& run, report::Page& page) {
  const auto scenario = files::load<sim::rov::Scenario>(settings);
  const Stream& flight = run.trace.at("flight");
  if (scenario.holding) {
    draw_holding(scenario.holding_at_end(), scenario.sea.current, page);
    page.add(report::Heading{"One flight"});
  }
  add_headline(run.metrics, page);
  for (const Event& event : run.trace.events) {
    if (event.kind == "warning") page.add(report::Paragraph{"Warning: " + event.text + "."});
  }

  page.add(replay(scenario.vehicle, run));
  page.add(Plot{"Path from above",
                "North (m)",
                {track(run, "reference_", "reference", false),
                 track(run, "estimated_", "estimate", false), track(run, "", "true", false)},
                Plot::Kind::map,
                "East (m)"});

  page.add(report::Heading{"Errors, thrust and loads"});
  page.add(report::Paragraph{
      fmt::format("Metrics count from {:g} s. {}", scenario.scored_from, passive_axes(scenario))});
  Plot errors{"Distance from the reference",
              "Distance (cm)",
              {distance(run, "reference_", "estimated_", "estimate"),
               distance(run, "reference_", "", "true")}};
  for (const Event& event : run.trace.events) {
    if (event.kind != "warning") errors.x_marks.push_back({event.text, to_seconds(event.time)});
  }
  page.add(std::move(errors));
  page.add(
      Plot{.title = "Depth",
           .y_label = "Depth (m)",
           .series = {over_time(flight, "reference_z", "reference", 1, Style::dashed),
                      over_time(flight, "estimated_z", "estimate"), over_time(flight, "z", "true")},
           .downward = true});
  page.add(Plot{
      "Heading error",
      "Angle (deg)",
      {heading_error(flight, "estimated_yaw", "estimate"), heading_error(flight, "yaw", "true")}});
  page.add(Plot{"Tilt",
                "Angle (deg)",
                {over_time(flight, "roll", "roll", to_degrees),
                 over_time(flight, "pitch", "pitch", to_degrees)}});
  page.add(numbered(flight, "demand_", {"Demand on each thruster", "Thrust (N)"}));
  Plot water{"The water at the vehicle", "Velocity (m/s)"};
  int colour = 0;
  for (const std::string way : {"north", "east", "down"}) {
    water.series.push_back(over_time(flight, "water_" + way, way));
    water.series.back().colour = colour;
    water.series.push_back(
        over_time(flight, "estimated_water_" + way, way + ", estimated", 1, Style::dashed));
    water.series.back().colour = colour++;
  }
  page.add(std::move(water));
  if (scenario.vehicle.tether) {
    page.add(loads(run, "tether", false));
    page.add(loads(run, "tether", true));
  }
  if (scenario.vehicle.arm) {
    page.add(loads(run, "arm", false));
    page.add(loads(run, "arm", true));
  }
  if (scenario.vehicle.arm && scenario.pilot.arm_cycle) {
    page.add(numbered(flight, "joint_", {"Joints", "Angle (deg)"}, to_degrees));
  }
}

}  // namespace truekeel::commands
