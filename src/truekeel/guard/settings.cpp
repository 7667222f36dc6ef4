#include "truekeel/guard/settings.hpp"

namespace truekeel::guard {

void AttitudeSettings::declare(Fields& f) {
  f.number("time_constant", time_constant, "s", {0.5, 30},
           "How long the gyro is trusted over the accelerometer, at Earth's gravity");
  f.number("settling_time", settling_time, "s", {0.1, 10}, "Before the attitude is first used");
  f.number("fast_filter", fast_filter, "s", {0.001, 1}, "Time constant of the fast rates");
  f.number("slow_filter", slow_filter, "s", {0.001, 5}, "Time constant of the slow rates");
}

void MarginSettings::declare(Fields& f) {
  f.number("lead", lead, "s", {0, 1}, "How far the fast rates are extrapolated");
  f.number("slow_lead", slow_lead, "s", {0, 2},
           "How far the slow rates are extrapolated, beyond the time that a stop takes");
  f.number("smoothing", smoothing, "", {0, 1},
           "How much of the rocking is filtered from the angles, where the limits are known");
  f.number("trend_time", trend_time, "s", {0, 30},
           "Only turning that lasts this long is taken to go on through a stop; 0 for all of it");
  f.number("braking_share", braking_share, "", {0, 3},
           "Scales the angle that braking throws the rover towards its leading edge");
  f.number("steepest_descent_deg", steepest_descent, "deg", {5, 90},
           "The steepest slope that the wheels can stop on");
  f.number("most_reserve_deg", most_reserve, "deg", {0, 45},
           "How far inside the physical limit calibration may set the threshold");
}

void LookAheadSettings::declare(Fields& f) {
  f.number("drop", drop, "m", {0.02, 2}, "The highest step down that the rover may take");
  f.number("within", within, "s", {0.01, 0.25}, "The time in which the ground must fall that far");
}

void SlowSettings::declare(Fields& f) {
  f.number("from_deg", from, "deg", {0, 60}, "The margin at which slowing begins; 0 for none");
  f.number("to_deg", to, "deg", {0, 60}, "The margin at which only a crawl is left");
  f.number("crawl", crawl, "m/s", {0.01, 2}, "The slowest limit, and the speed of a recovery");
  f.number("braking", braking, "", {0.01, 100}, "The hardest that it slows, as a share of gravity");
  f.number("recovery_time", recovery_time, "s", {0.01, 30}, "From a crawl back to top speed");
  f.require(from == 0 || to < from, "to_deg", "must be less than from_deg");
}

void RideOutSettings::declare(Fields& f) {
  f.number("rate_deg", rate, "deg/s", {5, 360},
           "Braking waits if the leading edge drops this fast");
  f.number("time", time, "s", {0, 3}, "The longest that it waits; 0 always brakes at once");
  f.number("speed", speed, "m/s", {0, 5},
           "Drives through at this speed, which needs clear ground; 0 keeps to the command");
}

void FaultSettings::declare(Fields& f) {
  f.number("silence", silence, "s", {0.02, 2}, "The longest that the IMU may be silent");
  f.number("frozen", frozen, "s", {0.05, 1e6}, "The longest that it may repeat one sample");
  f.number("saturated", saturated, "s", {0.02, 10},
           "The longest that an axis may stay at its stop");
  f.number("other_silence", other_silence, "s", {0.02, 60},
           "The longest that a beam or a joint may be silent");
}

void Settings::declare(Fields& f) {
  f.number("rate", rate, "Hz", {10, 1000}, "What the IMU is resampled to");
  f.table("attitude", attitude, "The attitude filter");
  f.table("margin", margin, "The stability margin");
  f.table("look_ahead", look_ahead, "The range beams");
  f.table("slow", slow, "Slowing down as the margin shrinks");
  f.table("ride_out", ride_out, "Putting off braking that would itself tip the rover");
  f.table("faults", faults, "Sensor faults");
}

}  // namespace truekeel::guard
