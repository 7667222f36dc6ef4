#include "truekeel/study/driving.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "truekeel/core/error.hpp"
#include "truekeel/core/rotation.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/guard/margin.hpp"
#include "truekeel/guard/replay.hpp"
#include "truekeel/study/statistics.hpp"

namespace truekeel::study {
namespace {

constexpr Nanos clearance = 3 * nanos_per_second;  // Left out on each side of such a stretch.
constexpr Nanos run_up = 30 * nanos_per_second;    // What led to a tip was not safe driving either.
constexpr double fallen_tilt = radians(60);

/// Wheels that rock a rover also shake it. Hands rock it without.
class CarryDetector {
 public:
  bool update(const guard::Observation& now) {
    constexpr double least_sway = 0.25;  // rad/s
    constexpr double most_jerk = 25;     // m/s^3
    constexpr double least_time = 2;     // s
    const double gain = now.dt / 0.5;
    sway_ += gain * (now.slow_rate.head<2>().norm() - sway_);
    jerk_ += gain * ((now.imu.accel - last_accel_).norm() / now.dt - jerk_);
    last_accel_ = now.imu.accel;
    lasted_ = sway_ > least_sway && jerk_ < most_jerk ? lasted_ + now.dt : 0;
    return lasted_ > least_time;
  }

 private:
  Vec3 last_accel_ = Vec3::Zero();
  double sway_ = 0;
  double jerk_ = 0;
  double lasted_ = 0;
};

bool has_fallen(const guard::Model& model, const guard::Observation& now) {
  if (!now.settled) return false;
  if (!model.vehicle.has_limits()) return guard::tilt_of(now.up) > fallen_tilt;
  const double past = std::max({-now.roll - now.limits.left, now.roll - now.limits.right,
                                -now.pitch - now.limits.front, now.pitch - now.limits.rear});
  return past > radians(10);
}

/// The stretches to leave out of a run that has no gap, in order and apart.
std::vector<LeftOut> faults_in(const Trace& run, std::size_t run_index, const guard::Model& model) {
  auto bare = std::make_shared<guard::Model>();
  bare->settings = model.settings;
  bare->vehicle = model.vehicle;
  bare->mount = model.mount;
  guard::Guard guard(bare, "none");
  const std::vector<Nanos>& stamps = run.at("imu").stamps;
  std::vector<LeftOut> found;
  const auto leave_out = [&](Nanos now, std::string_view why, Nanos before = clearance) {
    LeftOut stretch{run_index, std::max(now - before, stamps.front()),
                    std::min(now + clearance, stamps.back()), std::string(why)};
    for (; !found.empty() && found.back().until >= stretch.from; found.pop_back()) {
      if (found.back().from > stretch.from) continue;
      stretch.from = found.back().from;
      stretch.why = std::move(found.back().why);
    }
    found.push_back(std::move(stretch));
  };
  CarryDetector carry;
  guard.on_tick = [&](const guard::Guard& self) {
    const guard::Observation& now = self.observation();
    if (has_fallen(model, now)) leave_out(now.imu.stamp, "tipped over", run_up);
    if (carry.update(now)) leave_out(now.imu.stamp, "carried");
  };
  guard::replay(run, guard, [&](Nanos now) {
    const guard::Reason fault = guard.alarm();
    if (fault == guard::Reason::gyro_reversed) {
      throw InputError("the gyro turns against the accelerometer by " +
                       exact_text(to_seconds(now)) +
                       " s: both must be in the same right-handed axes, and the accelerometer must "
                       "read +g upwards at rest");
    }
    if (fault == guard::Reason::gyro_too_small) {
      throw InputError("the accelerometer tilts by " + exact_text(to_seconds(now)) +
                       " s while the gyro hardly turns: if the gyro is in rad/s and declared as "
                       "deg/s, give --units rad/s; if the rover was speeding up or braking, raise "
                       "vehicle.top_speed");
    }
    if (fault >= guard::Reason::imu_frozen && fault <= guard::Reason::gyro_dead) {
      leave_out(now, guard::reason_text(fault));
    }
  });
  return found;
}

/// Rows `first` up to `end` of the IMU, with the rows of the other streams from that time.
Trace piece(const Trace& run, std::size_t first, std::size_t end) {
  const Stream& imu = run.at("imu");
  Trace part;
  for (const Stream& stream : run.streams) {
    Stream& copy = part.add(stream.name, stream.channels);
    const bool is_imu = &stream == &imu;
    for (std::size_t i = is_imu ? first : 0; i < (is_imu ? end : stream.size()); ++i) {
      const Nanos stamp = stream.stamps[i];
      if (is_imu || (stamp >= imu.stamps[first] && stamp <= imu.stamps[end - 1])) {
        copy.append(stamp, stream.row(i));
      }
    }
  }
  return part;
}

}  // namespace

Vec3 usual_gravity(std::span<const Trace> runs) {
  constexpr std::size_t block = 50;
  std::vector<Vec3> means;
  for (const Trace& run : runs) {
    const Stream& imu = run.at("imu");
    for (std::size_t first = 0; first < imu.size(); first += block) {
      const std::size_t end = std::min(first + block, imu.size());
      Vec3 mean = Vec3::Zero();
      for (std::size_t i = first; i < end; ++i) mean += guard::imu_sample(imu, i).accel;
      mean /= static_cast<double>(end - first);
      if (mean.allFinite()) means.push_back(mean);
    }
  }
  // A median between standing and lying would be neither, so the commonest side up goes first.
  const auto near = [&](int side) {
    std::array<std::vector<double>, 3> axes;
    for (const Vec3& mean : means) {
      if ((side < 3 ? 1 : -1) * mean[side % 3] < mean.norm() / 2) continue;
      for (int axis = 0; axis < 3; ++axis) axes[axis].push_back(mean[axis]);
    }
    return axes;
  };
  const auto axes = near(
      std::ranges::max({2, 5, 0, 1, 3, 4}, {}, [&](int side) { return near(side)[0].size(); }));
  return {quantile(axes[0], 0.5), quantile(axes[1], 0.5), quantile(axes[2], 0.5)};
}

Vec3 first_gravity(const Trace& run) {
  const std::size_t count = std::min<std::size_t>(run.at("imu").size(), 100);
  return count == 0 ? Vec3::Zero() : usual_gravity(std::array{piece(run, 0, count)});
}

Mat3 levelling(const Vec3& gravity) {
  Eigen::Index nearest = 0;
  const double along = gravity.cwiseAbs().maxCoeff(&nearest);
  const Vec3 up = along > gravity.norm() * std::cos(radians(27))
                      ? Vec3(Vec3::Unit(nearest) * std::copysign(1, gravity[nearest]))
                      : gravity.normalized();
  const Vec3 axis = up.cross(Vec3::UnitZ());
  return rotation_exp(guard::tilt_of(up) * (axis.isZero() ? Vec3::UnitX() : axis.normalized()));
}

Trace between(const Trace& run, Nanos from, Nanos until) {
  const std::vector<Nanos>& stamps = run.at("imu").stamps;
  const auto row_at = [&](Nanos stamp) -> std::size_t {
    return std::ranges::find_if(stamps, [&](Nanos each) { return each >= stamp; }) - stamps.begin();
  };
  Trace part;
  if (row_at(from) < row_at(until)) return piece(run, row_at(from), row_at(until));
  part.add("imu", run.at("imu").channels);
  return part;
}

double duration(const Trace& run) {
  const std::vector<Nanos>& stamps = run.at("imu").stamps;
  return stamps.empty() ? 0 : to_seconds(stamps.back() - stamps.front());
}

double total_duration(std::span<const Trace> runs) {
  return std::transform_reduce(runs.begin(), runs.end(), 0.0, std::plus(), duration);
}

std::vector<Trace> driving_in(const Trace& run, std::size_t run_index, const guard::Model& model,
                              std::vector<LeftOut>& left_out) {
  std::vector<Trace> kept;
  const auto keep = [&](Trace part) {
    if (duration(part) > model.settings.attitude.settling_time) kept.push_back(std::move(part));
  };
  const std::vector<Nanos>& stamps = run.at("imu").stamps;
  const double longest_hole = guard::conditioning(model).longest_hole;
  for (std::size_t first = 0, end = 1; end <= stamps.size(); ++end) {
    if (end < stamps.size() &&
        to_seconds(std::abs(stamps[end] - stamps[end - 1])) <= longest_hole) {
      continue;
    }
    const Trace stretch = piece(run, first, end);
    Nanos from = stamps[first];
    for (const LeftOut& fault : faults_in(stretch, run_index, model)) {
      keep(between(stretch, from, fault.from));
      from = fault.until;
      left_out.push_back(fault);
    }
    keep(between(stretch, from, stamps[end - 1] + 1));
    first = end;
  }
  return kept;
}

SampleRun conditioned(const Trace& run, const guard::Model& model) {
  guard::Conditioner conditioner(guard::conditioning(model));
  const Stream& imu = run.at("imu");
  SampleRun samples;
  for (std::size_t i = 0; i < imu.size(); ++i) {
    conditioner.push(guard::imu_sample(imu, i));
    while (const auto tick = conditioner.pop()) {
      for (const double value : tick->sample.row()) samples.values.push_back(value);
    }
  }
  return samples;
}

}  // namespace truekeel::study
