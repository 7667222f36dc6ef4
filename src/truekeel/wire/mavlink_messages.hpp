#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>

// Fields keep MAVLink's names and units, and are listed in wire order. Numbered channels are
// arrays: chan_raw[0] is chan1_raw, and chan_raw_more[0] is chan9_raw.
// tests/peers/test_mavlink.py checks every field against pymavlink.
#define TRUEKEEL_MAVLINK_MESSAGE(ID, ...)                       \
  static constexpr std::uint32_t message_id = ID;               \
  static constexpr std::string_view field_names = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }

namespace truekeel::wire::mavlink {

struct Heartbeat {
  std::uint32_t custom_mode = 0;
  std::uint8_t type = 0, autopilot = 0, base_mode = 0, system_status = 0, mavlink_version = 3;
  TRUEKEEL_MAVLINK_MESSAGE(0, custom_mode, type, autopilot, base_mode, system_status,
                           mavlink_version)
};

struct SysStatus {
  std::uint32_t onboard_control_sensors_present = 0, onboard_control_sensors_enabled = 0,
                onboard_control_sensors_health = 0;
  std::uint16_t load = 0;             ///< d%
  std::uint16_t voltage_battery = 0;  ///< mV
  std::int16_t current_battery = 0;   ///< cA
  std::uint16_t drop_rate_comm = 0;   ///< c%
  std::uint16_t errors_comm = 0, errors_count1 = 0, errors_count2 = 0, errors_count3 = 0,
                errors_count4 = 0;
  std::int8_t battery_remaining = 0;  ///< %
  std::uint32_t onboard_control_sensors_present_extended = 0,
                onboard_control_sensors_enabled_extended = 0,
                onboard_control_sensors_health_extended = 0;
  TRUEKEEL_MAVLINK_MESSAGE(1, onboard_control_sensors_present, onboard_control_sensors_enabled,
                           onboard_control_sensors_health, load, voltage_battery, current_battery,
                           drop_rate_comm, errors_comm, errors_count1, errors_count2, errors_count3,
                           errors_count4, battery_remaining,
                           onboard_control_sensors_present_extended,
                           onboard_control_sensors_enabled_extended,
                           onboard_control_sensors_health_extended)
};

struct SystemTime {
  std::uint64_t time_unix_usec = 0;  ///< us
  std::uint32_t time_boot_ms = 0;    ///< ms
  TRUEKEEL_MAVLINK_MESSAGE(2, time_unix_usec, time_boot_ms)
};

struct ParamRequestRead {
  std::int16_t param_index = 0;
  std::uint8_t target_system = 0, target_component = 0;
  std::array<char, 16> param_id{};
  TRUEKEEL_MAVLINK_MESSAGE(20, param_index, target_system, target_component, param_id)
};

struct ParamValue {
  float param_value = 0;
  std::uint16_t param_count = 0, param_index = 0;
  std::array<char, 16> param_id{};
  std::uint8_t param_type = 0;
  TRUEKEEL_MAVLINK_MESSAGE(22, param_value, param_count, param_index, param_id, param_type)
};

struct ParamSet {
  float param_value = 0;
  std::uint8_t target_system = 0, target_component = 0;
  std::array<char, 16> param_id{};
  std::uint8_t param_type = 0;
  TRUEKEEL_MAVLINK_MESSAGE(23, param_value, target_system, target_component, param_id, param_type)
};

struct GpsRawInt {
  std::uint64_t time_usec = 0;    ///< us
  std::int32_t lat = 0, lon = 0;  ///< degE7
  std::int32_t alt = 0;           ///< mm
  std::uint16_t eph = 0, epv = 0;
  std::uint16_t vel = 0;  ///< cm/s
  std::uint16_t cog = 0;  ///< cdeg
  std::uint8_t fix_type = 0, satellites_visible = 0;
  std::int32_t alt_ellipsoid = 0;      ///< mm
  std::uint32_t h_acc = 0, v_acc = 0;  ///< mm
  std::uint32_t vel_acc = 0;           ///< mm/s
  std::uint32_t hdg_acc = 0;           ///< degE5
  std::uint16_t yaw = 0;               ///< cdeg
  TRUEKEEL_MAVLINK_MESSAGE(24, time_usec, lat, lon, alt, eph, epv, vel, cog, fix_type,
                           satellites_visible, alt_ellipsoid, h_acc, v_acc, vel_acc, hdg_acc, yaw)
};

struct ScaledImu {
  std::uint32_t time_boot_ms = 0;                ///< ms
  std::int16_t xacc = 0, yacc = 0, zacc = 0;     ///< mG
  std::int16_t xgyro = 0, ygyro = 0, zgyro = 0;  ///< mrad/s
  std::int16_t xmag = 0, ymag = 0, zmag = 0;     ///< mgauss
  std::int16_t temperature = 0;                  ///< cdegC
  TRUEKEEL_MAVLINK_MESSAGE(26, time_boot_ms, xacc, yacc, zacc, xgyro, ygyro, zgyro, xmag, ymag,
                           zmag, temperature)
};

struct RawImu {
  std::uint64_t time_usec = 0;                   ///< us
  std::int16_t xacc = 0, yacc = 0, zacc = 0;     ///< mG
  std::int16_t xgyro = 0, ygyro = 0, zgyro = 0;  ///< mrad/s
  std::int16_t xmag = 0, ymag = 0, zmag = 0;     ///< mgauss
  std::uint8_t id = 0;
  std::int16_t temperature = 0;  ///< cdegC
  TRUEKEEL_MAVLINK_MESSAGE(27, time_usec, xacc, yacc, zacc, xgyro, ygyro, zgyro, xmag, ymag, zmag,
                           id, temperature)
};

struct Attitude {
  std::uint32_t time_boot_ms = 0;                     ///< ms
  float roll = 0, pitch = 0, yaw = 0;                 ///< rad
  float rollspeed = 0, pitchspeed = 0, yawspeed = 0;  ///< rad/s
  TRUEKEEL_MAVLINK_MESSAGE(30, time_boot_ms, roll, pitch, yaw, rollspeed, pitchspeed, yawspeed)
};

struct AttitudeQuaternion {
  std::uint32_t time_boot_ms = 0;  ///< ms
  float q1 = 0, q2 = 0, q3 = 0, q4 = 0;
  float rollspeed = 0, pitchspeed = 0, yawspeed = 0;  ///< rad/s
  std::array<float, 4> repr_offset_q{};
  TRUEKEEL_MAVLINK_MESSAGE(31, time_boot_ms, q1, q2, q3, q4, rollspeed, pitchspeed, yawspeed,
                           repr_offset_q)
};

struct LocalPositionNed {
  std::uint32_t time_boot_ms = 0;  ///< ms
  float x = 0, y = 0, z = 0;       ///< m
  float vx = 0, vy = 0, vz = 0;    ///< m/s
  TRUEKEEL_MAVLINK_MESSAGE(32, time_boot_ms, x, y, z, vx, vy, vz)
};

struct GlobalPositionInt {
  std::uint32_t time_boot_ms = 0;          ///< ms
  std::int32_t lat = 0, lon = 0;           ///< degE7
  std::int32_t alt = 0, relative_alt = 0;  ///< mm
  std::int16_t vx = 0, vy = 0, vz = 0;     ///< cm/s
  std::uint16_t hdg = 0;                   ///< cdeg
  TRUEKEEL_MAVLINK_MESSAGE(33, time_boot_ms, lat, lon, alt, relative_alt, vx, vy, vz, hdg)
};

struct ServoOutputRaw {
  std::uint32_t time_usec = 0;               ///< us
  std::array<std::uint16_t, 8> servo_raw{};  ///< us
  std::uint8_t port = 0;
  std::array<std::uint16_t, 8> servo_raw_more{};  ///< us
  TRUEKEEL_MAVLINK_MESSAGE(36, time_usec, servo_raw, port, servo_raw_more)
};

struct RcChannels {
  std::uint32_t time_boot_ms = 0;            ///< ms
  std::array<std::uint16_t, 18> chan_raw{};  ///< us
  std::uint8_t chancount = 0, rssi = 0;
  TRUEKEEL_MAVLINK_MESSAGE(65, time_boot_ms, chan_raw, chancount, rssi)
};

struct ManualControl {
  std::int16_t x = 0, y = 0, z = 0, r = 0;
  std::uint16_t buttons = 0;
  std::uint8_t target = 0;
  std::uint16_t buttons2 = 0;
  std::uint8_t enabled_extensions = 0;
  std::int16_t s = 0, t = 0, aux1 = 0, aux2 = 0, aux3 = 0, aux4 = 0, aux5 = 0, aux6 = 0;
  TRUEKEEL_MAVLINK_MESSAGE(69, x, y, z, r, buttons, target, buttons2, enabled_extensions, s, t,
                           aux1, aux2, aux3, aux4, aux5, aux6)
};

struct RcChannelsOverride {
  std::array<std::uint16_t, 8> chan_raw{};  ///< us
  std::uint8_t target_system = 0, target_component = 0;
  std::array<std::uint16_t, 10> chan_raw_more{};  ///< us
  TRUEKEEL_MAVLINK_MESSAGE(70, chan_raw, target_system, target_component, chan_raw_more)
};

struct VfrHud {
  float airspeed = 0, groundspeed = 0;  ///< m/s
  float alt = 0;                        ///< m
  float climb = 0;                      ///< m/s
  std::int16_t heading = 0;             ///< deg
  std::uint16_t throttle = 0;           ///< %
  TRUEKEEL_MAVLINK_MESSAGE(74, airspeed, groundspeed, alt, climb, heading, throttle)
};

struct CommandLong {
  float param1 = 0, param2 = 0, param3 = 0, param4 = 0, param5 = 0, param6 = 0, param7 = 0;
  std::uint16_t command = 0;
  std::uint8_t target_system = 0, target_component = 0, confirmation = 0;
  TRUEKEEL_MAVLINK_MESSAGE(76, param1, param2, param3, param4, param5, param6, param7, command,
                           target_system, target_component, confirmation)
};

struct CommandAck {
  std::uint16_t command = 0;
  std::uint8_t result = 0, progress = 0;
  std::int32_t result_param2 = 0;
  std::uint8_t target_system = 0, target_component = 0;
  TRUEKEEL_MAVLINK_MESSAGE(77, command, result, progress, result_param2, target_system,
                           target_component)
};

struct HighresImu {
  std::uint64_t time_usec = 0;                ///< us
  float xacc = 0, yacc = 0, zacc = 0;         ///< m/s/s
  float xgyro = 0, ygyro = 0, zgyro = 0;      ///< rad/s
  float xmag = 0, ymag = 0, zmag = 0;         ///< gauss
  float abs_pressure = 0, diff_pressure = 0;  ///< hPa
  float pressure_alt = 0;
  float temperature = 0;  ///< degC
  std::uint16_t fields_updated = 0;
  std::uint8_t id = 0;
  TRUEKEEL_MAVLINK_MESSAGE(105, time_usec, xacc, yacc, zacc, xgyro, ygyro, zgyro, xmag, ymag, zmag,
                           abs_pressure, diff_pressure, pressure_alt, temperature, fields_updated,
                           id)
};

struct ScaledImu2 {
  std::uint32_t time_boot_ms = 0;                ///< ms
  std::int16_t xacc = 0, yacc = 0, zacc = 0;     ///< mG
  std::int16_t xgyro = 0, ygyro = 0, zgyro = 0;  ///< mrad/s
  std::int16_t xmag = 0, ymag = 0, zmag = 0;     ///< mgauss
  std::int16_t temperature = 0;                  ///< cdegC
  TRUEKEEL_MAVLINK_MESSAGE(116, time_boot_ms, xacc, yacc, zacc, xgyro, ygyro, zgyro, xmag, ymag,
                           zmag, temperature)
};

struct DistanceSensor {
  std::uint32_t time_boot_ms = 0;                                          ///< ms
  std::uint16_t min_distance = 0, max_distance = 0, current_distance = 0;  ///< cm
  std::uint8_t type = 0, id = 0, orientation = 0;
  std::uint8_t covariance = 0;                 ///< cm^2
  float horizontal_fov = 0, vertical_fov = 0;  ///< rad
  std::array<float, 4> quaternion{};
  std::uint8_t signal_quality = 0;  ///< %
  TRUEKEEL_MAVLINK_MESSAGE(132, time_boot_ms, min_distance, max_distance, current_distance, type,
                           id, orientation, covariance, horizontal_fov, vertical_fov, quaternion,
                           signal_quality)
};

struct ScaledPressure2 {
  std::uint32_t time_boot_ms = 0;                            ///< ms
  float press_abs = 0, press_diff = 0;                       ///< hPa
  std::int16_t temperature = 0, temperature_press_diff = 0;  ///< cdegC
  TRUEKEEL_MAVLINK_MESSAGE(137, time_boot_ms, press_abs, press_diff, temperature,
                           temperature_press_diff)
};

struct EkfStatusReport {
  float velocity_variance = 0, pos_horiz_variance = 0, pos_vert_variance = 0, compass_variance = 0,
        terrain_alt_variance = 0;
  std::uint16_t flags = 0;
  float airspeed_variance = 0;
  TRUEKEEL_MAVLINK_MESSAGE(193, velocity_variance, pos_horiz_variance, pos_vert_variance,
                           compass_variance, terrain_alt_variance, flags, airspeed_variance)
};

struct GpsInput {
  std::uint64_t time_usec = 0;     ///< us
  std::uint32_t time_week_ms = 0;  ///< ms
  std::int32_t lat = 0, lon = 0;   ///< degE7
  float alt = 0;                   ///< m
  float hdop = 0, vdop = 0;
  float vn = 0, ve = 0, vd = 0, speed_accuracy = 0;  ///< m/s
  float horiz_accuracy = 0, vert_accuracy = 0;       ///< m
  std::uint16_t ignore_flags = 0, time_week = 0;
  std::uint8_t gps_id = 0, fix_type = 0, satellites_visible = 0;
  std::uint16_t yaw = 0;  ///< cdeg
  TRUEKEEL_MAVLINK_MESSAGE(232, time_usec, time_week_ms, lat, lon, alt, hdop, vdop, vn, ve, vd,
                           speed_accuracy, horiz_accuracy, vert_accuracy, ignore_flags, time_week,
                           gps_id, fix_type, satellites_visible, yaw)
};

struct NamedValueFloat {
  std::uint32_t time_boot_ms = 0;  ///< ms
  float value = 0;
  std::array<char, 10> name{};
  TRUEKEEL_MAVLINK_MESSAGE(251, time_boot_ms, value, name)
};

struct Statustext {
  std::uint8_t severity = 0;
  std::array<char, 50> text{};
  std::uint16_t id = 0;
  std::uint8_t chunk_seq = 0;
  TRUEKEEL_MAVLINK_MESSAGE(253, severity, text, id, chunk_seq)
};

struct VisionPositionDelta {
  std::uint64_t time_usec = 0, time_delta_usec = 0;  ///< us
  std::array<float, 3> angle_delta{};                ///< rad
  std::array<float, 3> position_delta{};             ///< m
  float confidence = 0;                              ///< %
  TRUEKEEL_MAVLINK_MESSAGE(11011, time_usec, time_delta_usec, angle_delta, position_delta,
                           confidence)
};

using AllMessages =
    std::tuple<Heartbeat, SysStatus, SystemTime, ParamRequestRead, ParamValue, ParamSet, GpsRawInt,
               ScaledImu, RawImu, Attitude, AttitudeQuaternion, LocalPositionNed, GlobalPositionInt,
               ServoOutputRaw, RcChannels, ManualControl, RcChannelsOverride, VfrHud, CommandLong,
               CommandAck, HighresImu, ScaledImu2, DistanceSensor, ScaledPressure2, EkfStatusReport,
               GpsInput, NamedValueFloat, Statustext, VisionPositionDelta>;

}  // namespace truekeel::wire::mavlink
