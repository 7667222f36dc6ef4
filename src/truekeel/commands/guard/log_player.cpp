#include "truekeel/commands/guard/log_player.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "truekeel/commands/guard/guard_logs.hpp"
#include "truekeel/core/error.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/files/json.hpp"
#include "truekeel/live/ros2/recorded_guard.hpp"
#include "truekeel/study/driving.hpp"

namespace truekeel::commands {
namespace {

constexpr std::size_t most_waiting = 50'000;  // Rows; a stream that lags further has fallen silent.

/// The rows of `waiting` that every stream has reached, which are taken out of it.
Trace take_ready(Trace& waiting, bool finished) {
  const Stream& imu = waiting.at("imu");
  const bool crowded = std::ranges::max(waiting.streams, {}, &Stream::size).size() > most_waiting;
  Nanos until = std::numeric_limits<Nanos>::max();
  if (!finished && !crowded) {
    if (imu.size() == 0) return {};
    for (const Stream& stream : waiting.streams) {
      until = std::min(until, stream.size() > 0 ? stream.stamps.back() : imu.stamps.front() - 1);
    }
  }
  Trace ready;
  for (Stream& stream : waiting.streams) {
    Stream& part = ready.add(stream.name, stream.channels);
    const auto rows =
        std::ranges::find_if(stream.stamps, [&](Nanos each) { return each > until; }) -
        stream.stamps.begin();
    const auto move_rows = [](auto& from, auto& to, std::ptrdiff_t count) {
      to.assign(from.begin(), from.begin() + count);
      from.erase(from.begin(), from.begin() + count);
    };
    move_rows(stream.stamps, part.stamps, rows);
    move_rows(stream.values, part.values, rows * static_cast<std::ptrdiff_t>(stream.width()));
  }
  return ready;
}

/// Which streams a log has, from its first blocks.
Trace first_streams(const logs::Log& log, const logs::Options& reading,
                    const logs::Wanted& wanted) {
  struct Enough {};
  Trace streams;
  std::size_t rows = 0;
  try {
    logs::read_blocks(log, reading, wanted, [&](const Trace& block) {
      streams = block;
      for (const Stream& stream : block.streams) rows += stream.size();
      if (rows > most_waiting) throw Enough{};
    });
  } catch (const Enough&) {
    return streams;
  }
  return streams;
}

}  // namespace

Played play_log(const logs::Log& log, const logs::Options& reading, guard::Model model,
                const std::string& with, study::ForecastErrors& errors, const Context& context) {
  guard::Vehicle& vehicle = model.vehicle;
  if (const auto mounting = logs::find_mounting(log, reading)) {
    model.mount = rpy_from_rotation(mounting->R_BS);
  }
  if (!vehicle.beams.empty() || !vehicle.arm.empty()) {
    drop_unlogged_sensors(vehicle, first_streams(log, reading, wanted_by(vehicle)), log.name,
                          context);
  }
  Played played{std::make_unique<Playback>(std::make_shared<guard::Model>(model), with, errors)};

  Trace waiting;
  std::optional<Vec3> first_gravity;
  Vec3 accel_sum = Vec3::Zero();
  const auto play = [&](bool finished) {
    if (waiting.find("imu") == nullptr) return;
    const Trace ready = take_ready(waiting, finished);
    const Stream* imu = ready.find("imu");
    if (imu == nullptr) return;
    if (!first_gravity && imu->size() > 0) first_gravity = study::first_gravity(ready);
    for (std::size_t i = 0; i < imu->size(); ++i) {
      const guard::ImuSample sample = guard::imu_sample(*imu, i);
      if (is_valid(sample)) accel_sum += sample.accel;
    }
    played.playback->play(ready);
  };
  const logs::Summary summary =
      logs::read_blocks(log, reading, wanted_by(vehicle), [&](const Trace& block) {
        context.progress({}, 0);
        append_block(waiting, block, vehicle);
        play(false);
      });
  play(true);

  const guard::Conditioner::Counts& counts = played.playback->guard().counts();
  if (!first_gravity) throw InputError(log.name + ": has no IMU samples");
  check_against_guard(log.name, accel_sum / static_cast<double>(counts.samples - counts.invalid),
                      *first_gravity, rotation_from_rpy(model.mount), vehicle);
  if (played.playback->duration() == 0) {
    throw InputError(fmt::format("{}: the guard needs IMU samples under {:g} s apart", log.name,
                                 conditioning(model).longest_hole));
  }
  for (const std::string& warning : summary.warnings) context.warn(warning);
  played.gaps = counts.gaps;
  played.duplicates = counts.duplicates;
  for (const logs::StreamSummary& stream : summary.streams) {
    if (stream.name == "imu") played.duplicates += static_cast<std::int64_t>(stream.duplicates);
  }
  if (counts.gaps > 0) {
    context.warn(fmt::format(
        "{}: the guard started afresh at {} gaps or jumps in time; on the rover, a silence of "
        "over {:g} s is a stop",
        log.name, counts.gaps, model.settings.faults.silence));
  }
  return played;
}

Played play_recording(const files::Path& path, const guard::Model& model, const std::string& with,
                      study::ForecastErrors& errors, const Context& context) {
  std::unique_ptr<Playback> playback;
  live::read_recording(path, [&](const live::Record& record) {
    context.progress({}, 0);
    if (playback) {
      live::repeat(record, playback->guard());
      return playback->note_verdict();
    }
    live::GuardSetup setup;
    from_value(files::parse_json(record.bytes, record.place), setup);
    playback = std::make_unique<Playback>(setup.applied_to(model), with.empty() ? setup.with : with,
                                          errors);
  });
  if (!playback || playback->duration() == 0) {
    throw InputError(path.string() + ": has no IMU samples");
  }
  const guard::Conditioner::Counts counts = playback->guard().counts();
  return {std::move(playback), counts.gaps, counts.duplicates};
}

}  // namespace truekeel::commands
