#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "truekeel/logs/log.hpp"
#include "truekeel/marine/vehicle.hpp"

namespace truekeel::study::identification {

/// A change of demand, or a sensor's sample.
struct Entry {
  enum class Kind : std::uint8_t { demand, attitude, velocity, depth };

  Nanos time = 0;
  Kind kind = Kind::demand;
  marine::Thrusts values;
};

/// A stretch that is replayed on its own. Its first seconds only bring the model into step.
struct Piece {
  std::size_t dive = 0;
  Nanos scored_from = 0;
  std::vector<Entry> entries;

  double seconds() const { return to_seconds(entries.back().time - scored_from); }
};

struct Dive {
  struct Omission {
    std::string reason;
    double seconds = 0;
  };

  std::string name;
  std::vector<Piece> pieces;
  std::vector<Omission> omitted;
  double demand_rate = 0;

  /// As in "40 s in which the vehicle barely moves; ...".
  std::string omissions() const;
};

std::vector<logs::Log> find_dives(std::span<const std::string> paths, const logs::Options& options);

/// The streams that `cut_dive` needs.
logs::Loaded read_dive(const logs::Log& log, const logs::Options& options);

/// Keeps the stretches in which the thrusters move a submerged vehicle whose arm is stowed. Of a
/// simulator's trace it takes the sensors' columns, never the truth.
Dive cut_dive(const logs::Loaded& log, std::string name, std::size_t index,
              const marine::Vehicle& vehicle);

}  // namespace truekeel::study::identification
