#include "truekeel/commands/rov/reproduce_rov.hpp"

#include <fmt/format.h>

#include "truekeel/commands/rov/rov.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/pilot/controllers/sarwnn.hpp"
#include "truekeel/report/series.hpp"
#include "truekeel/sim/rov/closed_loop.hpp"
#include "truekeel/study/comparison.hpp"

namespace truekeel::commands {
namespace {

using report::over_time;
using report::Plot;

constexpr std::array scenarios{"depth-heading", "rectangle", "zigzag", "helix", "arm-hold"};

struct Settings {
  std::string seeds = "0:5";

  void declare(Fields& f) {
    f.text("seeds", seeds, "FROM:TO for the tables; the plots show the first");
  }
};

struct Contender {
  std::string label;
  std::string with;
  std::string gains;  ///< TOML, laid over those of `with`.

  Value settings(const char* scenario, const char* sea = "tank") const {
    const Value set =
        Value::table({{"sea", sea}, {"controller", files::parse_toml(gains, {label})}});
    return rov_simulator().resolve(choose(scenario, set, with), {});
  }
};
using Contenders = std::vector<Contender>;

Contender varied(const std::string& gains) { return {"SARWNN, " + gains, "sarwnn", gains}; }

class Reproduction {
 public:
  Reproduction(const Settings& settings, const Context& context)
      : seeds_(parse_seeds(settings.seeds)), context_(context) {
    page.title = "The SARWNN paper, reproduced";
    page.subtitle = "SY-II in simulation; seeds " + settings.seeds;
  }

  void depth_and_heading() {
    page.add(report::Heading{"Case study 1, Figure 7: depth and heading together"});
    const Contenders shown = with_rivals({varied("ks = 1.5"), varied("ks = 7")});
    const std::vector<Run> runs = fly("depth-heading", shown);
    page.add(
        channel(shown, runs, "z", {.title = "Depth", .y_label = "Depth (m)", .downward = true}));
    page.add(channel(shown, runs, "yaw", {"Heading", "Angle (deg)"}, degrees(1)));
    page.add(errors(shown, runs));
    page.add(loads(runs[0], "tether", false));
    page.add(loads(runs[0], "tether", true));
  }

  void paths() {
    path("(a): rectangle", "rectangle", {varied("ks = 1.5"), varied("ks = 7")});
    path("(b): Z", "zigzag", {varied("ks = 1.5"), varied("bu = 0.3"), varied("delta = 0.5")});
    path("(c): helix", "helix", {varied("bu = 0.3"), varied("delta = 0.5")});
  }

  void arm() {
    page.add(report::Heading{"Case study 2, Figure 9: holding station while the arm moves"});
    const Contenders shown = with_rivals({});
    const std::vector<Run> runs = fly("arm-hold", shown);
    page.add(loads(runs[0], "arm", false));
    page.add(loads(runs[0], "arm", true));
    page.add(errors(shown, runs));
    page.add(channel(shown, runs, "pitch", {"Pitch", "Angle (deg)"}, degrees(1)));
    page.add(channel(shown, runs, "joint_1", {"Shoulder", "Angle (deg)"}, degrees(1)));
  }

  void lyapunov();

  /// Means over the five scenarios, with the error as a share of the first contender's.
  void table(const std::string& title, const char* sea, const Contenders& contenders) {
    const Simulator simulator = rov_simulator();
    Table table{title + " in " + sea,
                {"Controller", "Failed", "Error (cm)", "Against the first", "True error (cm)",
                 "Heading (deg)", "Pitch (deg)", "Variation (N/s)"}};
    std::vector<study::Outcome> first;
    for (const Contender& contender : contenders) {
      std::vector<study::Job> jobs;
      for (const char* scenario : scenarios) {
        const Value settings = contender.settings(scenario, sea);
        for (const std::uint64_t seed : seeds_) jobs.push_back({simulator.task, settings, seed});
      }
      const auto outcomes = study::run_jobs(jobs, context_, table.title + ": " + contender.label);
      if (first.empty()) first = outcomes;
      Value means = Value::table();
      for (const study::Pooled& each : study::pool(outcomes)) means[each.name] = each.interval.mean;
      const auto mean = [&](const char* name, double scale) {
        return means.find(name) != nullptr ? Value(scale * means.at(name).as_number()) : Value();
      };
      const std::size_t failed = study::count_failures(outcomes);
      table.rows.push_back(
          {contender.label, failed, mean("tracking_rms_m", 100),
           study::interval_text(study::pair_up(outcomes, first, "tracking_rms_m").ratio),
           mean("true_rms_m", 100), mean("yaw_rms_rad", degrees(1)),
           mean("pitch_rms_rad", degrees(1)), mean("command_variation_n_per_s", 1)});
      result.json["rows"].push(Value::table({{"table", title},
                                             {"sea", sea},
                                             {"with", contender.label},
                                             {"failed", failed},
                                             {"metrics", means}}));
      if (title == "Baselines" && sea == std::string_view("tank")) {
        page.headline.push_back({contender.label, table.rows.back()[2], "cm", "error in the tank"});
      }
    }
    page.add(table);
    result.tables.push_back(std::move(table));
  }

  report::Page page;
  Result result;

 private:
  static Contenders with_rivals(Contenders variants) {
    variants.insert(variants.begin(), {{"SARWNN", "sarwnn"}, {"S-surface", "s-surface"}});
    return variants;
  }

  std::vector<Run> fly(const char* scenario, const Contenders& contenders) const {
    std::vector<Run> runs(contenders.size());
    const auto work = [&](std::size_t i) {
      runs[i] = rov_simulator().task.run(contenders[i].settings(scenario), seeds_[0], true);
    };
    study::parallel_for(runs.size(), work, context_, scenario);
    return runs;
  }

  static Plot channel(const Contenders& shown, const std::vector<Run>& runs, const char* name,
                      Plot plot, double scale = 1) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      plot.series.push_back(over_time(runs[i].trace.at("flight"), name, shown[i].label, scale));
    }
    return plot;
  }

  static Plot errors(const Contenders& shown, const std::vector<Run>& runs) {
    Plot plot{.title = "Tracking error", .y_label = "Distance (cm)", .log_y = true};
    for (std::size_t i = 0; i < runs.size(); ++i) {
      plot.series.push_back(distance(runs[i], "reference_", "estimated_", shown[i].label));
    }
    return plot;
  }

  void path(const std::string& title, const char* scenario, const Contenders& variants) {
    page.add(report::Heading{"Case study 1, Figure 8" + title});
    const Contenders shown = with_rivals(variants);
    const std::vector<Run> runs = fly(scenario, shown);
    const bool in_space = scenario == std::string_view("helix");
    Plot plot{.title = "Estimated path",
              .y_label = "North (m)",
              .kind = in_space ? Plot::Kind::space : Plot::Kind::map,
              .x_label = "East (m)",
              .z_label = "Depth (m)",
              .downward = in_space};
    for (std::size_t i = 0; i < runs.size(); ++i) {
      plot.series.push_back(track(runs[i], "estimated_", shown[i].label, in_space));
    }
    plot.series.push_back(track(runs[0], "reference_", "reference", in_space));
    page.add(std::move(plot));
    page.add(errors(shown, runs));
  }

  std::vector<std::uint64_t> seeds_;
  const Context& context_;
};

/// Keeps a copy of the controller after each of its steps.
class Remembering final : public pilot::Controller {
 public:
  explicit Remembering(std::vector<pilot::Sarwnn>& history) : history_(history) {}

  Vec6 wrench(const pilot::Situation& situation) override {
    history_.push_back(pilot::Sarwnn(history_.back()));
    return history_.back().wrench(situation);
  }
  void reset() override { history_.back().reset(); }

 private:
  std::vector<pilot::Sarwnn>& history_;
};

void Reproduction::lyapunov() {
  page.add(report::Heading{"The Lyapunov function (49)"});
  page.add(report::Paragraph{
      "The ideal parameters are unknown, so those at the end of the run stand for them. The paper "
      "proves that V never rises; with lagging thrusters, noise and waves it does."});
  const auto scenario = files::load<sim::rov::Scenario>(varied("").settings("depth-heading"));
  const pilot::Craft craft(scenario.believed(), scenario.sea.density, 1 / scenario.pilot.rate);
  std::vector<pilot::Sarwnn> history{
      {files::load<pilot::SarwnnGains>(scenario.pilot.controller.gains), craft}};
  sim::rov::run(scenario, seeds_[0], false,
                [&](const pilot::Craft&) { return std::make_unique<Remembering>(history); });
  report::Series series{"V"};
  double rises = 0;
  for (std::size_t i = 1; i < history.size(); ++i) {
    series.x.push_back(static_cast<double>(i) * craft.period);
    series.y.push_back(history[i].lyapunov(history.back()));
    if (i > 1 && series.y[i - 1] > series.y[i - 2]) ++rises;
  }
  const double share = rises / static_cast<double>(series.y.size() - 1);
  result.json["lyapunov"] = Value::table(
      {{"first", series.y.front()}, {"last", series.y.back()}, {"share_rising", share}});
  page.add(Plot{.title = fmt::format("Along the step: it rises on {:.0f}% of steps", 100 * share),
                .y_label = "V",
                .series = {std::move(series)},
                .log_y = true});
}

}  // namespace

std::vector<FieldInfo> reproduce_rov_settings() { return describe<Settings>(); }

Result reproduce_rov(const Value& set, const files::Path& out, const Context& context) {
  const auto settings = files::load<Settings>(Value::table(), set);
  Reproduction paper(settings, context);
  paper.depth_and_heading();
  paper.paths();
  paper.arm();
  paper.lyapunov();

  const Contender tuned{"SARWNN", "sarwnn"};
  paper.page.add(report::Heading{"The paper's gains and laws"});
  paper.table("Sweeps", "tank",
              {tuned, varied("ks = 1.5"), varied("ks = 7"), varied("bu = 0.02"), varied("bu = 0.3"),
               varied("delta = 0.01"), varied("delta = 0.5")});
  paper.table("As printed", "tank",
              {tuned,
               {"The paper's gains", "sarwnn-paper"},
               {"(48) as printed", "sarwnn", "network = 'printed'"},
               {"(47) as printed", "sarwnn", "robust = 'printed'"},
               {"All as printed", "sarwnn-paper", "network = 'printed'\nrobust = 'printed'"}});

  paper.page.add(report::Heading{"Baselines and ablations"});
  paper.page.add(report::Paragraph{
      "Each baseline was tuned with the same budget. The ablations keep SARWNN's tuned gains."});
  for (const char* sea : {"tank", "tide", "swell"}) {
    paper.table("Baselines", sea,
                {tuned,
                 {"S-surface", "s-surface"},
                 {"PID", "pid"},
                 {"Observer", "observer"},
                 {"MPC", "mpc"}});
    paper.table("Ablations", sea,
                {tuned,
                 {"No network", "sarwnn", "network = 'none'"},
                 {"Linear law", "sarwnn", "network = 'linear'"},
                 {"No feed-forward", "sarwnn", "feed_forward = false"},
                 {"No robust term", "sarwnn", "robust = 'none'"}});
  }

  paper.page.settings = write_settings(out, to_value(settings),
                                       "truekeel reproduce rov --set seeds=" + settings.seeds);
  write_report(out / "report.html", paper.page, paper.result);
  return std::move(paper.result);
}

}  // namespace truekeel::commands
