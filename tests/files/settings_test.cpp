#include "truekeel/files/settings.hpp"

#include <array>

#include "support/support.hpp"
#include "truekeel/core/units.hpp"
#include "truekeel/files/json.hpp"

namespace truekeel {
namespace {

using test::refuses;

struct Wheel {
  double radius = 0.1;
  double toe = 0;

  void declare(Fields& f) {
    f.required({"radius"});
    f.number("radius", radius, "m", {0.01, 2}, "Radius");
    f.number("toe_deg", toe, "deg", {-45, 45}, "Toe angle");
  }
};

struct Cart {
  enum class Drive { front, rear };
  std::string name;
  std::string map;
  int seats = 2;
  Drive drive = Drive::front;
  std::array<double, 3> size{1, 2, 3};
  std::optional<Wheel> spare;
  std::vector<Wheel> wheels;

  void declare(Fields& f) {
    f.text("name", name, "Name");
    f.path("map", map, "Map");
    f.integer("seats", seats, "", {1, 9}, "Seats");
    f.choice("drive", drive, {"front", "rear"}, "Driven axle");
    f.numbers("size", size, "m", {0, 10}, "Size");
    f.table("spare", spare, "Spare wheel");
    f.tables("wheels", wheels, "Wheels");
    f.require(wheels.size() != 1, "wheels", "must not be a single wheel");
  }
};

class Settings : public testing::Test {
 protected:
  Cart load(std::string_view text, std::initializer_list<std::array<const char*, 2>> sets = {}) {
    Value overrides = Value::table();
    for (const auto& [key, word] : sets) overrides.set(key, files::parse_word(word, "--set"));
    return files::load<Cart>(scratch.write("cart.toml", text), overrides);
  }

  test::Scratch scratch;
};

TEST_F(Settings, ReadsEveryKindOfFieldAndConvertsDegrees) {
  const Cart cart =
      load("seats = 4.0\ndrive = 'rear'\nmap = 'a.csv'\nspare = {radius = 1, toe_deg = 30}");
  EXPECT_EQ(cart.seats, 4);
  EXPECT_EQ(cart.drive, Cart::Drive::rear);
  EXPECT_EQ(cart.map, scratch.path("a.csv"));
  EXPECT_DOUBLE_EQ(cart.spare.value().toe, pi / 6);
}

TEST_F(Settings, WhatIsSavedReadsBackTheSame) {
  const Cart cart{.name = "a \"b\"\n\\ é",
                  .size = {0.1, 1e-7, 1.0 / 3},
                  .wheels = {{0.2, radians(30)}, {0.3, 0}}};
  files::save(scratch.path("saved.toml"), cart);
  EXPECT_EQ(to_value(files::load<Cart>(scratch.path("saved.toml"))), to_value(cart));
  EXPECT_NE(files::read_file(scratch.path("saved.toml")).find("toe_deg = 30.0\n"),
            std::string::npos);
  EXPECT_EQ(files::parse_json(files::json_text(to_value(cart)), "text"), to_value(cart));
}

TEST_F(Settings, OverridesReachIntoNamedFilesAndLists) {
  scratch.write("parts/wheel.toml", "radius = 0.5\ntoe_deg = 1");
  const Cart cart = load("spare = 'parts/wheel.toml'\nwheels = [{radius = 1}, 'parts/wheel.toml']",
                         {{"spare.radius", ".7"}, {"wheels.1.radius", "2"}, {"size.0", "9"}});
  EXPECT_EQ(cart.spare.value().radius, 0.7);
  EXPECT_EQ(cart.spare.value().toe, radians(1));
  EXPECT_EQ(cart.wheels.at(1).radius, 2);
  EXPECT_EQ(cart.size, (std::array<double, 3>{9, 2, 3}));
  EXPECT_FALSE(load("spare.radius = 1", {{"spare", "none"}}).spare);
}

TEST_F(Settings, WindowsLineEndsAndByteOrderMarkChangeNothing) {
  EXPECT_EQ(load("\xEF\xBB\xBFseats = 3\r\n\r\n").seats, 3);
}

TEST_F(Settings, ErrorsNameTheFileTheLineAndTheRule) {
  EXPECT_TRUE(
      refuses([&] { load("\nseets = 1"); }, {"cart.toml:2", "'seets'", "nearest is 'seats'"}));
  EXPECT_TRUE(
      refuses([&] { load("[spare]\nradios = 1"); }, {"cart.toml:2", "'spare.radius'", "unknown"}));
  EXPECT_TRUE(
      refuses([&] { load("[spare]\ntoe_deg = 1"); }, {"cart.toml:1", "'spare.radius' is missing"}));
  EXPECT_TRUE(refuses([&] { load("spare.radius = 3"); }, {"cart.toml:1", "from 0.01 to 2 m"}));
  EXPECT_TRUE(refuses([&] { load("spare.radius = nan"); }, {"'spare.radius' is nan"}));
  EXPECT_TRUE(refuses([&] { load("seats = 2.5"); }, {"whole number"}));
  EXPECT_TRUE(refuses([&] { load("size = [1, 2]"); }, {"3 numbers, not 2"}));
  EXPECT_TRUE(refuses([&] { load("drive = 'all'"); }, {"front, rear"}));
  EXPECT_TRUE(refuses([&] { load("seats = 1,5"); }, {"cart.toml:1", "not valid TOML"}));
  EXPECT_TRUE(refuses([&] { load("[[wheels]]\nradius = 1"); }, {"single wheel"}));
  EXPECT_TRUE(refuses([&] { load("", {{"seats", "ten"}}); }, {"--set", "must be a number"}));
  EXPECT_TRUE(refuses([&] { load("base = './cart.toml'"); }, {"circle"}));
  EXPECT_TRUE(refuses([&] { load("spare = './absent.toml'"); }, {"absent.toml", "No such file"}));
}

TEST(Allocations, AreCounted) {
  EXPECT_EQ(test::allocations_in([] {}), 0U);
  EXPECT_GT(test::allocations_in([] { files::json_text(to_value(Cart{})); }), 0U);
}

}  // namespace
}  // namespace truekeel
