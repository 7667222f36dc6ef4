#include "truekeel/sim/rov/sitl.hpp"

#include <algorithm>

#include "truekeel/files/json.hpp"
#include "truekeel/wire/bytes.hpp"

namespace truekeel::sim::rov {
namespace {

constexpr std::uint16_t magic_of_16_channels = 18458, magic_of_32_channels = 29569;
constexpr std::size_t header_size = 8;

}  // namespace

void SitlSettings::declare(Fields& f) {
  f.table("vehicle", vehicle, "The vehicle, with its tether and arm");
  f.table("sea", sea, "Current and waves");
  f.number("depth", depth, "m", {0, 11000}, "At the start, where ArduSub zeroes its gauge");
  f.number("heading_deg", heading, "deg", {-360, 360}, "At the start");
  f.numbers("motor_directions", motor_directions, "", {-1, 1}, "The MOT_n_DIRECTION that is right");
  f.require(std::ranges::all_of(motor_directions, [](double sign) { return std::abs(sign) == 1; }),
            "motor_directions", "must each be 1 or -1");
  f.table("faults", faults, "What goes wrong with the DVL");
}

SitlPhysics::SitlPhysics(SitlSettings settings, std::uint64_t seed)
    : settings_(std::move(settings)),
      seed_(seed),
      mixer_(settings_.vehicle),
      plant_(marine::with_model_error(settings_.vehicle, settings_.sea.model_error, seed),
             settings_.sea, seed, start()),
      sensors_(settings_.vehicle.sensors, settings_.faults, seed) {}

// A count that falls means a restart, unless it looks like one packet that was overtaken.
bool SitlPhysics::is_restart(std::uint32_t frame) {
  constexpr std::uint32_t most_overtaken = 16;
  stale_in_a_row_ = frame < *last_frame_ ? stale_in_a_row_ + 1 : 0;
  return stale_in_a_row_ > 0 &&
         (frame <= 1 || *last_frame_ - frame > most_overtaken || stale_in_a_row_ > 3);
}

std::optional<std::string_view> SitlPhysics::answer(std::string_view packet) {
  wire::Cursor cursor(packet);
  const auto magic = cursor.get<std::uint16_t>();
  const auto rate = cursor.get<std::uint16_t>();
  const auto frame = cursor.get<std::uint32_t>();
  if (!(magic == magic_of_16_channels && packet.size() == header_size + 32) &&
      !(magic == magic_of_32_channels && packet.size() == header_size + 64))
    return std::nullopt;

  if (last_frame_ && is_restart(frame)) {
    dvl_epoch_ += to_nanos(truth().time);
    plant_.reset(start());
    sensors_ = Sensors(settings_.vehicle.sensors, settings_.faults, seed_);
    ++restarts_;
  } else if (last_frame_ && frame <= *last_frame_) {
    return reply_;
  }
  last_frame_ = frame;
  stale_in_a_row_ = 0;
  ++frames_;
  // ArduPilot follows only steps that are shorter than 0.1 s.
  step(cursor.rest(), 1.0 / (rate == 0 ? 400 : std::max<int>(rate, 20)));

  const marine::BodyState& body = truth().body;
  const Value imu = Value::table({{"gyro", Value::list(Vec3(body.nu_B.tail<3>()))},
                                  {"accel_body", Value::list(truth().specific_force())}});
  const Value state = Value::table({{"timestamp", truth().time},
                                    {"imu", imu},
                                    {"position", Value::list(body.p_W)},
                                    {"attitude", Value::list(rpy_from_rotation(body.R_WB))},
                                    {"velocity", Value::list(body.velocity_of(Vec3::Zero()))}});
  reply_ = '\n' + files::json_text(state) + '\n';
  return reply_;
}

void SitlPhysics::step(std::string_view pulses, double dt) {
  wire::Cursor cursor(pulses);
  pilot::MotorOutputs outputs(mixer_.motor_count());
  for (int motor = 0; motor < outputs.size(); ++motor)
    outputs[motor] =
        pilot::motor_output(cursor.get<std::uint16_t>(), settings_.motor_directions[motor]);
  plant_.step(mixer_.thrusts_of(outputs), dt);

  const Nanos now = to_nanos(truth().time);
  for (const pilot::Measurement& each : sensors_.sample(now, sensed_truth(plant_)))
    if (const auto* sample = std::get_if<pilot::DvlSample>(&each)) report_dvl(*sample, now);
}

void SitlPhysics::report_dvl(const pilot::DvlSample& sample, Nanos now) {
  using Track = pilot::DvlSample::Track;
  const marine::Dvl& dvl = settings_.vehicle.sensors.dvl;
  const bool is_valid = sample.track != Track::lost;
  const double altitude = settings_.sea.depth - truth().body.p_W.z();
  dvl_lines_ += files::json_text(
      Value::table({{"type", sample.track == Track::water ? "velocity_water" : "velocity"},
                    {"format", "json_v3.3"},
                    {"time", 1000 / dvl.sampling.rate},
                    {"vx", sample.v_S.x()},
                    {"vy", sample.v_S.y()},
                    {"vz", sample.v_S.z()},
                    {"fom", dvl.noise},
                    {"altitude", sample.track == Track::bottom ? altitude : -1},
                    {"velocity_valid", is_valid},
                    {"status", 0},
                    {"time_of_validity", (dvl_epoch_ + sample.time) / 1000},
                    {"time_of_transmission", (dvl_epoch_ + now) / 1000}}));
  dvl_lines_ += '\n';
}

}  // namespace truekeel::sim::rov
