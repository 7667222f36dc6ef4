#include "truekeel/logs/units.hpp"

#include <algorithm>
#include <array>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/core/units.hpp"

namespace truekeel::logs {
namespace {

constexpr auto known_units = std::to_array<Unit>({
    {"s", "s", 1, " s sec secs second seconds "},
    {"ms", "s", 1e-3, " ms msec msecs millis millisecond milliseconds "},
    {"us", "s", 1e-6, " us usec usecs micros microsecond microseconds "},
    {"ns", "s", 1e-9, " ns nsec nsecs nanos nanosec nanosecond nanoseconds "},
    {"dmy", "date", 1, " dmy "},
    {"mdy", "date", 1, " mdy "},
    {"rad/s", "rad/s", 1, " rads rads1 radsec radps radianssec radianssecond "},
    {"deg/s", "rad/s", radians(1),
     " degs degs1 degsec dps degps degreess degreessec degreessecond "},
    {"mrad/s", "rad/s", 1e-3, " mrads "},
    {"mdeg/s", "rad/s", radians(1e-3), " mdegs mdps "},
    {"m/s^2", "m/s^2", 1, " ms2 mss msec2 mps2 mpss "},
    {"g", "m/s^2", standard_gravity, " g gs "},
    {"mg", "m/s^2", standard_gravity / 1000, " mg millig "},
    {"cm/s^2", "m/s^2", 1e-2, " cms2 "},
    {"ft/s^2", "m/s^2", 0.3048, " fts2 "},
    {"rad", "rad", 1, " rad radian radians "},
    {"deg", "rad", radians(1), " deg degree degrees "},
    {"m/s", "m/s", 1, " ms ms1 msec mps "},
    {"cm/s", "m/s", 1e-2, " cms "},
    {"mm/s", "m/s", 1e-3, " mms "},
    {"kn", "m/s", 1852.0 / 3600, " kn kt knots "},
    {"m", "m", 1, " m meter meters metre metres "},
    {"cm", "m", 1e-2, " cm "},
    {"mm", "m", 1e-3, " mm "},
    {"km", "m", 1e3, " km "},
    {"ft", "m", 0.3048, " ft feet "},
});

// A sign's last byte is the same in UTF-8 as in Windows-1252.
std::string_view spelled_out(unsigned char byte) {
  if (byte == 0xB0 || byte == 0xBA) return "deg";
  if (byte == 0xB5 || byte == 0xBC) return "u";
  return byte == 0xB2 ? "2" : byte == 0xB9 ? "1" : "";
}

}  // namespace

std::vector<std::string> words(std::string_view text) {
  std::vector<std::string> result(1);
  for (const char c : text) {
    if ((c >= '0' && c <= '9') || (c >= 'a' && c <= 'z')) {
      result.back() += c;
    } else if (c >= 'A' && c <= 'Z') {
      result.back() += static_cast<char>(c - 'A' + 'a');
    } else if (const std::string_view sign = spelled_out(c); !sign.empty()) {
      result.back() += sign;
    } else if (!result.back().empty()) {
      result.emplace_back();
    }
  }
  if (result.back().empty()) result.pop_back();
  return result;
}

bool is_listed(std::string_view word, std::string_view list) {
  return list.find(" " + std::string(word) + " ") != std::string_view::npos;
}

const Unit* find_unit(std::string_view spelling, std::string_view si) {
  std::vector<std::string> parts = words(spelling);
  std::erase(parts, "per");
  const std::string joined = join(parts, "");
  const Unit* found = nullptr;
  for (const Unit& unit : known_units) {
    if (!si.empty() && unit.si != si) continue;
    if (unit.name == spelling) return &unit;  // "m/s" and "ms" differ only as typed.
    if (found == nullptr && is_listed(joined, unit.spellings)) found = &unit;
  }
  return found;
}

const Unit* stated_unit(const std::vector<std::string>& units, std::string_view si) {
  const Unit* found = nullptr;
  for (const std::string& item : units) {
    const Unit* unit = find_unit(item.substr(item.find('=') + 1));  // As in "gyro=deg/s".
    if (unit == nullptr) {
      throw InputError("--units: '" + item + "' is not one of " + join(names_of(known_units)));
    }
    if (unit->si != si) continue;
    if (found != nullptr && found != unit) {
      throw InputError("--units: give either " + std::string(found->name) + " or " + item);
    }
    found = unit;
  }
  return found;
}

double stated_scale(const std::vector<std::string>& units, std::string_view si) {
  const Unit* unit = stated_unit(units, si);
  return unit != nullptr ? unit->scale : 1;
}

}  // namespace truekeel::logs
