#include "truekeel/live/ardusub/settings.hpp"

namespace truekeel::live {

void Box::declare(Fields& f) {
  f.number("distance", distance, "m", {0.5, 50}, "Horizontally");
  f.number("depth", depth, "m", {0.3, 50}, "Up or down");
  f.number("duration", duration, "s", {1, 3600}, "Of the manoeuvre, not counting its pauses");
}

void CompanionSettings::declare(Fields& f) {
  f.required({"vehicle"});
  f.table("vehicle", vehicle, "The vehicle and its sensors");
  f.table("pilot", pilot, "Navigation and control");
  f.number("water_density", water_density, "kg/m^3", {900, 1300}, "For depth from pressure");
  f.number("surface_pressure", surface_pressure, "Pa", {5e4, 1.2e5}, "Of the air");
  f.integer("hold_button", hold_button, "", {-1, 31},
            "A joystick button, counted from 0, that engages the hold; -1 for none");
  f.number("stray_limit", stray_limit, "m", {0.1, 20}, "The error at which a hold is given up");
  f.flag("trust_signs", trust_signs, "Engage before each axis has been seen to answer a push");
  f.table("box", box, "The limits of the identification manoeuvre");
  f.flag("shadow", shadow, "Decide and record, but never command");
}

}  // namespace truekeel::live
