#pragma once

#include <map>

#include "truekeel/core/random.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/live/ardusub/companion.hpp"

namespace truekeel::test {

namespace mav = wire::mavlink;

/// A bare hull with an autopilot, a topside and a DVL, joined to a companion by a link that can be
/// made as bad as a test likes. All in one thread and in simulated time.
class StandInSub {
 public:
  static constexpr Nanos tick = 25'000'000;

  static live::CompanionSettings heavy() {
    live::CompanionSettings settings{files::load<marine::Vehicle>("bluerov2-heavy")};
    settings.vehicle.tether.reset();
    settings.vehicle.sensors.accelerometer.reset();
    settings.pilot.controller.name = "pid";
    settings.trust_signs = true;
    return settings;
  }

  explicit StandInSub(const live::CompanionSettings& settings = heavy())
      : settings_(settings), model_(settings.vehicle), mixer_(settings.vehicle) {
    for (int motor = 1; motor <= 8; ++motor)
      parameters["MOT_" + std::to_string(motor) + "_DIRECTION"] = directions_[motor - 1];
    start_companion();
  }

  void start_companion() {
    companion.emplace(settings_,
                      live::Companion::Outlets{[this](wire::Bytes frame) { post(upward_, frame); },
                                               [this](const std::string& line) {
                                                 last_said = line;
                                                 said += line + '\n';
                                               }});
  }
  void reboot() {
    booted_at_ = now;
    is_armed = false;
    channels = pilot::neutral_channels;
  }
  void order(std::string_view line) { companion->hear_order(now, line); }

  void run(double seconds) {
    for (const Nanos end = now + to_nanos(seconds); now < end;) {
      now += tick;
      move();
      if (is_autopilot_on) report();
      if (is_topside_on) play_topside();
      if (is_dvl_on && now % (8 * tick) == 0) report_dvl();
      deliver(downward_, [&](wire::Bytes bytes) { companion->hear_mavlink(now, bytes); });
      if (now % (2 * tick) == 0) companion->step(now);
      deliver(upward_, [&](wire::Bytes bytes) { obey(bytes); });
    }
  }

  Nanos now = 0;
  std::optional<live::Companion> companion;
  std::string said, last_said;

  marine::BodyState body{{0, 0, 3}};
  Vec3 current_W{0.1, 0.1, 0};
  Vec3 dvl_signs = Vec3::Ones();
  bool is_autopilot_on = true, is_topside_on = true, is_dvl_on = true, has_lock = true;
  bool is_armed = true, takes_overrides = true;
  std::uint32_t mode = live::manual_mode;
  std::optional<mav::ManualControl> joystick;
  std::map<std::string, float> parameters{{"FRAME_CONFIG", 2},
                                          {"FS_PILOT_INPUT", 2},
                                          {"FS_GCS_ENABLE", 2},
                                          {"FS_PILOT_TIMEOUT", 3},
                                          {"SYSID_MYGCS", 250}};
  double mishap_chance = 0;  ///< Each of: dropped, late, repeated, corrupt.

  pilot::RcChannels channels = pilot::neutral_channels;
  Nanos last_override = -1;
  int forbidden_messages = 0;

 private:
  using Queue = std::multimap<Nanos, std::string>;

  void post(Queue& queue, wire::Bytes frame) {
    if (random_.chance(mishap_chance)) return;
    std::string bytes(frame);
    if (random_.chance(mishap_chance)) bytes[random_.index(bytes.size())] ^= 0x10;
    const auto later = [&] { return now + to_nanos(random_.uniform(0, 0.3)); };
    if (random_.chance(mishap_chance)) queue.emplace(later(), bytes);
    queue.emplace(random_.chance(mishap_chance) ? later() : now, bytes);
  }
  template <class Take>
  void deliver(Queue& queue, Take take) {
    while (!queue.empty() && queue.begin()->first <= now)
      take(queue.extract(queue.begin()).mapped());
  }

  pilot::MotorOutputs outputs() const {
    return mixer_.mix(is_armed && mode == live::manual_mode ? channels : pilot::neutral_channels);
  }

  void move() {
    const double dt = to_seconds(tick) / 2;
    const Mat6 inverse_mass = model_.hull.mass().inverse();
    for (int half = 0; half < 2; ++half) {
      thrusts_ = model_.propulsion.advanced(thrusts_, mixer_.thrusts_of(outputs()), dt);
      const Vec6 wrench = model_.hull.wrench(body.R_WB, body.nu_B, {current_W});
      body.nu_B += dt * inverse_mass * (wrench + model_.propulsion.wrench(thrusts_));
      body.p_W += dt * body.velocity_of(Vec3::Zero());
      body.R_WB = body.R_WB * rotation_exp(dt * body.nu_B.tail<3>());
    }
  }

  void report() {
    const auto boot_ms = static_cast<std::uint32_t>((now - booted_at_) / 1'000'000);
    if (now % (20 * tick) == 0)
      post(downward_, autopilot_.encode(mav::Heartbeat{
                          mode, 12, 3, static_cast<std::uint8_t>(is_armed ? 128 : 0)}));
    const Eigen::Vector3f rpy = rpy_from_rotation(body.R_WB).cast<float>();
    const Eigen::Vector3f rate = body.nu_B.tail<3>().cast<float>();
    post(downward_, autopilot_.encode(
                        mav::Attitude{boot_ms, rpy[0], rpy[1], rpy[2], rate[0], rate[1], rate[2]}));
    if (now % (2 * tick) != 0) return;
    const double pascals = 101'325 + 1025 * standard_gravity * body.p_W.z();
    post(downward_,
         autopilot_.encode(mav::ScaledPressure2{boot_ms, static_cast<float>(pascals / 100)}));
    mav::ServoOutputRaw servos;
    const pilot::MotorOutputs motors = outputs();
    for (int i = 0; i < 8; ++i)
      servos.servo_raw[i] = std::lround(1500 + 400 * directions_[i] * motors[i]);
    post(downward_, autopilot_.encode(servos));
  }

  void play_topside() {
    if (now % (20 * tick) == 0) post(downward_, topside_.encode(mav::Heartbeat{.type = 6}));
    if (!joystick) return;
    const auto pwm = [](int axis) { return static_cast<std::uint16_t>(1500 + axis / 5); };
    channels = {1500,
                1500,
                pwm(2 * joystick->z - 1000),
                pwm(joystick->r),
                pwm(joystick->x),
                pwm(joystick->y)};
    joystick->target = 1;
    post(downward_, topside_.encode(*joystick));
  }

  void report_dvl() {
    Vec3 v = Vec3::Zero();
    for (int i = 0; has_lock && i < 3; ++i)
      v[i] = dvl_signs[i] * random_.normal(body.nu_B[i], 0.005);
    const std::string micros = std::to_string(now / 1000 + 1'700'000'000'000'000);
    companion->hear_dvl(now, R"({"type":"velocity","time":200,"fom":0.01,"altitude":2,"vx":)" +
                                 exact_text(v.x()) + R"(,"vy":)" + exact_text(v.y()) + R"(,"vz":)" +
                                 exact_text(v.z()) + R"(,"velocity_valid":)" +
                                 (has_lock ? "true" : "false") + R"(,"time_of_validity":)" +
                                 micros + R"(,"time_of_transmission":)" + micros + "}");
  }

  void obey(wire::Bytes bytes) {
    const auto frame = mav::next_frame(bytes);
    if (!frame || !is_autopilot_on) return;
    const bool from_station = frame->system == 250;
    if (const auto request = frame->as<mav::ParamRequestRead>()) {
      const auto found = parameters.find(std::string(mav::text_of(request->param_id)));
      if (found != parameters.end())
        post(downward_, autopilot_.encode(mav::ParamValue{.param_value = found->second,
                                                          .param_id = request->param_id}));
    } else if (const auto override = frame->as<mav::RcChannelsOverride>()) {
      last_override = now;
      if (from_station && takes_overrides)
        std::copy_n(override->chan_raw.begin(), 6, channels.begin());
    } else if (const auto command = frame->as<mav::CommandLong>()) {
      if (command->command == 176) mode = static_cast<std::uint32_t>(command->param2);
      if (command->command != 176 && command->command != 511) ++forbidden_messages;
    } else if (frame->as<mav::ParamSet>() || (from_station && frame->as<mav::Heartbeat>())) {
      ++forbidden_messages;
    }
  }

  live::CompanionSettings settings_;
  marine::Model model_;
  pilot::ArduSubMixer mixer_;
  std::array<float, 8> directions_{-1, -1, 1, 1, -1, 1, 1, -1};
  marine::Thrusts thrusts_ = marine::Thrusts::Zero(8);
  mav::Encoder autopilot_{1, 1}, topside_{250, 190};
  Queue upward_, downward_;
  Random random_{7};
  Nanos booted_at_ = -60 * nanos_per_second;
};

}  // namespace truekeel::test
