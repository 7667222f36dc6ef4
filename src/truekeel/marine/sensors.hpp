#pragma once

#include <optional>

#include "truekeel/core/fields.hpp"
#include "truekeel/core/linalg.hpp"
#include "truekeel/core/units.hpp"

// The data sheets of a vehicle's sensors. The navigator weighs its samples by them, and the
// simulator draws its errors from them. An error's size is its standard deviation.
namespace truekeel::marine {

struct Sampling {
  double rate = 10;
  double delay = 0;
  void declare(Fields& f);
};

struct Dvl {
  Sampling sampling{5, 0.1};
  Vec3 r_B = Vec3::Zero();
  Vec3 rpy_BS = Vec3::Zero();
  double noise = 0.01;
  double bias = 0.001;
  double scale = 0.005;
  void declare(Fields& f);
};

/// A compass with its two inclinometers, or an autopilot's attitude solution.
struct Compass {
  Sampling sampling;
  double heading_noise = radians(0.3);
  double tilt_noise = radians(0.1);
  double deviation = radians(1);
  void declare(Fields& f);
};

struct DepthGauge {
  Sampling sampling;
  Vec3 r_B = Vec3::Zero();
  double noise = 0.01;
  void declare(Fields& f);
};

/// A gyro or an accelerometer, with the body's axes.
struct Inertial {
  Sampling sampling{50, 0};
  double noise = 0;
  double bias = 0;
};

struct Gyro : Inertial {
  Gyro() : Inertial{.noise = 0.002, .bias = 0.002} {}
  void declare(Fields& f);
};

struct Accelerometer : Inertial {
  Accelerometer() : Inertial{.noise = 0.03, .bias = 0.05} {}
  Vec3 r_B = Vec3::Zero();
  void declare(Fields& f);
};

/// Acoustic positioning, horizontal only.
struct Positioning {
  Sampling sampling{1, 0.5};
  Vec3 r_B = Vec3::Zero();
  double noise = 0.3;
  double outliers = 0.05;
  void declare(Fields& f);
};

struct Adcp {
  Sampling sampling{1, 0};
  double noise = 0.02;
  double scale = 0.1;
  double direction = radians(5);
  void declare(Fields& f);
};

struct Sensors {
  Dvl dvl;
  Compass compass;
  DepthGauge depth;
  std::optional<Gyro> gyro;
  std::optional<Accelerometer> accelerometer;
  std::optional<Positioning> fixes;
  std::optional<Adcp> adcp;

  /// The highest rate and the longest delay among those that are fitted.
  Sampling extremes() const;
  void declare(Fields& f);
};

}  // namespace truekeel::marine
