#pragma once

#include <optional>

#include "truekeel/marine/hull.hpp"
#include "truekeel/marine/sensors.hpp"
#include "truekeel/pilot/navigation/belief.hpp"

namespace truekeel::pilot::navigation {

/// A hull, and its mass matrix with whatever it carries.
struct Body {
  marine::Hull hull;
  Mat6 mass;
};

/// How the state moves between samples. Without a body, the vehicle is a speck of water whose
/// acceleration is all disturbance.
class Process {
 public:
  Process(const std::optional<Body>& body, const marine::Sensors& sensors);

  bool has_hull() const { return hull_.has_value(); }
  /// Sets what is assumed of the motion, the disturbance and the water before any sample.
  void start(Belief& belief) const;
  /// Advances the state by a short time, and gives the terms that advance its covariance.
  void predict(Belief& belief, const Vec6& applied, double dt, Transition& transition) const;
  /// As Estimate has it; zero without a hull.
  Vec6 disturbance(const Belief& belief) const;

 private:
  Vec6 unexplained(const Belief& belief, const Mat3& R_BW, const Vec6& nu_relative) const;
  Vec6 damping_slope(const Belief& belief, const Vec6& nu_relative) const;
  Vec6 doubt_in_model(const Belief& belief, const Vec6& applied, double dt) const;
  void add_noise(Belief& belief, const Vec6& applied, double dt) const;
  void move_body(Belief& belief, const Vec6& applied, double dt, Transition& transition) const;
  void follow_heading(Belief& belief, Transition& transition) const;
  void fade_disturbance(Belief& belief, double dt, Transition& transition) const;

  std::optional<marine::HullModel> hull_;
  Mat6 inverse_mass_ = Mat6::Identity();
  Vec6 inertia_ = Vec6::Ones();  ///< The mass matrix's diagonal.
  Vec6 linear_damping_ = Vec6::Zero(), quadratic_damping_ = Vec6::Zero();
  /// The wrench for each unit of the water's acceleration, in B.
  Eigen::Matrix<double, 6, 3> flow_inertia_ = Eigen::Matrix<double, 6, 3>::Identity();
  double longest_coast_;
  bool rate_is_measured_;
};

}  // namespace truekeel::pilot::navigation
