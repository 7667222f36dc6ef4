#include "truekeel/live/ardusub/telemetry.hpp"

#include <algorithm>

#include "truekeel/wire/dvl.hpp"

namespace truekeel::live {
namespace {

namespace mav = wire::mavlink;

constexpr int ground_station_type = 6, submarine_type = 12, ardupilot = 3, armed_bit = 128;
constexpr int set_message_interval = 511;
constexpr std::uint32_t gyro_accelerometer_compass_and_pressure = 0xF;
constexpr double heartbeat_timeout = 3, counting_time = 2;  // s
constexpr Nanos millisecond = 1'000'000;

/// Sticks run over 1000 each way, but the throttle over 0 to 1000. They rest within about 4%.
bool is_centred(const mav::ManualControl& sticks) {
  const std::array<int, 6> axes{sticks.x, sticks.y, 2 * (sticks.z - 500),
                                sticks.r, sticks.s, sticks.t};
  return std::ranges::all_of(axes, [](int axis) { return std::abs(axis) <= 100; });
}

}  // namespace

Telemetry::Telemetry(const CompanionSettings& settings, const pilot::ArduSubMixer& mixer,
                     OnSample on_sample)
    : parameters(mixer), settings_(settings), mixer_(mixer), on_sample_(std::move(on_sample)) {
  const marine::Sensors& sensors = settings.vehicle.sensors;
  const double rate = settings.pilot.rate;
  const double gyro_rate = sensors.gyro ? sensors.gyro->sampling.rate : 0;
  feeds_ = {{mav::Attitude::message_id, std::max({rate, sensors.compass.sampling.rate, gyro_rate})},
            {mav::ScaledPressure2::message_id, sensors.depth.sampling.rate},
            {mav::ServoOutputRaw::message_id, rate},
            {mav::SysStatus::message_id, 1}};
  if (sensors.accelerometer)
    feeds_.push_back({mav::RawImu::message_id, sensors.accelerometer->sampling.rate});
}

Telemetry::Heard Telemetry::hear_mavlink(Nanos now, wire::Bytes datagram) {
  Heard heard;
  while (const auto frame = mav::next_frame(datagram)) {
    if (frame->component == own_component) continue;
    hear_heartbeat(now, *frame);
    if (!autopilot) continue;
    if (frame->system == autopilot->system && frame->component == autopilot->component) {
      heard.autopilot = true;
      hear_autopilot(now, *frame);
    } else {
      hear_operator(now, *frame, heard);
    }
  }
  return heard;
}

void Telemetry::hear_heartbeat(Nanos now, const mav::Frame& frame) {
  const auto beat = frame.as<mav::Heartbeat>();
  if (!beat) return;
  if (beat->type == ground_station_type && frame.system == parameters.ground_station())
    topside_.note(now);
  if (beat->type != submarine_type || beat->autopilot != ardupilot) return;
  if (!autopilot) autopilot = {frame.system, frame.component};
  if (frame.system != autopilot->system) return;
  if (!heartbeat_.is_within(heartbeat_timeout, now)) parameters = Parameters(mixer_);
  heartbeat_.note(now);
  is_armed = (beat->base_mode & armed_bit) != 0;
  mode = beat->custom_mode;
}

Nanos Telemetry::stamp(Nanos since_boot, Nanos now) {
  const int restarts = autopilot_clock_.restarts();
  const Nanos time = autopilot_clock_.local(since_boot, now);
  if (autopilot_clock_.restarts() != restarts) parameters = Parameters(mixer_);
  return time;
}

void Telemetry::hear_autopilot(Nanos now, const mav::Frame& frame) {
  const marine::Sensors& sensors = settings_.vehicle.sensors;
  const auto feed = std::ranges::find(feeds_, frame.message_id, &Feed::message_id);
  if (feed != feeds_.end()) ++feed->count;

  if (const auto attitude = frame.as<mav::Attitude>()) {
    const Nanos time = stamp(attitude->time_boot_ms * millisecond, now);
    nu_.tail<3>() << attitude->rollspeed, attitude->pitchspeed, attitude->yawspeed;
    attitude_.note(time);
    on_sample_(pilot::AttitudeSample{time, {attitude->roll, attitude->pitch, attitude->yaw}});
    if (sensors.gyro) on_sample_(pilot::GyroSample{time, nu_.tail<3>()});
  } else if (const auto water = frame.as<mav::ScaledPressure2>()) {
    const double pascals = 100.0 * water->press_abs - settings_.surface_pressure;
    on_sample_(pilot::DepthSample{stamp(water->time_boot_ms * millisecond, now),
                                  pascals / (settings_.water_density * standard_gravity)});
  } else if (const auto imu = frame.as<mav::RawImu>(); imu && sensors.accelerometer) {
    const Vec3 milli_g(imu->xacc, imu->yacc, imu->zacc);
    on_sample_(pilot::AccelerometerSample{stamp(static_cast<Nanos>(imu->time_usec * 1000), now),
                                          milli_g * (standard_gravity / 1000)});
  } else if (const auto servos = frame.as<mav::ServoOutputRaw>(); servos && servos->port == 0) {
    pwm_us_ = servos->servo_raw;
    outputs_.note(now);
  } else if (const auto status = frame.as<mav::SysStatus>()) {
    const std::uint32_t sick =
        status->onboard_control_sensors_enabled & ~status->onboard_control_sensors_health;
    has_sick_sensor_ = (sick & gyro_accelerometer_compass_and_pressure) != 0;
  } else if (const auto parameter = frame.as<mav::ParamValue>()) {
    parameters.hear(mav::text_of(parameter->param_id), parameter->param_value);
  }
}

void Telemetry::hear_operator(Nanos now, const mav::Frame& frame, Heard& heard) {
  const auto other_program = frame.as<mav::RcChannelsOverride>();
  if (other_program && other_program->target_system == autopilot->system) {
    const auto is_ignored = [](std::uint16_t pwm_us) { return pwm_us == 0 || pwm_us == 65535; };
    if (!std::ranges::all_of(std::span(other_program->chan_raw).first(6), is_ignored))
      steering_.note(now);
  }

  const auto sticks = frame.as<mav::ManualControl>();
  if (!sticks || sticks->target != autopilot->system) return;
  if (is_centred(*sticks))
    heard.centred_joystick = true;
  else
    steering_.note(now);
  const std::uint32_t buttons = sticks->buttons | (std::uint32_t{sticks->buttons2} << 16);
  const bool is_down = settings_.hold_button >= 0 && ((buttons >> settings_.hold_button) & 1) != 0;
  heard.hold_button = heard.hold_button || (is_down && !is_button_down_);
  is_button_down_ = is_down;
}

void Telemetry::hear_dvl(Nanos now, std::string_view line) {
  using Track = pilot::DvlSample::Track;
  const auto report = wire::parse_dvl_line(line).velocity;
  if (!report) return;
  const marine::Dvl& dvl = settings_.vehicle.sensors.dvl;
  pilot::DvlSample sample{now - to_nanos(dvl.sampling.delay), Vec3(report->velocity.data()),
                          report->water_track ? Track::water : Track::bottom};
  if (!report->valid) sample.track = Track::lost;
  if (report->sent_at && report->measured_at) {
    const double age = to_seconds(*report->sent_at) - to_seconds(*report->measured_at);
    sample.time = dvl_clock_.local(*report->sent_at, now) - to_nanos(std::clamp(age, 0.0, 10.0));
  }
  if (sample.track == Track::bottom) {
    nu_.head<3>() = rotation_from_rpy(dvl.rpy_BS) * sample.v_S;
    altitude_ = report->altitude;
    bottom_lock_.note(now);
  }
  on_sample_(sample);
}

std::string Telemetry::objection(Nanos now) const {
  if (!heartbeat_.is_within(heartbeat_timeout, now)) return "no heartbeat from ArduSub";
  if (std::string objection = parameters.objection(); !objection.empty()) return objection;
  if (!topside_.is_within(heartbeat_timeout, now)) return "no heartbeat from the topside";
  if (has_sick_sensor_) return "ArduSub reports a failed sensor";
  if (!is_armed) return "the vehicle is not armed";
  if (mode != manual_mode) return "ArduSub is not in MANUAL mode";
  if (is_operator_steering(now)) return "the operator is steering";
  return {};
}

// A ground station sets its own rates when it connects, so one request is not enough.
std::vector<mav::CommandLong> Telemetry::stream_requests(Nanos now) {
  std::vector<mav::CommandLong> requests;
  if (streams_counted_.is_within(counting_time, now)) return requests;
  streams_counted_.note(now);
  for (Feed& feed : feeds_) {
    if (std::exchange(feed.count, 0) >= 0.5 * feed.rate * counting_time) continue;
    requests.push_back({.param1 = static_cast<float>(feed.message_id),
                        .param2 = static_cast<float>(1e6 / feed.rate),
                        .command = set_message_interval,
                        .target_system = autopilot->system,
                        .target_component = autopilot->component});
  }
  return requests;
}

std::optional<pilot::MotorOutputs> Telemetry::motor_outputs(Nanos now) const {
  if (!outputs_.is_within(1, now)) return std::nullopt;
  pilot::MotorOutputs outputs(mixer_.motor_count());
  for (int motor = 0; motor < outputs.size(); ++motor) {
    const auto direction = parameters.motor_direction(motor);
    if (!direction) return std::nullopt;
    outputs[motor] = pilot::motor_output(pwm_us_[motor], *direction);
  }
  return outputs;
}

Vec6 Telemetry::measured_nu(Nanos now) const {
  Vec6 nu = nu_;
  if (!bottom_lock_.is_within(0.6, now)) nu.head<3>().setConstant(NAN);
  if (!attitude_.is_within(0.6, now)) nu.tail<3>().setConstant(NAN);
  return nu;
}

}  // namespace truekeel::live
