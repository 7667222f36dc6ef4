#include "truekeel/pilot/controllers/sarwnn.hpp"

#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/files/settings.hpp"

// A broken network could still track well, so each of the paper's equations is tested alone.
namespace truekeel::pilot {
namespace {

using Network = WaveletNetwork;
using Parameters = Network::Parameters;
using Sigma = RobustTerm::Sigma;

const Network::Inputs earlier(1, -0.7, 0.2, 1.5);
const Network::Inputs later(1, 0.4, -1.1, 0.3);

/// Random parameters inside their bounds, and the memory of one earlier input.
Network trained() {
  Random random(4);
  Network network;
  auto& [a, d, c, w] = network.parameters;
  for (double& x : a.reshaped()) x = random.uniform(-2, 2);
  for (double& x : d.reshaped()) x = random.uniform(0.4, 0.9);
  for (double& x : c.reshaped()) x = random.uniform(-0.9, 0.9);
  for (double& x : w.reshaped()) x = random.uniform(-0.4, 0.4);
  network.output(earlier);
  return network;
}

/// The output's slope by one parameter, by central differences.
template <class Group>
double slope(Group Parameters::* group, int index) {
  const auto output = [&](double change) {
    Network network = trained();
    (network.parameters.*group)(index) += change;
    return network.output(later);
  };
  return (output(1e-6) - output(-1e-6)) / 2e-6;
}

/// One law of (48): rate x (slope x S - leakage |S| (parameter - first value)).
template <class Group>
void expect_law(Group Parameters::* group, double rate) {
  const LearningRates rates{1.2, 9.5, 7.5, 10.5, 0.05};
  const double s = -0.3;
  const double dt = 1e-3;
  const Group before = trained().parameters.*group;
  const Group first = Network::first_parameters().*group;
  Network network = trained();
  network.output(later);
  network.learn(s, rates, dt);
  for (int i = 0; i < before.size(); ++i) {
    EXPECT_NEAR(((network.parameters.*group)(i)-before(i)) / dt,
                rate * (slope(group, i) * s - 0.05 * 0.3 * (before(i) - first(i))), 1e-7);
  }
}

TEST(Wavelet, Equation28) {
  EXPECT_EQ(wavelet(0).value, 1);
  EXPECT_EQ(wavelet(1).value, 0);
  EXPECT_NEAR(wavelet(-2).value, -3 * std::exp(-4), 1e-15);
  for (const double u : {-1.7, -0.4, 0.6, 2.5}) {
    EXPECT_NEAR(wavelet(u).slope, (wavelet(u + 1e-6).value - wavelet(u - 1e-6).value) / 2e-6, 1e-8);
  }
}

TEST(Wavelet, Equation29FeedsBackEachUnitsOwnOutput) {
  Network network;
  network.parameters.weights(8, 0) = 3;  // The middle rule: with no input, y is its first wavelet.
  network.parameters.recurrence(8, 0) = 0.5;
  double memory = 0;
  for (int i = 0; i < 4; ++i) {
    const double u = 0.6 * 0.5 * memory;
    memory = (1 - u * u) * std::exp(-u * u);
    EXPECT_NEAR(network.output({1, 0, 0, 0}), memory, 1e-15);
  }
}

TEST(Wavelet, Equations30To32AreASumOfLinearRulesTimesProducts) {
  Network network;
  network.parameters = trained().parameters;
  const auto& [a, d, c, w] = network.parameters;
  double sum = 0;
  for (int k = 0; k < Network::rules; ++k) {
    double firing = 1.0 / 3;
    double weight = a(k, 0);
    for (int l = 0; l < 3; ++l) {
      const double u = d(k, l) * (2 / (1 + std::exp(-later(l + 1))) - 1 - c(k, l));
      firing *= (1 - u * u) * std::exp(-u * u);
      weight += a(k, l + 1) * later(l + 1);
    }
    sum += weight * firing;
  }
  EXPECT_NEAR(network.output(later), sum, 1e-14);
}

TEST(Law48, Weights) { expect_law(&Parameters::weights, 1.2); }
TEST(Law48, Dilations) { expect_law(&Parameters::dilations, 9.5); }
TEST(Law48, Centres) { expect_law(&Parameters::centres, 7.5); }
TEST(Law48, Recurrence) { expect_law(&Parameters::recurrence, 10.5); }

TEST(Law48, TheBoundGrowsOutsideItsDeadZoneAndLeaks) {
  const Sigma sigma(1, 0.2, 0.6, 0.5, 2);
  RobustTerm term;
  term.learn(0.05 * Vec6::Unit(0), sigma, 1);
  EXPECT_TRUE(term.lambda.isZero());
  term.learn(0.6 * Vec6::Unit(0), sigma, 0.1);
  EXPECT_TRUE(term.lambda.isApprox(0.1 * 0.01 * 0.5 * sigma));
  term.learn(Vec6::Zero(), sigma, 1);
  EXPECT_TRUE(term.lambda.isApprox(0.98 * 0.1 * 0.01 * 0.5 * sigma));

  RobustTerm printed{RobustTerm::Form::printed};
  printed.learn(0.05 * Vec6::Unit(0), sigma, 1);
  EXPECT_TRUE(printed.lambda.isApprox(0.05 * 0.01 * sigma));
}

TEST(Law48, AsPrintedLeaksToZeroAndCorrectsTheWeights) {
  const Parameters before = trained().parameters;
  Network network = trained();
  network.output(later);
  network.learn_as_printed(0.3, {}, 1e-3);
  const double leak = 0.05 * 0.3;
  EXPECT_NEAR((network.parameters.dilations(0) - before.dilations(0)) / 1e-3,
              9.5 * (slope(&Parameters::dilations, 0) * 0.3 - leak * before.dilations(0)), 1e-7);

  double correction = 0;  // B'D + J'C + L'W of rule 0.
  for (const auto group : {&Parameters::dilations, &Parameters::centres, &Parameters::recurrence}) {
    for (int i = 0; i < 3 * Network::rules; i += Network::rules) {
      correction += slope(group, i) / before.weights.row(0).dot(later) * (before.*group)(i);
    }
  }
  EXPECT_NEAR((network.parameters.weights(0) - before.weights(0)) / 1e-3,
              1.2 * ((slope(&Parameters::weights, 0) - correction) * 0.3 -
                     leak * later.squaredNorm() * before.weights(0)),
              1e-7);
}

TEST(Law48, ParametersStayBoundedUnderALastingError) {
  Network network;
  for (int i = 0; i < 300; ++i) {
    network.output(later);
    network.learn(1, {100, 100, 100, 100, 0}, 0.05);
  }
  const auto& [a, d, c, w] = network.parameters;
  EXPECT_EQ(a.cwiseAbs().maxCoeff(), 10);
  EXPECT_LE((d - 0.65).abs().maxCoeff(), 0.35 + 1e-12);
  EXPECT_LE(c.abs().maxCoeff(), 1);
  EXPECT_LE(w.abs().maxCoeff(), 0.5);
}

TEST(Law48, TheNetworkLearnsACurveThatALineCannot) {
  Random random(5);
  Network network;
  double squares = 0;
  for (int i = 0; i < 4000; ++i) {
    const double x = random.uniform(-2, 2);
    const double miss = x * x / 2 - network.output({1, x, 0, 0});
    network.learn(std::tanh(miss), {6, 3, 3, 3, 0}, 0.05);
    if (i >= 3500) squares += miss * miss / 500;
  }
  EXPECT_LT(std::sqrt(squares), 0.6 / 4);  // The best line misses by 0.6.
}

TEST(RobustTerm, Equation47) {
  const Vec6 s{0.3, 0, -0.4, 0, 0, 0};
  const Sigma sigma(1, 0, 0.6, 0.5, 2);
  RobustTerm term{.lambda = Sigma::Constant(0.1)};
  EXPECT_TRUE(term.output(s, sigma).isApprox((0.41 / 0.8 + 0.1 / 0.3) * s));
  term.lambda *= 10;
  EXPECT_TRUE(term.output(s, sigma).isApprox((0.5 / 0.8 + 0.1 / 0.3) * s));
  EXPECT_LT(term.output(1e-9 * s, sigma).norm(), 1e-8);
  term.form = RobustTerm::Form::printed;
  EXPECT_TRUE(term.output(s, sigma).isApprox((4.1 / 0.5 + 0.1 / 0.3) * s));
  EXPECT_TRUE(term.output(Vec6::Zero(), sigma).isZero());
}

TEST(Sarwnn, Equations36And39OnEveryAxisThatTheThrustersReach) {
  const Craft craft(files::load<marine::Vehicle>("bluerov2-heavy"), 1025, 0.05);
  SarwnnGains gains{.feedback = {.kp = {5, 5, 5, 5, 4, 4}, .kd = {3, 3, 3, 3, 1, 1}}};
  gains.robust.form = RobustTerm::Form::none;
  Sarwnn controller(gains, craft);
  Situation situation{
      .dt = 0.05, .error = Vec6::Constant(0.1), .error_rate = Vec6::Constant(-0.02)};
  situation.tether.setConstant(2);
  situation.arm.setConstant(-0.5);
  const Vec6 first = controller.wrench(situation);
  const Vec6 second = controller.wrench(situation);
  for (int i = 0; i < 6; ++i) {
    const double s =
        2 / (1 + std::exp(-gains.feedback.kp[i] * 0.1 + gains.feedback.kd[i] * 0.02)) - 1;
    EXPECT_NEAR(first(i), -1.5 + gains.force[i / 3] * craft.scales.authority(i) * 3.5 * s, 1e-9);
    EXPECT_GT(second(i), first(i));
  }

  controller.reset();
  situation.shortfall.setOnes();
  controller.wrench(situation);
  EXPECT_EQ(controller.wrench(situation), first) << "a saturated axis must not learn";
}

}  // namespace
}  // namespace truekeel::pilot
