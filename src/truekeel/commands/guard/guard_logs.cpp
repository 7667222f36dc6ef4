#include "truekeel/commands/guard/guard_logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/guard/margin.hpp"
#include "truekeel/logs/mounting.hpp"

namespace truekeel::commands {
namespace {

void append_columns(Trace& run, const std::string& name, const Stream* from,
                    const std::vector<std::string>& columns) {
  if (from == nullptr || columns.empty()) return;
  std::vector<Channel> channels;
  std::vector<std::size_t> indices;
  channels.reserve(columns.size());
  for (const std::string& column : columns) {
    channels.push_back(from->channels[indices.emplace_back(from->index(column))]);
  }
  Stream& to = run.find(name) != nullptr ? *run.find(name) : run.add(name, channels);
  to.stamps.insert(to.stamps.end(), from->stamps.begin(), from->stamps.end());
  for (std::size_t row = 0; row < from->size(); ++row) {
    for (const std::size_t index : indices) to.values.push_back(from->at(row, index));
  }
}

}  // namespace

logs::Wanted wanted_by(const guard::Vehicle& vehicle) {
  logs::Wanted wanted{.needed = {"imu"}, .optional = {"command"}, .keep_faults = true};
  if (!vehicle.beams.empty()) wanted.optional.emplace_back("range");
  if (!vehicle.arm.empty()) wanted.optional.emplace_back("joints");
  return wanted;
}

void refuse_overwriting(const files::Path& out, std::span<const logs::Log> found) {
  for (const logs::Log& log : found) {
    for (const files::Path& file : log.files) {
      if (std::error_code absent; std::filesystem::equivalent(out, file, absent)) {
        throw InputError(out.string() + ": is one of the logs, and would be overwritten");
      }
    }
  }
}

void check_against_guard(const std::string& name, const Vec3& usual, const Vec3& first,
                         const Mat3& R_BS, const guard::Vehicle& vehicle) {
  if (guard::tilt_of(R_BS * first) < radians(45) &&
      std::abs(std::log(first.norm() / vehicle.gravity)) < std::log(1.3)) {
    return;
  }
  if (!(std::abs(std::log(usual.norm() / vehicle.gravity)) < std::log(1.5))) {
    throw InputError(fmt::format(
        "{}: gravity reads {:.3g} m/s^2 but the guard's is {:.3g}; give the log's --units, or "
        "train with --set vehicle.gravity={:.3g} if that is where it drove",
        name, usual.norm(), vehicle.gravity, usual.norm()));
  }
  logs::check_upright(name, usual, R_BS);
}

void drop_unlogged_sensors(guard::Vehicle& vehicle, const Trace& log, const std::string& name,
                           const Context& context) {
  const Stream* ranges = log.find("range");
  if (!vehicle.beams.empty() && ranges == nullptr) {
    context.warn(name + ": no range readings, so the look-ahead is left out");
    vehicle.beams.clear();
  } else if (!vehicle.beams.empty() && ranges->width() != vehicle.beams.size()) {
    throw InputError(fmt::format("{}: has {} range beams and the vehicle {}; choose with --topic",
                                 name, ranges->width(), vehicle.beams.size()));
  }
  const Stream* joints = log.find("joints");
  const auto missing = std::ranges::find_if(vehicle.arm, [&](const guard::ArmLink& link) {
    return joints == nullptr || !joints->has(link.joint);
  });
  if (missing != vehicle.arm.end()) {
    context.warn(name + ": no states of the joint '" + missing->joint +
                 "', so the arm is taken to stay as the vehicle file has it");
    vehicle.arm.clear();
  }
}

void append_block(Trace& run, const Trace& block, const guard::Vehicle& vehicle) {
  append_columns(run, "imu", block.find("imu"), guard::imu_channel_names());
  if (const Stream* ranges = block.find("range"); ranges != nullptr && !vehicle.beams.empty()) {
    append_columns(run, "ranges", ranges, names_of(ranges->channels));
  }
  std::vector<std::string> joints;
  joints.reserve(vehicle.arm.size());
  for (const guard::ArmLink& link : vehicle.arm) joints.push_back(link.joint);
  append_columns(run, "joints", block.find("joints"), joints);
  append_columns(run, "command", block.find("command"), {"forward"});
}

ScoreUnit score_unit(const guard::Model& model, std::string_view detector) {
  if (detector.ends_with("forecast") && model.scored_channels.front().starts_with('a')) {
    return {"m/s²"};
  }
  const std::string_view unit = guard::unit_of(detector);
  return unit == "rad" ? ScoreUnit{"deg", degrees(1)} : ScoreUnit{std::string(unit)};
}

}  // namespace truekeel::commands
