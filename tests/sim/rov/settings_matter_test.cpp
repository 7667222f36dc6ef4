#include "support/support.hpp"
#include "truekeel/files/settings.hpp"
#include "truekeel/sim/rov/plant.hpp"

namespace truekeel::sim::rov {
namespace {

struct World {
  marine::Vehicle vehicle;
  marine::Sea sea;

  void declare(Fields& f) {
    f.table("vehicle", vehicle, "");
    f.table("sea", sea, "");
  }
};

/// Breaking the surface, with the tether on the bed and every limit in play.
constexpr std::string_view busy_world = R"(
[sea]
depth = 2
current = 0.3
current_heading_deg = 20
profile_depths = [0.1, 3]
profile_shares = [1, 0.5]
wave_height = 0.3
wave_heading_deg = 70
wave_spread_deg = 10
model_error = 0.1
[vehicle]
base = "sy-ii"
hull.added_mass_coupling = [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
arm = { base = "reach-alpha-5", payload_mass = 1 }
thruster = { commands = [-1, 0, 1], thrusts = [-150, 0, 150], dead_band = 20 }
[vehicle.tether]
length = 15
wet_weight = 0.5
segment_length = 1.5
top = [-10, 0, -1]
heave = 0.2
winch = { mode = "follow", speed = 0.05, acceleration = 0.2, slack = 1.3 }
)";

double outcome(const Value& settings) {
  const auto world = files::load<World>(settings);
  Plant plant(marine::with_model_error(world.vehicle, world.sea.model_error, 1), world.sea, 1,
              {{0, 0, 0.2}});
  const marine::Thrusts demand = (marine::Thrusts(6) << 200, -200, 20.5, 60, 30, 40).finished();
  plant.step(demand, marine::JointState::at_rest(plant.model().stowed().array() + 1), 1.5);
  return plant.truth().body.position_of(Vec3::Ones()).sum() + plant.truth().top_tension +
         plant.truth().tether_length;
}

/// The last number of a value, a little different.
Value nudged(const FieldInfo& field, Value value) {
  Value& number = value.is(Value::Kind::list) ? value.items().back() : value;
  const double now = number.as_number();
  if (field.type == FieldInfo::Type::integer) return now + 1;
  const double step = now == 0 ? std::min(1e-6 * field.range.high, 1e-3) : 0.05 * now;
  number = field.key.ends_with("inertia_products") ? now + 1e-6 : now + step;
  return value;
}

TEST(Settings, EveryNumberOfTheVehicleAndTheSeaChangesTheRun) {
  SKIP_WHEN_SANITIZED();
  const Value settings = to_value(files::load<World>(files::parse_toml(busy_world, {})));
  const double usual = outcome(settings);
  // These reach the sensors, the report or the mixer, or have tests of their own.
  const std::vector<std::string> elsewhere{
      "sensors",   "points",    "size",        "working_load",  "thruster.commands",
      "lower_deg", "upper_deg", "winch.times", "winch.lengths", "tether.length"};
  int checked = 0;
  for (FieldInfo field : describe<World>()) {
    if (field.type != FieldInfo::Type::number && field.type != FieldInfo::Type::numbers &&
        field.type != FieldInfo::Type::integer)
      continue;
    if (std::ranges::any_of(elsewhere, [&](const std::string& word) {
          return field.key.find(word) != std::string::npos;
        }))
      continue;
    if (const auto index = field.key.find(".N."); index != std::string::npos)
      field.key[index + 1] = '1';
    Value changed = settings;
    changed.set(field.key, nudged(field, settings.at(field.key)));
    if (field.key.ends_with("segment_length")) changed.set(field.key, 1);
    EXPECT_NE(outcome(changed), usual) << field.key;
    ++checked;
  }
  EXPECT_GT(checked, 60);
}

}  // namespace
}  // namespace truekeel::sim::rov
