#include "truekeel/pilot/controllers/sarwnn.hpp"

#include <algorithm>

namespace truekeel::pilot {
namespace {

using Network = SarwnnGains::Network;

// Ks + bu / delta at the paper's values. 'stiffness' and 'damping' are scaled by this constant, so
// that changing those three changes the loop as it does in the paper.
constexpr double paper_slope = 5.5;
// The sum of the rules' squared firings at rest. With it, one linear rule learns as fast as they
// do.
constexpr double wavelet_gain = 0.4;

}  // namespace

Vec6 RobustTerm::output(const Vec6& s, const Sigma& sigma) const {
  const double size = s.norm();
  if (form == Form::none || size == 0) return Vec6::Zero();
  const double bound = lambda.dot(sigma);
  const double switching =
      form == Form::printed ? bound / size : std::min(bound, 0.5) / (size + 0.3);
  return (switching + bu / (square(size) + delta)) * s;
}

void RobustTerm::learn(const Vec6& s, const Sigma& sigma, double dt) {
  if (form == Form::printed) lambda += dt * rate * s.norm() * sigma;
  if (form == Form::smooth) {
    lambda += dt * (rate * std::max(0.0, s.norm() - 0.1) * sigma - 0.02 * lambda);
  }
}

void SarwnnGains::declare(Fields& f) {
  feedback.declare(f);
  f.numbers("force", force, "", searched(0.001, 2),
            "The unit of (39) over the most that the thrusters give: translation, rotation");
  f.number("ks", ks, "", {0, 100}, "Ks, the gain on the sigmoid");
  f.choice("network", network, {"wavelet", "printed", "linear", "none"},
           "The learned term: the wavelet network, the same with (48) as printed, one linear rule, "
           "or nothing");
  f.numbers("input_units", input_units, "", searched(0.01, 10),
            "The speed and the linear acceleration that are an input of 1 to the network");
  f.numbers("weight_rate", weight_rate, "1/s", searched(0, 100), "K_W4: translation, rotation");
  f.number("yielding", yielding, "s/m", searched(0, 1000),
           "Times the waves' speed, it slows the learning, which would swing with them");
  f.number("shape_rate", shape_rate, "1/s", searched(0, 100), "K_D and K_C");
  f.number("recurrence_rate", recurrence_rate, "1/s", {0, 100}, "K_W2");
  f.number("leakage", leakage, "", {0, 1}, "The paper's pi: how fast the parameters forget");
  f.choice("robust", robust.form, {"smooth", "printed", "none"},
           "The robust term (47): with a boundary layer and a cap, as printed, or left out");
  f.number("bu", robust.bu, "", {0, 100}, "b_u of (47)");
  f.number("delta", robust.delta, "", {1e-6, 100}, "delta of (47)");
  f.number("bound_rate", robust.rate, "1/s", {0, 100}, "K_Lambda");
  f.flag("feed_forward", feed_forward, "Cancel the modelled tether and arm loads");
}

Sarwnn::Sarwnn(const SarwnnGains& gains, const Craft& craft)
    : craft_(craft),
      gains_(gains),
      force_(by_axis(gains.force).cwiseProduct(craft.scales.authority)),
      law_(gains.feedback, craft.scales, paper_slope / 2 * force_),
      robust_(gains.robust) {}

void Sarwnn::reset() {
  networks_.fill({});
  robust_ = gains_.robust;
  s_.setZero();
}

// No error is among the inputs: the network would learn loop gain from it, and then oscillate.
WaveletNetwork::Inputs Sarwnn::inputs(const Situation& situation, const Vec6& feed_forward,
                                      int axis) const {
  const Reference& reference = situation.reference;
  double speed = axis == 5 ? reference.yaw_rate : 0;
  double acceleration = axis == 5 ? reference.yaw_acceleration / 0.3 : 0;
  if (axis < 3) {
    const Vec3 direction_W = situation.estimate.R_WB.col(axis);
    speed = direction_W.dot(reference.v_W - situation.estimate.current_W);
    acceleration = direction_W.dot(reference.a_W) / gains_.input_units[1];
  }
  const double load = feed_forward(axis) / (0.1 * craft_.scales.authority(axis));
  return WaveletNetwork::Inputs(1, speed / gains_.input_units[0], acceleration, load)
      .cwiseMax(-3)
      .cwiseMin(3);
}

LearningRates Sarwnn::rates(int axis) const {
  return {gains_.weight_rate[axis / 3], gains_.shape_rate, gains_.shape_rate,
          gains_.recurrence_rate, gains_.leakage};
}

// The output comes first, and then `dt` of learning.
double Sarwnn::network_output(const WaveletNetwork::Inputs& inputs, int axis, double dt) {
  WaveletNetwork& network = networks_[axis];
  const LearningRates rate = rates(axis);
  const double s = s_(axis);
  if (gains_.network == Network::linear) {
    auto weights = network.parameters.weights.row(0);
    const double output = weights.dot(inputs);
    weights += dt * wavelet_gain * rate.weights *
               (s * inputs.transpose() - rate.leakage * std::abs(s) * weights);
    weights = weights.cwiseMax(-10).cwiseMin(10);
    return output;
  }
  const double output = network.output(inputs);
  if (gains_.network == Network::printed) {
    network.learn_as_printed(s, rate, dt);
  } else {
    network.learn(s, rate, dt);
  }
  return output;
}

// Root mean squares, so that the bound does not grow with the network. The printed form has norms.
RobustTerm::Sigma Sarwnn::sigma() const {
  Eigen::Array4d squares = Eigen::Array4d::Zero();
  double count = 0;
  for (int axis = 0; axis < 6; ++axis) {
    if (force_(axis) == 0) continue;
    const auto& [a, d, c, w] = networks_[axis].parameters;
    squares +=
        Eigen::Array4d(w.square().sum(), d.square().sum(), c.square().sum(), a.squaredNorm());
    count += WaveletNetwork::rules;
  }
  if (robust_.form != RobustTerm::Form::printed) {
    squares /= std::max(count, 1.0) * Eigen::Array4d(3, 3, 3, 4);
  }
  RobustTerm::Sigma sizes;
  sizes << 1, squares.sqrt();
  return sizes;
}

Vec6 Sarwnn::wrench(const Situation& situation) {
  const Vec6 feed_forward = gains_.feed_forward ? situation.feed_forward() : Vec6::Zero();
  const RobustTerm::Sigma sizes = sigma();
  s_ = s_surface(law_, situation);
  const double learning_time = situation.dt / situation.wave_factor(gains_.yielding);
  Vec6 learned = Vec6::Zero();
  for (int axis = 0; axis < 6; ++axis) {
    if (force_(axis) == 0 || !craft_.allocator.controlled()[axis]) {
      s_(axis) = 0;
    } else if (gains_.network != Network::none) {
      learned(axis) = network_output(inputs(situation, feed_forward, axis), axis,
                                     situation.may_adapt(axis) ? learning_time : 0);
    }
  }
  const Vec6 robust = robust_.output(s_, sizes);
  robust_.learn(s_, sizes, situation.dt);
  return feed_forward + force_.cwiseProduct(gains_.ks * s_ + learned + robust);
}

double Sarwnn::lyapunov(const Sarwnn& ideal) const {
  const auto over = [](double squares, double rate) { return rate > 0 ? squares / rate : 0; };
  double twice = over((ideal.robust_.lambda - robust_.lambda).squaredNorm(), robust_.rate);
  for (int axis = 0; axis < 6; ++axis) {
    if (force_(axis) == 0) continue;
    const auto& [a, d, c, w] = networks_[axis].parameters;
    const WaveletNetwork::Parameters& best = ideal.networks_[axis].parameters;
    const LearningRates rate = rates(axis);
    twice += craft_.scales.inertia(axis) / force_(axis) * square(s_(axis)) +
             over((best.weights - a).squaredNorm(), rate.weights) +
             over((best.dilations - d).square().sum(), rate.dilations) +
             over((best.centres - c).square().sum(), rate.centres) +
             over((best.recurrence - w).square().sum(), rate.recurrence);
  }
  return twice / 2;
}

ControllerKind sarwnn_controller() { return controller_kind<Sarwnn, SarwnnGains>("sarwnn"); }

}  // namespace truekeel::pilot
