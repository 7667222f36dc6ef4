// pilot_bench VEHICLE: the CPU time of each predictive step on the rectangle in the swell, where
// the thrusters' limits bind most, and of the whole closed loop.
#include <algorithm>
#include <iostream>
#include <numeric>

#include "truekeel/commands/rov/pilot_setup.hpp"
#include "truekeel/sim/rov/closed_loop.hpp"

namespace {

using namespace truekeel;

class Timed final : public pilot::Controller {
 public:
  Timed(std::unique_ptr<Controller> inner, std::vector<double>& seconds)
      : inner_(std::move(inner)), seconds_(seconds) {}

  Vec6 wrench(const pilot::Situation& situation) override {
    const double start = thread_cpu_seconds();
    Vec6 result = inner_->wrench(situation);
    seconds_.push_back(thread_cpu_seconds() - start);
    return result;
  }
  void reset() override { inner_->reset(); }

 private:
  std::unique_ptr<Controller> inner_;
  std::vector<double>& seconds_;
};

}  // namespace

int main(int argc, char** argv) {
  const Value set = Value::table({{"vehicle", argc > 1 ? argv[1] : "sy-ii"}, {"sea", "swell"}});
  const auto scenario = commands::rov_scenario(commands::choose("rectangle", set, "mpc"));
  std::vector<double> steps;
  double simulated = 0;
  const double start = thread_cpu_seconds();
  for (int seed = 0; seed < 5; ++seed) {
    simulated += sim::rov::run(scenario, seed, false, [&](const pilot::Craft& craft) {
                   return std::make_unique<Timed>(scenario.pilot.controller.make(craft), steps);
                 }).simulated_s;
  }
  const double total = thread_cpu_seconds() - start;
  std::cout << "{\"mean_us\": " << 1e6 * std::reduce(steps.begin(), steps.end()) / steps.size()
            << ", \"slowest_us\": " << 1e6 * std::ranges::max(steps)
            << ", \"period_us\": " << 1e6 / scenario.pilot.rate
            << ", \"times_real_time\": " << simulated / total << "}\n";
}
