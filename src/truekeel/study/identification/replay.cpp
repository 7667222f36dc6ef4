#include "truekeel/study/identification/replay.hpp"

#include <algorithm>

#include "truekeel/sim/rov/plant.hpp"

namespace truekeel::study::identification {
namespace {

using Kind = Entry::Kind;

/// A wild sample nudges no more than an error of this size, in m, m/s or rad.
constexpr double largest_error = 0.3;

marine::Sea sea_of(const Guess::Site& site) {
  return {.depth = 12000,
          .current = site.current_W.norm(),
          .current_heading = std::atan2(site.current_W.y(), site.current_W.x())};
}

marine::Vehicle with_tether_mass(const Guess& guess) {
  marine::Vehicle vehicle = guess.vehicle;
  const Mat6 extra = marine::spatial_inertia(guess.tether_mass, vehicle.tow_point, Mat3::Zero());
  vehicle.hull.added_mass += extra.diagonal();
  vehicle.hull.added_mass_coupling.resize(15);
  auto coupling = vehicle.hull.added_mass_coupling.begin();
  for (int row = 0; row < 6; ++row) {
    for (int column = row + 1; column < 6; ++column) *coupling++ += extra(row, column);
  }
  return vehicle;
}

/// Where the piece's first samples put the vehicle.
marine::BodyState first_state(const Piece& piece, const Mat3& R_BS) {
  const auto first = [&](Kind kind) {
    return std::ranges::find(piece.entries, kind, &Entry::kind);
  };
  marine::BodyState body{{0, 0, 1000}, rotation_from_rpy(first(Kind::attitude)->values)};
  if (const auto depth = first(Kind::depth); depth != piece.entries.end())
    body.p_W.z() = depth->values[0];
  if (const auto dvl = first(Kind::velocity); dvl != piece.entries.end())
    body.nu_B.head<3>() = R_BS * Vec3(dvl->values);
  return body;
}

class Follower {
 public:
  Follower(const Piece& piece, const Guess& guess)
      : guess_(&guess),
        site_(&guess.sites[piece.dive]),
        R_BS_(rotation_from_rpy(guess.vehicle.sensors.dvl.rpy_BS)),
        plant_(with_tether_mass(guess), sea_of(*site_), 0),
        demand_(marine::Thrusts::Zero(plant_.model().propulsion.count())),
        now_(piece.entries.front().time) {
    plant_.place(first_state(piece, R_BS_));
    last_seen_.fill(now_);
  }

  const marine::BodyState& body() const { return plant_.truth().body; }

  /// Goes on to the entry. For a sample, returns it less the forecast: for an attitude, as a turn
  /// in B.
  Vec3 meet(const Entry& entry) {
    plant_.tow(tether_force());
    if (entry.time > now_) plant_.step(demand_, to_seconds(entry.time - now_));
    now_ = entry.time;
    const marine::Sensors& sensors = guess_->vehicle.sensors;
    switch (entry.kind) {
      case Kind::attitude:
        return rotation_log(body().R_WB.transpose() * rotation_from_rpy(entry.values));
      case Kind::velocity: {
        const Vec6 nu = body().nu_B - guess_->dvl_latency * plant_.truth().nu_dot_B;
        return R_BS_ * Vec3(entry.values) - nu.head<3>() - nu.tail<3>().cross(sensors.dvl.r_B);
      }
      case Kind::depth:
        return {entry.values[0] - body().position_of(sensors.depth.r_B).z(), 0, 0};
      case Kind::demand:
        demand_ = entry.values;
    }
    return Vec3::Zero();
  }

  /// Alpha-beta gains with both poles at the bandwidth, whatever the time between samples.
  void nudge(Kind kind, const Vec3& error) {
    if (kind == Kind::demand) return;
    const double dt = to_seconds(now_ - std::exchange(last_seen_[static_cast<int>(kind)], now_));
    if (dt == 0) return;
    const Vec3 bounded = error.cwiseMax(-largest_error).cwiseMin(largest_error);
    marine::BodyState nudged = body();
    if (kind == Kind::velocity) {
      nudged.nu_B.head<3>() += (1 - std::exp(-guess_->velocity_bandwidth * dt)) * bounded;
    } else {
      const double pole = std::exp(
          -(kind == Kind::attitude ? guess_->attitude_bandwidth : guess_->velocity_bandwidth) * dt);
      const double alpha = 1 - square(pole), beta = square(1 - pole) / dt;
      if (kind == Kind::attitude) {
        nudged.R_WB = nudged.R_WB * rotation_exp(alpha * bounded);
        nudged.nu_B.tail<3>() += beta * bounded;
      } else {
        nudged.p_W.z() += alpha * bounded[0];
        nudged.nu_B.head<3>() += beta * bounded[0] * nudged.R_WB.row(2).transpose();
      }
    }
    plant_.place(nudged);
  }

  void record(const Entry& entry, const Vec3& error, Replayed& result) const {
    if (entry.kind == Kind::demand) return;
    const int first = entry.kind == Kind::velocity ? 0 : entry.kind == Kind::attitude ? 3 : 6;
    const marine::Thrusts measured =
        entry.kind == Kind::velocity ? marine::Thrusts(R_BS_ * Vec3(entry.values)) : entry.values;
    for (int i = 0; i < measured.size(); ++i)
      result.misses.push_back({entry.time, first + i, measured[i], error[i]});
  }

 private:
  Vec3 tether_force() const {
    const Vec3 flow =
        plant_.truth().flow.velocity_W - body().velocity_of(guess_->vehicle.tow_point);
    return Vec3(site_->pull_W.x(), site_->pull_W.y(), 0) + guess_->tether_drag * flow.norm() * flow;
  }

  const Guess* guess_;
  const Guess::Site* site_;
  Mat3 R_BS_;
  sim::rov::Plant plant_;
  marine::Thrusts demand_;
  Nanos now_;
  std::array<Nanos, 4> last_seen_{};
};

}  // namespace

Replayed follow(const Piece& piece, const Guess& guess) {
  Replayed result;
  result.misses.reserve(2 * piece.entries.size());
  Follower follower(piece, guess);
  for (const Entry& entry : piece.entries) {
    const Vec3 error = follower.meet(entry);
    if (entry.time >= piece.scored_from) follower.record(entry, error, result);
    follower.nudge(entry.kind, error);
    result.mean_square_speed += follower.body().nu_B.cwiseAbs2() / piece.entries.size();
  }
  return result;
}

Replayed forecast(const Piece& piece, const Guess& guess) {
  Replayed result;
  Follower follower(piece, guess);
  std::optional<Follower> alone;
  Nanos next_start = piece.scored_from;
  for (const Entry& entry : piece.entries) {
    if (entry.time >= next_start) {
      alone = follower;
      next_start += to_nanos(forecast_horizon);
    }
    follower.nudge(entry.kind, follower.meet(entry));
    if (alone) alone->record(entry, alone->meet(entry), result);
  }
  return result;
}

}  // namespace truekeel::study::identification
