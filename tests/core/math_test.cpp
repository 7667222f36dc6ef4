#include <cmath>

#include "support/support.hpp"
#include "truekeel/core/random.hpp"
#include "truekeel/core/rotation.hpp"

namespace truekeel {
namespace {

MatX random_matrix(int rows, int columns, Random& random) {
  return MatX::NullaryExpr(rows, columns, [&] { return random.normal(); });
}

TEST(Rotation, AnglesAndTurnsRoundTripEvenAtTheirSingularities) {
  for (const Vec3& rpy : {Vec3(0.3, -1, 2), Vec3(0.4, pi / 2, 1), Vec3(0.4, -pi / 2, 1),
                          Vec3(0, 0, pi), Vec3(0, 0, 0)}) {
    const Mat3 R_WB = rotation_from_rpy(rpy);
    const Mat3 by_axes = rotation_exp({0, 0, rpy.z()}) * rotation_exp({0, rpy.y(), 0}) *
                         rotation_exp({rpy.x(), 0, 0});
    EXPECT_TRUE(R_WB.isApprox(by_axes));
    EXPECT_TRUE(rotation_from_rpy(rpy_from_rotation(R_WB)).isApprox(R_WB));
    EXPECT_TRUE(rotation_exp(rotation_log(R_WB)).isApprox(R_WB));
  }
  EXPECT_NEAR(rotation_log(rotation_from_rpy({0, 0, radians(350)})).z(), radians(-10), 1e-12);
}

TEST(Linalg, SolvesWithoutAllocating) {
  Random random(1);
  const MatX a = random_matrix(12, 9, random);
  const MatX x = random_matrix(9, 2, random);
  MatX gram(9, 9);
  MatX b(9, 2);
  EXPECT_EQ(test::allocations_in([&] {
              multiply_atb(a, a, gram);
              multiply(gram, x, b);
              if (cholesky(gram)) cholesky_solve(gram, b);
            }),
            0U);
  EXPECT_TRUE(b.isApprox(x, 1e-9));
  MatX indefinite = -MatX::Identity(2, 2);
  EXPECT_FALSE(cholesky(indefinite));
}

TEST(Linalg, PseudoInverseOfARankOneMatrixIsItsScaledTranspose) {
  Random random(2);
  MatX a(4, 6);
  multiply_abt(random_matrix(4, 1, random), random_matrix(6, 1, random), a);
  EXPECT_TRUE(pseudo_inverse(a).isApprox(a.transpose() / a.squaredNorm(), 1e-9));
}

TEST(Random, NormalDrawsHaveTheirMomentsAndPurposesAreIndependent) {
  Random waves(5, "waves");
  Random noise(5, "noise");
  Vec3 sums = Vec3::Zero();
  constexpr int count = 40000;
  for (int i = 0; i < count; ++i) {
    const double x = waves.normal();
    sums += Vec3(x * x, std::pow(x, 4), x * noise.normal()) / count;
  }
  EXPECT_NEAR(sums[0], 1, 0.03);
  EXPECT_NEAR(sums[1], 3, 0.2);
  EXPECT_NEAR(sums[2], 0, 0.02);
}

}  // namespace
}  // namespace truekeel
