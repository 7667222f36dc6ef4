#include <fmt/format.h>

#include "truekeel/commands/simulator.hpp"
#include "truekeel/core/cancellation.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/files/csv.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/guard/vehicle.hpp"
#include "truekeel/logs/mcap_writer.hpp"

namespace truekeel::commands {
namespace {

struct Options {
  Value scenario;
  std::string with;
  std::string guard;
  std::int64_t seed = 0;
  std::string out;
  bool mcap = false;
  Value set;

  void declare(Fields& f) {
    f.required({"scenario"});
    f.source("scenario", scenario, "A scenario's preset or file");
    f.text("with", with, "A controller, a file of gains or a detector; by default the best");
    f.path("guard", guard, "A guard file; by default a preset rover's is trained and cached");
    f.integer("seed", seed, "", {0}, "Decides the sea or terrain, the noise and the model errors");
    f.path("out", out, "Folder for trace.csv and report.html; by default under out/");
    f.flag("mcap", mcap, "Also write trace.mcap, a ROS 2 bag of standard messages");
    f.raw("set", set, "Change a setting, as in sea=swell");
  }
};

void write_trace(const files::Path& folder, const Trace& trace) {
  std::vector<const Stream*> streams;
  for (const Stream& stream : trace.streams) {
    if (!stream.name.starts_with("replay")) streams.push_back(&stream);
  }
  files::write_csv(folder / "trace.csv", streams);
  if (const Stream* imu = trace.find("imu")) files::write_csv(folder / "imu.csv", *imu);
}

logs::McapFrames frames_of(const Value& settings) {
  const Value* rover = settings.find("rover");
  if (rover == nullptr) return {.marine = true};
  const std::vector<double> mount = files::load<guard::Vehicle>(*rover).mount;
  return {.R_BS = mount.empty() ? Mat3::Identity() : rotation_from_rpy(Vec3(mount.data()))};
}

Result simulate(const Options& options, const Context& context) {
  const Choice choice = choose(options.scenario, options.set, options.with, options.guard);
  const Simulator& simulator = simulator_for(choice.scenario);
  const Value settings = simulator.resolve(choice, context);
  const std::string name = short_name(options.scenario);
  const std::string with = contender_name(options.with, settings);

  const CancellationScope scope(context.is_cancelled);
  const double started = thread_cpu_seconds();
  Run run = simulator.task.run(settings, options.seed, true);
  const double cpu_s = thread_cpu_seconds() - started;
  context.progress({}, 1);
  for (const Event& event : run.trace.events) {
    if (event.kind == "warning") context.warn(event.text);
  }

  report::Page page{with.empty() ? name : name + " with " + with,
                    fmt::format("Seed {}; {:.4g} s simulated", options.seed, run.simulated_s)};
  simulator.draw(settings, run, page);

  const files::Path folder =
      options.out.empty() ? "out/" + name + (with.empty() ? "" : "-" + with) : options.out;
  write_trace(folder, run.trace);
  page.settings = write_settings(
      folder, settings, fmt::format("truekeel simulate settings.toml --seed {}", options.seed));

  Result result;
  result.json = Value::table({{"scenario", name},
                              {"with", with},
                              {"seed", options.seed},
                              {"metrics", metric_values(run.metrics)},
                              {"simulated_s", run.simulated_s},
                              {"cpu_s", cpu_s}});
  if (options.mcap) {
    logs::write_mcap(folder / "trace.mcap", run.trace, frames_of(settings));
    result.json["mcap"] = (folder / "trace.mcap").string();
  }
  Table& table = result.tables.emplace_back(Table{page.title, {"Metric", "Value"}});
  for (const Metric& each : run.metrics) table.rows.push_back({each.name, each.value});
  write_report(folder / "report.html", page, result);
  result.trace = std::move(run.trace);
  return result;
}

}  // namespace

Command simulate_command() {
  return make_command<Options, simulate>("simulate", "scenario", "Run one scenario and report it");
}

}  // namespace truekeel::commands
