#include "truekeel/pilot/navigation/belief.hpp"

#include <algorithm>

#include "truekeel/core/rotation.hpp"

namespace truekeel::pilot::navigation {
namespace {

/// False for NaN too.
template <class Vector>
bool is_within(const Vector& value, double limit) {
  return (value.array().abs() <= limit).all();
}

template <class Sample>
bool keep_newest(std::optional<Sample>& kept, const Sample& sample) {
  if (kept && kept->time >= sample.time) return false;
  kept = sample;
  return true;
}

bool accumulate(Average& average, Nanos time, const Vec3& value) {
  if (average.count > 0 && time >= average.first && time <= average.last) return false;
  average.add(time, value);
  return true;
}

struct Filing {
  Step& step;

  bool operator()(const DvlSample& s) const {
    if (s.track == DvlSample::Track::lost || !is_within(s.v_S, 20)) return false;
    return keep_newest(s.track == DvlSample::Track::bottom ? step.dvl : step.water_track, s);
  }
  bool operator()(const AttitudeSample& s) const {
    return is_within(s.rpy, 1e6) && keep_newest(step.attitude, s);
  }
  bool operator()(const DepthSample& s) const {
    return std::abs(s.depth) <= 12'000 && keep_newest(step.depth, s);
  }
  bool operator()(const GyroSample& s) const {
    return is_within(s.w_B, 40) && accumulate(step.gyro, s.time, s.w_B);
  }
  bool operator()(const AccelerometerSample& s) const {
    return is_within(s.f_B, 200) && accumulate(step.accelerometer, s.time, s.f_B);
  }
  bool operator()(const FixSample& s) const {
    return is_within(s.p_W, 1e8) && keep_newest(step.fix, s);
  }
  bool operator()(const CurrentSample& s) const {
    return is_within(s.current_W, 20) && keep_newest(step.current, s);
  }
  bool operator()(const JointSample& /*joints*/) const { return false; }
};

}  // namespace

Vec3 harmonics_of(const Mat3& R_WB) {
  const Vec2 nose_W = R_WB.col(0).head<2>().normalized();
  return {1, nose_W.y(), nose_W.x()};
}

void Belief::correct(const State& error) {
  x.segment<3>(at::velocity) -=
      error[at::dvl_scale] * get(at::velocity) + error.segment<3>(at::dvl_bias);
  x += error;
  R_WB = rotation_exp(get(at::turn)) * R_WB;
  x.segment<3>(at::turn).setZero();
}

void Average::add(Nanos time, const Vec3& value) {
  first = count == 0 ? time : std::min(first, time);
  last = count == 0 ? time : std::max(last, time);
  sum += value;
  ++count;
}

bool Step::add(const Measurement& measurement) { return std::visit(Filing{*this}, measurement); }

}  // namespace truekeel::pilot::navigation
