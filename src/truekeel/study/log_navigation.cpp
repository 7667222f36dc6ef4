#include "truekeel/study/log_navigation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "truekeel/core/error.hpp"
#include "truekeel/files/csv.hpp"
#include "truekeel/pilot/navigation/smoother.hpp"
#include "truekeel/study/log_steps.hpp"
#include "truekeel/study/logged_thrust.hpp"

namespace truekeel::study {
namespace {

namespace navigation = pilot::navigation;

/// Slower than this, samples say little about the time between them.
constexpr double least_imu_rate = 15, least_rate = 4;

double rate_of(const Stream& stream) {
  if (stream.size() < 2) return 0;
  return static_cast<double>(stream.size() - 1) /
         to_seconds(stream.stamps.back() - stream.stamps.front());
}

/// NaN if there is no number.
double median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return NAN;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

void refuse_falling_time(const logs::Log& log, const Trace& trace) {
  for (const Stream& stream : trace.streams) {
    const auto fall = std::ranges::is_sorted_until(stream.stamps);
    if (fall != stream.stamps.end())
      throw InputError(fmt::format("{}: the time of '{}' falls back to {} s, but it must rise",
                                   log.name, stream.name, files::seconds_text(*fall)));
  }
}

void refuse_other_units(const logs::Log& log, const Trace& trace) {
  const double depth = median(trace.at("depth").column("depth"));
  if (depth < -1)
    throw InputError(fmt::format(
        "{}: the depth is about {:.3g} m, but it must be positive downwards", log.name, depth));
  for (const char* axis : {"u", "v", "w"}) {
    const double speed = median(trace.at("dvl").column(axis));
    if (std::abs(speed) > 10)
      throw InputError(fmt::format("{}: {} is about {:.4g}, which is too fast for m/s; see --units",
                                   log.name, axis, speed));
  }
}

/// From the IMU's axes to forward, right, down. Drops an IMU that is of no use from `sensors`.
Mat3 imu_mounting(const logs::Log& log, const logs::Options& reading, const logs::Loaded& loaded,
                  marine::Sensors& sensors, const Context& context) {
  const Stream* imu = loaded.trace.find("imu");
  if (imu != nullptr && rate_of(*imu) >= least_imu_rate) {
    if (const auto mounting = logs::find_mounting(log, reading))
      return Vec3(1, -1, -1).asDiagonal() * mounting->R_BS;
    context.warn(log.name + ": the IMU is not used, since its axes are unknown; give --mount");
  }
  sensors.gyro.reset();
  sensors.accelerometer.reset();
  return Mat3::Identity();
}

/// The log's stamps say when each sample was true, and how often each sensor speaks.
void adopt_rates(const logs::Summary& summary, marine::Sensors& sensors) {
  const auto adopt = [&](std::string_view name, marine::Sampling& sampling) {
    const auto found = std::ranges::find(summary.streams, name, &logs::StreamSummary::name);
    if (found != summary.streams.end() && found->rate_hz > 0) sampling = {found->rate_hz, 0};
  };
  adopt("dvl", sensors.dvl.sampling);
  adopt("attitude", sensors.compass.sampling);
  adopt("depth", sensors.depth.sampling);
  sensors.adcp.reset();
}

/// The scatter of a channel, from the median of its second differences, which neither smooth motion
/// nor a few outliers move.
double scatter_of(const Stream& stream, std::size_t channel) {
  std::vector<double> bends;
  for (std::size_t i = 2; i < stream.size(); ++i) {
    const double bend =
        stream.at(i, channel) - 2 * stream.at(i - 1, channel) + stream.at(i - 2, channel);
    bends.push_back(std::abs(bend));
  }
  return median(std::move(bends)) / (0.6745 * std::sqrt(6));
}

/// The filter would find by itself that a sensor is far noisier than declared, but only in time.
void adopt_scatter(const Trace& trace, marine::Sensors& sensors) {
  const auto adopt = [&](const char* stream, std::initializer_list<std::size_t> channels,
                         double& noise) {
    if (rate_of(trace.at(stream)) < least_rate) return;
    for (const std::size_t channel : channels)
      if (const double seen = scatter_of(trace.at(stream), channel); seen > 1.5 * noise)
        noise = seen;
  };
  adopt("dvl", {0, 1, 2}, sensors.dvl.noise);
  adopt("attitude", {0, 1}, sensors.compass.tilt_noise);
  adopt("attitude", {2}, sensors.compass.heading_noise);
  adopt("depth", {0}, sensors.depth.noise);
}

/// Starts among the first few fixes, any of which may be wild.
Vec2 start_among(const Stream& fixes, Nanos start_time, LogNavigationSettings& settings) {
  constexpr double usual_speed = 0.3;
  if (!settings.sensors.fixes) {
    settings.sensors.fixes.emplace();
    const double stated = median(fixes.column("sigma"));
    if (stated > 0) settings.sensors.fixes->noise = stated;
  }
  const std::size_t count = std::min<std::size_t>(fixes.size(), 5);
  Vec2 start_W;
  for (int axis = 0; axis < 2; ++axis) {
    std::vector<double> first(count);
    for (std::size_t row = 0; row < count; ++row) first[row] = fixes.at(row, axis);
    start_W[axis] = median(first);
  }
  const double wait = std::abs(to_seconds(fixes.stamps[count / 2] - start_time));
  settings.navigator.start_sd += settings.sensors.fixes->noise + usual_speed * wait;
  return start_W.allFinite() ? start_W : Vec2::Zero();
}

/// The body, if the log says often enough what its thrusters did.
std::optional<navigation::Body> apply_thrust(const logs::Log& log, const logs::Loaded& loaded,
                                             const LogNavigationSettings& settings, LogSteps& steps,
                                             const Context& context) {
  if (!settings.vehicle || !settings.navigator.use_model) return std::nullopt;
  const auto demands = logged_demands(loaded, *settings.vehicle);
  if (!demands || rate_of(*demands) < least_rate) {
    context.warn(
        fmt::format("{}: without thruster commands at {} Hz or more, the hull model is not used",
                    log.name, least_rate));
    return std::nullopt;
  }
  steps.apply(*demands, marine::Model(*settings.vehicle, settings.water_density));
  return navigation::body_of(*settings.vehicle, settings.water_density);
}

void drop_rows_before(std::size_t first, Stream& stream) {
  stream.stamps.erase(stream.stamps.begin(), stream.stamps.begin() + first);
  stream.values.erase(stream.values.begin(), stream.values.begin() + first * stream.width());
}

}  // namespace

void LogNavigationSettings::declare(Fields& f) {
  f.table("vehicle", vehicle, "For its sensors and, if the log has thruster commands, its hull");
  if (vehicle && f.reading()) sensors = vehicle->sensors;
  f.table("sensors", sensors, "Laid over the vehicle's");
  f.table("navigator", navigator, "The filter");
  f.number("water_density", water_density, "kg/m^3", {900, 1300}, "For the hull model");
}

Stream track_stream() {
  Stream track{"track"};
  const auto add = [&](std::initializer_list<const char*> names, const char* unit) {
    for (const char* name : names) track.channels.push_back({name, unit});
  };
  add({"x", "y", "z"}, "m");
  add({"roll", "pitch", "yaw"}, "rad");
  add({"u", "v", "w"}, "m/s");
  add({"sd_x", "sd_y", "sd_z"}, "m");
  add({"correlation_xy"}, "");
  add({"sd_yaw"}, "rad");
  add({"current_north", "current_east"}, "m/s");
  add({"locked"}, "");
  return track;
}

std::vector<double> track_row(const pilot::Estimate& estimate) {
  const Vec3 sd = estimate.p_covariance.diagonal().cwiseMax(0).cwiseSqrt();
  const double correlation = estimate.p_covariance(0, 1) / std::max(sd.x() * sd.y(), 1e-18);
  std::vector<double> row;
  row.reserve(17);
  for (const Vec3& three : {estimate.p_W, estimate.rpy, Vec3(estimate.nu.head<3>()), sd})
    row.insert(row.end(), three.begin(), three.end());
  const bool is_locked = estimate.status == pilot::NavigationStatus::good;
  row.insert(row.end(), {correlation, estimate.attitude_sd.z(), estimate.current_W.x(),
                         estimate.current_W.y(), is_locked ? 1.0 : 0.0});
  return row;
}

Navigated navigate_log(const std::string& path, const logs::Options& reading,
                       LogNavigationSettings settings, bool smooth, const Context& context) {
  marine::Sensors& sensors = settings.sensors;
  logs::Wanted wanted{{"dvl", "attitude", "depth"}, {"water", "fix"}};
  if (sensors.gyro || sensors.accelerometer) wanted.optional.emplace_back("imu");
  if (settings.vehicle) wanted.optional.insert(wanted.optional.end(), {"pwm", "table"});
  const logs::Log log = logs::find_log(path, reading, wanted);
  const logs::Loaded loaded = logs::read_log(log, reading, wanted);
  refuse_falling_time(log, loaded.trace);
  refuse_other_units(log, loaded.trace);

  adopt_rates(loaded.summary, sensors);
  adopt_scatter(loaded.trace, sensors);
  const Mat3 R_BS = imu_mounting(log, reading, loaded, sensors, context);
  LogSteps steps(loaded.trace, sensors, R_BS);
  const auto body = apply_thrust(log, loaded, settings, steps, context);
  const Stream* fixes = loaded.trace.find("fix");
  const Vec2 start_W = fixes != nullptr && fixes->size() > 0
                           ? start_among(*fixes, steps.at(0).time, settings)
                           : Vec2::Zero();

  Navigated navigated{.log = log, .summary = loaded.summary};
  for (const char* name : {"dvl", "attitude", "depth", "water", "fix"})
    if (loaded.trace.find(name) != nullptr) navigated.used.emplace_back(name);
  if (sensors.gyro || sensors.accelerometer) navigated.used.emplace_back("imu");
  if (body) navigated.used.emplace_back("hull model");
  const bool can_see_current = body || loaded.trace.find("water") != nullptr;

  Stream& track = navigated.track;
  std::vector<std::size_t> rows_before(steps.size() + 1);
  for (std::size_t i = 0; i < steps.size(); ++i)
    rows_before[i + 1] = rows_before[i] + (steps.is_logged(i) ? 1 : 0);
  track.stamps.resize(rows_before.back());
  track.values.resize(track.size() * track.width());
  std::size_t first_known = 0;
  std::size_t done = 0;
  const auto keep = [&](std::size_t step, pilot::Estimate estimate) {
    if (++done % 4096 == 0)
      context.progress("navigating", static_cast<double>(done) / steps.size());
    if (estimate.status == pilot::NavigationStatus::starting)
      first_known = std::max(first_known, rows_before[step + 1]);
    if (!steps.is_logged(step)) return;
    if (!estimate.p_W.allFinite())
      throw Diverged(log.name + ": the filter left the finite numbers");
    if (!can_see_current) estimate.current_W.setConstant(NAN);
    track.stamps[rows_before[step]] = estimate.time;
    std::ranges::copy(track_row(estimate), &track.values[rows_before[step] * track.width()]);
  };
  const navigation::Belief last = (smooth ? navigation::smooth_all : navigation::filter_all)(
      navigation::Filter(settings.navigator, sensors, body),
      {steps.size(), [&](std::size_t index) { return steps.at(index); }}, start_W, keep);
  drop_rows_before(first_known, track);
  if (track.size() == 0 || !last.dvl.last_fused)
    throw InputError(log.name +
                     ": navigation needs an attitude, a depth and a DVL with bottom lock");

  if (last.model_failed_at)
    context.warn(
        fmt::format("{}: the hull model was given up at {} s, since it does not fit the motion",
                    log.name, files::seconds_text(*last.model_failed_at)));
  if (last.dvl_zeros > 0)
    context.warn(
        fmt::format("{}: {} DVL samples of exactly zero were taken for lost lock; if the vehicle "
                    "was at rest, give --set navigator.trust_zeros=true",
                    log.name, last.dvl_zeros));
  navigated.calibration = navigation::calibration_of(last);
  navigated.rejected = Value::table({{"dvl", last.dvl.rejected},
                                     {"attitude", last.compass.rejected},
                                     {"depth", last.depth.rejected},
                                     {"fix", last.fixes.rejected}});
  return navigated;
}

}  // namespace truekeel::study
