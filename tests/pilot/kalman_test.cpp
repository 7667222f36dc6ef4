#include "truekeel/pilot/navigation/kalman.hpp"

#include "support/support.hpp"
#include "truekeel/core/random.hpp"

namespace truekeel::pilot::navigation {
namespace {

MatX times(const MatX& a, const MatX& b) {
  MatX result(a.rows(), b.cols());
  multiply(a, b, result);
  return result;
}

MatX random_covariance(Random& random) {
  const MatX root = MatX::NullaryExpr(state_size, state_size, [&] { return random.normal(); });
  return times(root, root.transpose());
}

TEST(Kalman, SparsePropagationEqualsTheDenseProduct) {
  Random random(1);
  Covariance P = random_covariance(random);
  MatX F = MatX::Identity(state_size, state_size);
  Transition transition;
  for (int term = 0; term < 150; ++term) {
    const auto row = static_cast<int>(random.index(moving_states));
    const auto column = static_cast<int>(random.index(state_size));
    const double value = random.normal();
    transition.add(row, column, value);
    F(row, column) += value;
  }
  const MatX expected = times(times(F, P), F.transpose());
  propagate(transition, P);
  EXPECT_LT((MatX(P) - expected).norm(), 1e-12 * expected.norm());
}

TEST(Kalman, ScalarUpdatesEqualOneJointUpdate) {
  Random random(2);
  const MatX P = random_covariance(random);
  Belief belief{.P = P};
  constexpr int count = Correction::capacity;
  MatX H = MatX::Zero(count, state_size);
  MatX R = MatX::Zero(count, count);
  MatX residual(count, 1);

  Correction correction(belief, nullptr);
  for (int i = 0; i < count; ++i) {
    Observation seen{1e-3 * random.normal(), random.uniform(0.1, 10)};
    for (int term = 0; term < 5; ++term) seen.H[random.index(state_size)] = random.normal();
    const Innovation weighed = correction.weigh(seen);
    EXPECT_NEAR(correction.fuse(seen).in_sd(), weighed.in_sd(), 1e-12);
    H.row(i) = seen.H.transpose();
    R(i, i) = seen.variance;
    residual(i, 0) = seen.residual;
  }
  correction.apply();

  const MatX HP = times(H, P);
  const MatX gain = times(HP.transpose(), pseudo_inverse(times(HP, H.transpose()) + R));
  const MatX change = times(gain, residual);
  EXPECT_LT((MatX(belief.P) - P + times(gain, HP)).norm(), 1e-8 * P.norm());
  for (int i = at::rate; i < state_size; ++i) EXPECT_NEAR(belief.x[i], change(i, 0), 1e-10);
}

}  // namespace
}  // namespace truekeel::pilot::navigation
