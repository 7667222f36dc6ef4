#pragma once

#include "truekeel/core/run.hpp"
#include "truekeel/sim/rov/moment.hpp"
#include "truekeel/sim/rov/scenario.hpp"

namespace truekeel::sim::rov {

/// A flight's metrics, in constant memory. docs/pilot.md defines them.
class Scorer {
 public:
  explicit Scorer(const Scenario& scenario);

  void add(const Moment& moment);
  Metrics metrics() const;

 private:
  struct Spread {
    double squares = 0;
    double count = 0;
    double peak = 0;

    void add(double value);
    double rms() const { return std::sqrt(squares / count); }
  };

  Nanos from_;
  CostScales scales_;
  Spread tracking_, true_, navigation_, depth_, true_depth_;
  Spread yaw_, true_yaw_, pitch_, roll_, attitude_, thrust_;
  double variation_ = 0;
  double saturated_ = 0;
  double uncontrolled_ = 0;
  double period_ = 0;
  double total_thrust_ = 0;
  double final_error_ = 0;
  std::optional<double> thrust_margin_;
  std::optional<double> peak_tension_;
  std::optional<double> working_load_;
  marine::Thrusts last_demand_;
};

}  // namespace truekeel::sim::rov
