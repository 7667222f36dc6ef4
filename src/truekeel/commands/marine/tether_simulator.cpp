#include <fmt/format.h>

#include "truekeel/commands/simulator.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/report/series.hpp"
#include "truekeel/sim/rov/tow.hpp"

namespace truekeel::commands {
namespace {

using report::Plot;
using report::Replay;
using sim::rov::TowScenario;

Value resolve(const Choice& choice, const Context& /*context*/) {
  if (!choice.with.empty()) throw InputError("--with: a tether scenario has no controller");
  if (!choice.guard.empty()) throw InputError("--guard: a tether scenario has no guard");
  auto scenario = files::load<TowScenario>(choice.scenario);
  if (!scenario.path.file.empty())
    scenario.path.file = std::filesystem::absolute(scenario.path.file);
  return to_value(scenario);
}

Run tow(const Value& settings, std::uint64_t seed, bool traced) {
  const auto scenario = files::load<TowScenario>(settings);
  return sim::rov::run(scenario, scenario.path.sampled(), seed, traced);
}

Replay replay(const Stream& shapes, double length) {
  Replay scene{"The tether", shapes.seconds()};
  Replay::Body end{{{Replay::Solid::Shape::sphere, {length / 100, length / 100, length / 100}}}};
  Replay::Line line{{}, 1, 3};
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    auto& points = line.points.emplace_back();
    for (std::size_t k = 0; k < shapes.width(); k += 3) {
      points.push_back({shapes.at(i, k), shapes.at(i, k + 1), shapes.at(i, k + 2)});
    }
    end.poses.push_back({points.back()});
  }
  scene.bodies.push_back(std::move(end));
  scene.lines.push_back(std::move(line));
  scene.z_down = true;
  scene.view_m = 2.5 * length;
  return scene;
}

Plot side_view(const Stream& shapes) {
  Plot plot{"Shape, seen from the west", "Depth (m)", {}, Plot::Kind::map, "North (m)"};
  plot.downward = true;
  for (const std::size_t i : {std::size_t{0}, shapes.size() / 2, shapes.size() - 1}) {
    auto& series = plot.series.emplace_back(fmt::format("{:g} s", to_seconds(shapes.stamps[i])));
    for (std::size_t k = 0; k < shapes.width(); k += 3) {
      series.x.push_back(shapes.at(i, k));
      series.y.push_back(shapes.at(i, k + 2));
    }
  }
  return plot;
}

void draw(const Value& settings, const Run& run, report::Page& page) {
  const auto scenario = files::load<TowScenario>(settings);
  const Stream& rows = run.trace.at("tether");
  const Stream& shapes = run.trace.at("replay");
  const auto line = [&](const char* channel, const char* name) {
    return report::over_time(rows, channel, name);
  };
  page.headline = {
      {"Pull on the vehicle", metric(run.metrics, "pull_rms_n"), "N", "RMS"},
      {"Peak tension", metric(run.metrics, "peak_tension_n"), "N", "anywhere along the tether"}};
  Plot tension{"Tension at the ship", "Tension (N)", {line("top_tension", "Top")}};
  if (const auto& load = scenario.tether.working_load) {
    const double share = metric(run.metrics, "working_load_share");
    page.headline.push_back(
        {"Of the working load", 100 * share, "%", share > 1 ? "overloaded" : ""});
    if (share > 0.3) tension.y_marks.push_back({"Working load", *load});
  }
  page.add(replay(shapes, std::ranges::max(rows.column("length"))));
  page.add(side_view(shapes));
  page.add(report::Heading{"Loads"});
  page.add(Plot{"Force on the vehicle",
                "Force (N)",
                {line("fx", "North"), line("fy", "East"), line("fz", "Down")}});
  page.add(std::move(tension));
  page.add(Plot{
      "The lower end", "Position (m)", {line("x", "North"), line("y", "East"), line("z", "Down")}});
  page.add(Plot{"Paid out", "Length (m)", {line("length", "Length")}});
}

}  // namespace

Simulator tether_simulator() {
  return {{"tether", tow},
          resolve,
          [] { return describe<TowScenario>(); },
          draw,
          {"pull_rms_n", "peak_tension_n"}};
}

}  // namespace truekeel::commands
