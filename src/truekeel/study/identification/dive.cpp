#include "truekeel/study/identification/dive.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/study/logged_thrust.hpp"

namespace truekeel::study::identification {
namespace {

using Kind = Entry::Kind;
using Names = std::vector<std::string>;

constexpr Nanos lead_in = 3 * nanos_per_second;
constexpr Nanos piece_length = 15 * nanos_per_second;
constexpr Nanos longest_silence = nanos_per_second;
/// Faster samples would cost steps and tell nothing more.
constexpr Nanos least_spacing = nanos_per_second / 52;

void add_entries(const Stream* stream, const Names& channels, Kind kind,
                 std::vector<Entry>& entries) {
  if (stream == nullptr || !stream->has(channels[0])) return;
  if (!std::ranges::is_sorted(stream->stamps)) {
    throw InputError("time runs backwards in '" + stream->name + "'; split the log there");
  }
  std::vector<std::size_t> columns;
  for (const std::string& name : channels) columns.push_back(stream->index(name));
  marine::Thrusts values(columns.size());
  std::optional<Nanos> last;
  for (std::size_t row = 0; row < stream->size(); ++row) {
    const Nanos time = stream->stamps[row];
    for (int i = 0; i < values.size(); ++i) values[i] = stream->at(row, columns[i]);
    // A DVL that has lost the bottom may report zeros without saying so.
    if (!values.allFinite() || (kind == Kind::velocity && values.isZero(0))) continue;
    if (kind != Kind::demand && last && time - *last < least_spacing) continue;
    entries.push_back({time, kind, values});
    last = time;
  }
}

/// A simulator's trace has each sensor's columns beside the truth.
bool is_simulated(const logs::Loaded& log) {
  const Stream* table = log.trace.find("table");
  return table != nullptr && table->has("compass_roll") && table->has("roll");
}

std::vector<Entry> entries_of(const logs::Loaded& log, const Stream& demands) {
  std::vector<Entry> entries;
  if (is_simulated(log)) {
    const Stream* table = log.trace.find("table");
    add_entries(table, {"compass_roll", "compass_pitch", "compass_yaw"}, Kind::attitude, entries);
    add_entries(table, {"dvl_u", "dvl_v", "dvl_w"}, Kind::velocity, entries);
    add_entries(table, {"gauge_depth"}, Kind::depth, entries);
  } else {
    add_entries(log.trace.find("attitude"), {"roll", "pitch", "yaw"}, Kind::attitude, entries);
    add_entries(log.trace.find("dvl"), {"u", "v", "w"}, Kind::velocity, entries);
    add_entries(log.trace.find("depth"), {"depth"}, Kind::depth, entries);
  }
  add_entries(&demands, names_of(demands.channels), Kind::demand, entries);
  std::ranges::stable_sort(entries, {}, &Entry::time);
  return entries;
}

/// The times at which a logged arm is away from its stowed pose.
std::vector<Nanos> arm_out(const logs::Loaded& log, const marine::Vehicle& vehicle) {
  std::vector<Nanos> times;
  const Stream* table = log.trace.find("table");
  for (std::size_t i = 0; table != nullptr && vehicle.arm && i < vehicle.arm->links.size(); ++i) {
    const std::string name = fmt::format("joint_{}", i + 1);
    if (!table->has(name)) continue;
    const std::vector<double> positions = table->column(name);
    for (std::size_t row = 0; row < positions.size(); ++row) {
      if (std::abs(positions[row] - vehicle.arm->links[i].stowed) > 0.05)
        times.push_back(table->stamps[row]);
    }
  }
  std::ranges::sort(times);
  return times;
}

/// What one kind of entry does over a piece.
struct Extent {
  double spread = 0;  ///< The largest standard deviation of any channel.
  double lowest = INFINITY;
  Nanos silence = 0;

  Extent(const std::vector<Entry>& entries, Kind kind) {
    marine::Thrusts first, sum, squares;
    Nanos last = entries.front().time;
    double count = 0;
    for (const Entry& entry : entries) {
      if (entry.kind != kind) continue;
      if (count++ == 0) {
        first = entry.values;
        sum = squares = 0 * first;
      }
      marine::Thrusts change = entry.values - first;
      if (kind == Kind::attitude) change = change.unaryExpr(&wrap_angle);
      sum += change;
      squares += change.cwiseAbs2();
      lowest = std::min(lowest, entry.values[0]);
      silence = std::max(silence, entry.time - std::exchange(last, entry.time));
    }
    silence = std::max(silence, entries.back().time - last);
    if (count > 0)
      spread = std::sqrt((squares / count - (sum / count).cwiseAbs2()).cwiseAbs().maxCoeff());
  }
};

/// Why a piece is of no use; empty if it is.
std::string_view fault_of(const Piece& piece, const marine::Vehicle& vehicle,
                          const std::vector<Nanos>& arm_times) {
  const Extent demand(piece.entries, Kind::demand), attitude(piece.entries, Kind::attitude),
      velocity(piece.entries, Kind::velocity), depth(piece.entries, Kind::depth);
  const bool moves = attitude.spread > radians(2) || velocity.spread > 0.03 || depth.spread > 0.05;
  if (!moves) return "the vehicle barely moves";
  if (demand.spread < 0.01 * vehicle.thruster.thrusts.back()) return "the thrusters barely change";
  if (depth.lowest < vehicle.hull.size.z() / 2) return "the hull breaks the surface";
  if (std::max(demand.silence, attitude.silence) > longest_silence)
    return "thrust or attitude goes unlogged for over a second";
  const auto arm_time = std::ranges::lower_bound(arm_times, piece.entries.front().time);
  if (arm_time != arm_times.end() && *arm_time <= piece.entries.back().time)
    return "the arm is not stowed";
  return piece.entries.back().time - piece.scored_from < piece_length / 3 ? "the log ends too soon"
                                                                          : "";
}

}  // namespace

std::string Dive::omissions() const {
  Names parts;
  for (const Omission& each : omitted)
    parts.push_back(fmt::format("{:.0f} s in which {}", each.seconds, each.reason));
  return join(parts, "; ");
}

std::vector<logs::Log> find_dives(std::span<const std::string> paths,
                                  const logs::Options& options) {
  return logs::find_logs(paths, options, {{"attitude"}});
}

logs::Loaded read_dive(const logs::Log& log, const logs::Options& options) {
  logs::Loaded loaded = logs::read_log(log, options, {{"attitude"}, {"table"}});
  if (is_simulated(loaded)) return loaded;
  return logs::read_log(log, options, {{"attitude"}, {"dvl", "depth", "pwm", "table"}});
}

Dive cut_dive(const logs::Loaded& log, std::string name, std::size_t index,
              const marine::Vehicle& vehicle) {
  Dive dive{std::move(name)};
  std::vector<Entry> entries;
  try {
    const std::optional<Stream> demands = logged_demands(log, vehicle);
    if (!demands || demands->size() < 2) {
      throw InputError(
          "holds no thruster commands: ArduSub's outputs, or columns pwm1... or demand_1...");
    }
    entries = entries_of(log, *demands);
    dive.demand_rate = static_cast<double>(demands->size() - 1) /
                       to_seconds(demands->stamps.back() - demands->stamps.front());
  } catch (const InputError& error) {
    throw InputError(dive.name + ": " + error.what());
  }
  const std::vector<Nanos> arm_times = arm_out(log, vehicle);
  const auto from = [&](Nanos time) {
    return std::ranges::lower_bound(entries, time, {}, &Entry::time);
  };

  for (auto first = entries.begin();;) {
    const Nanos scored_from = first->time + lead_in, until = scored_from + piece_length;
    Piece piece{index, scored_from, {first, from(until)}};
    const std::string_view fault = fault_of(piece, vehicle, arm_times);
    if (fault.empty()) {
      dive.pieces.push_back(std::move(piece));
    } else {
      auto omission = std::ranges::find(dive.omitted, fault, &Dive::Omission::reason);
      if (omission == dive.omitted.end())
        omission = dive.omitted.insert(omission, {std::string(fault)});
      omission->seconds +=
          to_seconds(std::min(piece_length, piece.entries.back().time - first->time));
    }
    if (from(until) == entries.end()) return dive;
    first = from(until - lead_in);
  }
}

}  // namespace truekeel::study::identification
