#include "truekeel/study/log_steps.hpp"

#include <algorithm>
#include <utility>

#include "truekeel/pilot/thrust_model.hpp"

namespace truekeel::study {
namespace {

using pilot::DvlSample;

constexpr Nanos longest_step = 2 * nanos_per_second;

std::size_t rows_until(const Stream& stream, Nanos time) {
  return std::ranges::upper_bound(stream.stamps, time) - stream.stamps.begin();
}

Vec3 triple(const Stream& stream, std::size_t row, std::size_t first = 0) {
  return Vec3(stream.row(row).data() + first);
}

/// Whether the two samples after `row` stay nearer to it than to the one before it.
template <class Distance>
bool is_borne_out(const Stream& stream, std::size_t row, Distance distance) {
  if (row == 0 || row + 2 >= stream.size()) return false;
  return distance(row + 1, row) < distance(row + 1, row - 1) &&
         distance(row + 2, row) < distance(row + 2, row - 1);
}

}  // namespace

LogSteps::LogSteps(const Trace& trace, const marine::Sensors& sensors, const Mat3& R_BS)
    : dvl_(&trace.at("dvl")),
      water_(trace.find("water")),
      attitude_(&trace.at("attitude")),
      depth_(&trace.at("depth")),
      fix_(trace.find("fix")),
      imu_(trace.find("imu")),
      has_gyro_(sensors.gyro),
      has_accelerometer_(sensors.accelerometer),
      R_BS_(R_BS) {
  std::vector<Nanos> stamps;
  for (const Stream* stream : {dvl_, attitude_, depth_, water_, fix_}) {
    if (stream == nullptr) continue;
    const auto added = stamps.insert(stamps.end(), stream->stamps.begin(), stream->stamps.end());
    std::inplace_merge(stamps.begin(), added, stamps.end());
    stamps.erase(std::unique(stamps.begin(), stamps.end()), stamps.end());
  }
  // Through a longer gap than this, nothing can be said of where the vehicle went.
  const double longest_coast = std::clamp(3 / sensors.dvl.sampling.rate, 30.0, 300.0);
  for (const Nanos stamp : stamps) {
    const bool coasts =
        size() > 0 && to_seconds(stamp) - to_seconds(times_.back()) <= longest_coast;
    while (coasts && stamp - longest_step > times_.back()) {
      times_.push_back(times_.back() + longest_step);
      is_logged_.push_back(false);
    }
    times_.push_back(stamp);
    is_logged_.push_back(true);
  }
}

void LogSteps::apply(const Stream& demands, const marine::Model& model) {
  // Its queue must hold every demand that falls within the delay.
  pilot::ThrustModel thrusters(model.propulsion, 0.001);
  const marine::Joints still = marine::Joints::Zero(model.stowed().size());
  applied_.assign(size(), Vec6::Zero());
  std::size_t next = std::max<std::size_t>(rows_until(demands, times_.front()), 1) - 1;
  Nanos now = times_.front();
  for (std::size_t i = 1; i < size(); ++i) {
    const auto advance_to = [&](Nanos time) {
      if (time <= now) return;
      const double dt = to_seconds(time - std::exchange(now, time));
      applied_[i] += thrusters.advance(dt) * (dt / to_seconds(times_[i] - times_[i - 1]));
    };
    for (; next < demands.size() && demands.stamps[next] < times_[i]; ++next) {
      advance_to(demands.stamps[next]);
      thrusters.demand(
          Eigen::Map<const marine::Thrusts>(demands.row(next).data(), model.propulsion.count()));
    }
    advance_to(times_[i]);
    const Vec3 rpy = triple(*attitude_, std::max<std::size_t>(rows_until(*attitude_, now), 1) - 1);
    applied_[i] += model.arm_wrench(rotation_from_rpy(rpy.allFinite() ? rpy : Vec3::Zero()),
                                    Vec6::Zero(), {model.stowed(), still, still});
  }
}

pilot::navigation::Step LogSteps::at(std::size_t index) const {
  pilot::navigation::Step step{.time = times_[index]};
  if (!applied_.empty()) step.applied = applied_[index];
  const auto each_row = [&](const Stream* stream, const auto& use) {
    if (stream == nullptr) return;
    const Nanos after = index > 0 ? times_[index - 1] : step.time - 1;
    for (std::size_t row = rows_until(*stream, after);
         row < stream->size() && stream->stamps[row] <= step.time; ++row)
      use(row, stream->stamps[row]);
  };

  each_row(dvl_, [&](std::size_t row, Nanos time) {
    step.add(DvlSample{time, triple(*dvl_, row)});
    step.borne_out.dvl = is_borne_out(*dvl_, row, [&](std::size_t a, std::size_t b) {
      return (triple(*dvl_, a) - triple(*dvl_, b)).norm();
    });
  });
  each_row(attitude_, [&](std::size_t row, Nanos time) {
    step.add(pilot::AttitudeSample{time, triple(*attitude_, row)});
    step.borne_out.attitude = is_borne_out(*attitude_, row, [&](std::size_t a, std::size_t b) {
      return (triple(*attitude_, a) - triple(*attitude_, b)).unaryExpr(&wrap_angle).norm();
    });
  });
  each_row(depth_, [&](std::size_t row, Nanos time) {
    step.add(pilot::DepthSample{time, depth_->at(row, 0)});
    step.borne_out.depth = is_borne_out(*depth_, row, [&](std::size_t a, std::size_t b) {
      return std::abs(depth_->at(a, 0) - depth_->at(b, 0));
    });
  });
  each_row(water_, [&](std::size_t row, Nanos time) {
    step.add(DvlSample{time, triple(*water_, row), DvlSample::Track::water});
  });
  each_row(fix_, [&](std::size_t row, Nanos time) {
    step.add(pilot::FixSample{time, {fix_->at(row, 0), fix_->at(row, 1)}});
  });
  each_row(imu_, [&](std::size_t row, Nanos time) {
    if (has_gyro_) step.add(pilot::GyroSample{time, R_BS_ * triple(*imu_, row)});
    if (has_accelerometer_)
      step.add(pilot::AccelerometerSample{time, R_BS_ * triple(*imu_, row, 3)});
  });
  return step;
}

}  // namespace truekeel::study
