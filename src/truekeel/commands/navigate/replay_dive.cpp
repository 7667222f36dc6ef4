#include <fmt/format.h>

#include "truekeel/commands/navigate/navigate.hpp"
#include "truekeel/study/log_navigation.hpp"

namespace truekeel::commands {
namespace {

/// Each stream's stamps must rise, so a sample that was repeated or overtaken is left out.
void append_if_newer(Stream& stream, Nanos time, std::span<const double> row) {
  if (stream.size() == 0 || time > stream.stamps.back()) stream.append(time, row);
}

class SampleKeeper {
 public:
  explicit SampleKeeper(Trace& trace)
      : dvl_(trace.add("dvl", {{"u", "m/s"}, {"v", "m/s"}, {"w", "m/s"}})),
        attitude_(trace.add("attitude", {{"roll", "rad"}, {"pitch", "rad"}, {"yaw", "rad"}})),
        depth_(trace.add("depth", {{"depth", "m"}})),
        demand_(trace.add("demand", {})) {}

  void keep(const pilot::Measurement& sample) {
    if (const auto* dvl = std::get_if<pilot::DvlSample>(&sample)) {
      if (dvl->track == pilot::DvlSample::Track::bottom)
        append_if_newer(dvl_, dvl->time, {dvl->v_S.data(), 3});
    } else if (const auto* attitude = std::get_if<pilot::AttitudeSample>(&sample)) {
      append_if_newer(attitude_, attitude->time, {attitude->rpy.data(), 3});
    } else if (const auto* depth = std::get_if<pilot::DepthSample>(&sample)) {
      append_if_newer(depth_, depth->time, {&depth->depth, 1});
    }
  }

  void keep(Nanos now, const marine::Thrusts& thrusts) {
    const auto count = static_cast<std::size_t>(thrusts.size());
    while (demand_.width() < count)
      demand_.channels.push_back({fmt::format("demand_{}", demand_.width() + 1), "N"});
    append_if_newer(demand_, now, {thrusts.data(), count});
  }

 private:
  Stream &dvl_, &attitude_, &depth_, &demand_;
};

}  // namespace

ReplayedDive replay_dive(const files::Path& recording, bool keep_samples, const Context& context) {
  ReplayedDive dive{.track = study::track_stream()};
  dive.track.channels.push_back({"state", ""});
  for (int channel = 1; channel <= 6; ++channel)
    dive.track.channels.push_back({fmt::format("rc{}", channel), "us"});

  SampleKeeper samples(dive.samples);
  Nanos latest = 0;
  live::Companion::Outlets outlets;
  outlets.say = [&](const std::string& line) { dive.said.push_back({latest, "said", line}); };
  if (keep_samples) outlets.on_sample = [&](const auto& sample) { samples.keep(sample); };

  dive.replayed =
      replay_session(recording, outlets, [&](Nanos now, const live::Companion& companion) {
        latest = now;
        context.progress({}, 0);
        if (keep_samples) samples.keep(now, companion.thrusts());
        const pilot::Estimate& estimate = companion.pilot().estimate();
        if (estimate.status == pilot::NavigationStatus::starting) return;
        const auto& [state, channels] = companion.decision();
        std::vector<double> row = study::track_row(estimate);
        row.push_back(static_cast<double>(state));
        row.insert(row.end(), channels.begin(), channels.end());
        append_if_newer(dive.track, now, row);
      });
  return dive;
}

}  // namespace truekeel::commands
