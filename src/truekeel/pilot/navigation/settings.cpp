#include "truekeel/pilot/navigation/settings.hpp"

namespace truekeel::pilot {

void Calibration::declare(Fields& f) {
  f.number("dvl_scale", dvl_scale, "", {-0.5, 0.5}, "Share by which the DVL reads high");
  f.numbers("dvl_bias", dvl_bias, "m/s", {-1, 1}, "What the DVL reads at rest, in body axes");
  f.numbers("deviation_deg", deviation, "deg", {-90, 90},
            "A, B and C of the compass's error, A + B sin(heading) + C cos(heading)");
  f.number("dvl_scale_sd", dvl_scale_sd, "", {0, 0.2}, "Uncertainty of dvl_scale");
  f.numbers("dvl_bias_sd", dvl_bias_sd, "m/s", {0, 0.1}, "Uncertainty of dvl_bias");
  f.numbers("deviation_sd_deg", deviation_sd, "deg", {0, 20}, "Uncertainty of deviation_deg");
}

void NavigatorSettings::declare(Fields& f) {
  f.flag("use_model", use_model, "Predict with the hull's dynamics, not at constant velocity");
  f.flag("calibrate", calibrate, "Estimate the DVL's scale and bias and the compass's deviation");
  f.table("calibration", calibration, "What an earlier dive found, as `navigate` writes it");
  f.flag("trust_zeros", trust_zeros, "Take exact zeros from the DVL for rest, not for lost lock");
  f.number("start_sd", start_sd, "m", {0, 1000}, "Uncertainty of the starting north and east");
  f.number("bridge_time", bridge_time, "s", {0, 600},
           "Time without bottom lock after which the position counts as lost");
}

}  // namespace truekeel::pilot
